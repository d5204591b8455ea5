/* What the parts of the EXR reader share. */
#pragma once

#include "core/lib/exr/exr.h"

#include <openexr.h>

typedef struct
{
  int index;
  const exr_attr_chlist_t *channels;
  const char *name;  /* Empty in a file of one part. */
  AcuityRect window; /* In the file's coordinates. */
  gboolean is_tiled;
  int chunk_width, chunk_height;
} AcuityExrPart;

typedef struct AcuityExrReader
{
  exr_context_t context;
  GArray *parts;   /* AcuityExrPart: those that are not deep. */
  int left, top;   /* Where `window` starts in the file's coordinates. */
  char *complaint; /* The library's first. */
} AcuityExrReader;

/* Sets `error` from the library's complaint, unless `result` is success. */
gboolean acuity_exr_check (const AcuityExrReader *reader, exr_result_t result, GError **error);

exr_result_t acuity_exr_find_chunk (const AcuityExrReader *reader, const AcuityExrPart *part,
                                    int column, int row, exr_chunk_info_t *chunk);

/* Appends the passes that the part's channels make. */
void acuity_exr_add_passes (const AcuityExrPart *part, GArray *passes);
/* Puts the noisy colour first. */
void acuity_exr_sort_passes (GArray *passes);
