/* A file that a batch reads or writes. Errors give the cause, and the caller names the input. */
#pragma once

#include "core/lib/exr/exr.h"

#include <libgimp/gimp.h>

typedef struct
{
  GimpImage *image;
  GimpLayer *layer; /* To filter. */
  gboolean is_exr;
  AcuityExrPrimaries primaries; /* Of an EXR file. */
} AcuityPicture;

typedef enum
{
  ACUITY_LOAD_UPRIGHT = 1 << 0, /* Turned as its Exif data says. */
  ACUITY_LOAD_GUIDES = 1 << 1,  /* The top layer is the picture, and the others stay beside it. */
} AcuityLoadFlags;

/* `picture` must be zeroed. Its layer is an EXR file's color pass, or what any other file shows. */
gboolean acuity_picture_load (AcuityPicture *picture, const char *path, AcuityLoadFlags flags,
                              GError **error);
/* Writes its layer, in the format of the path's extension. The file takes its place once whole. */
gboolean acuity_picture_save (const AcuityPicture *picture, const char *path, GError **error);
void acuity_picture_clear (AcuityPicture *picture);

/* Runs a procedure without a dialog. Returns its results, or NULL and its error. */
GimpValueArray *acuity_run_quietly (GimpProcedure *procedure, GimpProcedureConfig *config,
                                    GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityPicture, acuity_picture_clear)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (GimpValueArray, gimp_value_array_unref)
