/* What the parts of the EXR reader and writer share. */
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
  GArray *parts;        /* AcuityExrPart: those that are not deep. */
  int left, top;        /* Where `window` starts in the file's coordinates. */
  int frame_x, frame_y; /* Where the display window does. */
  char *complaint;      /* The library's first. */
  GBytes *recalled;     /* All that there is to read, or NULL where there is a file. */
} AcuityExrReader;

/* Sets `error` from the library's complaint, unless `result` is success. */
gboolean acuity_exr_check (const AcuityExrReader *reader, exr_result_t result, GError **error);

exr_result_t acuity_exr_find_chunk (const AcuityExrReader *reader, const AcuityExrPart *part,
                                    int column, int row, exr_chunk_info_t *chunk);

/* Readies `decoder` to read and decompress its chunk, and to unpack the channels that have a place
 * to go to. */
exr_result_t acuity_exr_choose_routines (exr_decode_pipeline_t *decoder);

/* How many rows of that many float planes to hold at once: whole chunks, and one regardless. */
int acuity_exr_band_rows (int width, int planes, int chunk_height, int threads);

/* The start of a file, up to its tables of chunks. Refuses what is no OpenEXR file, and a
 * compression that the library lacks. */
GBytes *acuity_exr_read_header (const char *path, GError **error);

/* Those of the part, or else of the first. Returns whether they are Rec. 709's. */
gboolean acuity_exr_read_primaries (exr_const_context_t context, int part,
                                    AcuityExrPrimaries *primaries);
/* Each primary's share of white's luminance. NULL stands for Rec. 709. */
void acuity_exr_luminance_weights (const AcuityExrPrimaries *primaries, float weights[3]);

/* Whether its parts name more than one view. */
gboolean acuity_exr_parts_have_views (exr_const_context_t context);
/* Appends the passes that the part's channels make. */
void acuity_exr_add_passes (exr_const_context_t context, const AcuityExrPart *part,
                            gboolean parts_have_views, GArray *passes);
/* Puts the noisy colour first, and numbers names that are equal. */
void acuity_exr_sort_passes (GArray *passes);
