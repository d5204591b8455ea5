/* OpenEXR files as lists of render passes. Errors give the cause, and the caller names the file. */
#pragma once

#include "core/job.h"
#include "core/surface.h"

#include <stdio.h>

#define ACUITY_EXR_MAX_SIDE 65536
#define ACUITY_EXR_MAX_PASSES 1024
/* Over all passes: fifty of them at 16384 x 8192. */
#define ACUITY_EXR_MAX_PIXELS ((gint64)50 << 27)

typedef struct
{
  double xy[4][2];     /* Of red, green, blue and white. */
  gboolean are_stated; /* Otherwise they are Rec. 709's, which the format assumes. */
} AcuityExrPrimaries;

typedef struct
{
  char *name; /* No two are equal. In a file with several views, it starts with its own. */
  int part;
  AcuityRect window;       /* Its part's, from the display window's corner. */
  int channels[4];         /* The part's channels for red, green, blue and alpha; -1 for none. */
  gboolean is_luma_chroma; /* The colour channels are RY, Y and BY. */
} AcuityExrPass;

typedef struct
{
  int width, height; /* Of the display window. */
  AcuityRect window; /* What the parts' data windows cover, from the display window's corner. */
  GArray *passes;    /* AcuityExrPass; the first is the noisy colour. */
  AcuityExrPrimaries primaries;
  gboolean is_rec_709;
  double pixel_aspect; /* Width over height. */
  int deep_parts;      /* These have no passes. */
  GBytes *header;      /* The file's start, with all of its attributes. */

  struct AcuityExrReader *reader;
} AcuityExr;

/* Checks that the file is whole, but decodes nothing. */
AcuityExr *acuity_exr_open (const char *path, GError **error);
/* From the `header` of another. It has no pixels to read or to copy. */
AcuityExr *acuity_exr_recall (GBytes *header, GError **error);
void acuity_exr_close (AcuityExr *exr);

/* Of the passes, ending with NULL. Free the list, but not the names. */
const char **acuity_exr_list_names (const AcuityExr *exr);

static inline gboolean
acuity_exr_pass_has_alpha (const AcuityExrPass *pass)
{
  return pass->channels[3] >= 0;
}

/* Writes each pass to its sink, which has the size of `window`, as three floats a pixel, or four
 * with premultiplied alpha. Pixels outside a part's own data window are not written, and
 * nor are passes whose sink is NULL. A sink may change the pixels that it is given. */
gboolean acuity_exr_read (const AcuityExr *exr, const AcuitySurface *const *sinks,
                          const AcuityJob *job, GError **error);

typedef struct
{
  const AcuitySurface *source; /* Three floats a pixel, or four with premultiplied alpha. */
  AcuityRect place;            /* From the display window's corner. */
  int pass;                    /* The one of `like` that it replaces, or -1 for a new one. */
  const char *name;            /* Of a new pass; empty for the bare channels that viewers show. */
  gboolean is_grey;            /* A new pass gets Y in place of R, G and B. */
} AcuityExrLayer;

typedef struct
{
  /* Gives the parts, attributes, channel names, types and compression; NULL gives one part with
   * ZIP. Passes that no layer replaces are copied if it was opened, and left out if it was
   * recalled. Only a recalled one takes new passes, and windows that follow the layers. */
  const AcuityExr *like;
  const AcuityExrLayer *layers;
  int n_layers;
  int width, height; /* Of the display window. */
  int bits; /* 16 or 32 for the layers' channels. 0 keeps their types, and gives new ones 32. */
  const AcuityExrPrimaries *primaries; /* To state where there is no `like`, or NULL. */
} AcuityExrPicture;

/* Reads the layers on the calling thread. After a failure, `stream` holds nothing of use. */
gboolean acuity_exr_write (FILE *stream, const AcuityExrPicture *picture, const AcuityJob *job,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityExr, acuity_exr_close)
