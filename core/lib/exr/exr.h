/* OpenEXR files: read as a list of render passes, and written from one picture. */
#pragma once

#include "core/job.h"
#include "core/surface.h"

#define ACUITY_EXR_MAX_SIDE 65536
#define ACUITY_EXR_MAX_PASSES 1024
/* Over all passes: fifty of them at 16384 x 8192. */
#define ACUITY_EXR_MAX_PIXELS ((gint64)50 << 27)

typedef struct
{
  double xy[4][2]; /* Of red, green, blue and white. */
} AcuityExrPrimaries;

typedef struct
{
  char *name;
  int part;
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
  int deep_parts; /* These have no passes. */

  struct AcuityExrReader *reader;
} AcuityExr;

/* Checks that the file is whole, but decodes nothing. */
AcuityExr *acuity_exr_open (const char *path, GError **error);
void acuity_exr_close (AcuityExr *exr);

static inline gboolean
acuity_exr_pass_has_alpha (const AcuityExrPass *pass)
{
  return pass->channels[3] >= 0;
}

/* Writes each pass to its sink, which has the size of `window`, as three floats a pixel, or four
 * with premultiplied alpha. Pixels outside a part's own data window are not written. */
gboolean acuity_exr_read (const AcuityExr *exr, const AcuitySurface *const *sinks,
                          const AcuityJob *job, GError **error);

typedef struct
{
  const AcuitySurface *source;         /* Three floats a pixel, or four with premultiplied alpha. */
  int width, height;                   /* Of the display window. */
  AcuityRect window;                   /* Where `source` lies in that. */
  const AcuityExrPrimaries *primaries; /* NULL for Rec. 709. */
} AcuityExrPicture;

/* As R, G, B and perhaps A, in full floats and without loss. */
gboolean acuity_exr_write (const char *path, const AcuityExrPicture *picture, int threads,
                           GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityExr, acuity_exr_close)
