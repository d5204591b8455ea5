/* A file that a batch has read. Errors give the cause, and the caller names the input. */
#pragma once

#include "core/lib/exr/exr.h"
#include "plugin/batch/formats/formats.h"

#include <libgimp/gimp.h>

typedef struct
{
  GimpImage *image;
  GimpLayer *layer; /* To filter, unless it has pages. */
  int pages;        /* If more than 1, each of the image's layers is one. */
  int bits;         /* To write it with, or 0 for the image's. */
  gboolean had_alpha;
  char *path;
  AcuityTraits traits;
  gboolean is_exr;
  AcuityExrPrimaries primaries; /* Of an EXR file. */
} AcuityPicture;

typedef enum
{
  ACUITY_LOAD_UPRIGHT = 1 << 0, /* Turned as its Exif data says. */
  ACUITY_LOAD_GUIDES = 1 << 1,  /* The top layer is the picture, and the others stay beside it. */
  ACUITY_LOAD_PAGES = 1 << 2,   /* Without this, a file of several pages or frames is refused. */
} AcuityLoadFlags;

/* Refuses what is no regular file. */
gboolean acuity_check_file (const char *path, GError **error);

/* `picture` must be zeroed. Its layer is an EXR file's color pass, or what any other file shows.
 * Where `bits` is more than the file has, the image gets that depth at once, so that a filter's
 * finer tones are kept. */
gboolean acuity_picture_load (AcuityPicture *picture, const char *path, AcuityLoadFlags flags,
                              int bits, GError **error);
void acuity_picture_clear (AcuityPicture *picture);

/* The layers to filter, from the first page on, and then NULL. */
GimpLayer **acuity_picture_list_pages (const AcuityPicture *picture);

/* Of each sample: 8, 16, 32 or 64. */
int acuity_image_get_bits (GimpImage *image);
/* Converts it to 8-bit or 16-bit integers or to 32-bit floats, unless it has that many bits. */
void acuity_image_set_bits (GimpImage *image, int bits);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityPicture, acuity_picture_clear)
