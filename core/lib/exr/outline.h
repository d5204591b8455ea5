/* The parts and channels of a file that is to be written, and where their values come from. */
#pragma once

#include "core/lib/exr/exr-private.h"

/* What a channel takes of a layer. The first four are in the order of a pixel's floats. */
typedef enum
{
  ACUITY_EXR_RED,
  ACUITY_EXR_GREEN,
  ACUITY_EXR_BLUE,
  ACUITY_EXR_ALPHA,
  ACUITY_EXR_LUMINANCE,
  ACUITY_EXR_RED_CHROMA,
  ACUITY_EXR_BLUE_CHROMA,
} AcuityExrComponent;

typedef struct
{
  char *name;
  exr_pixel_type_t type;
  exr_perceptual_treatment_t treatment;
  int x_sampling, y_sampling;
  const AcuityExrLayer *layer; /* NULL where it is copied from the same channel of `like`. */
  AcuityExrComponent component;
} AcuityExrChannel;

typedef struct
{
  int like;          /* The part whose attributes it has, or -1. */
  const char *name;  /* In place of that one's, or NULL. */
  AcuityRect window; /* From the display window's corner. */
  GArray *channels;  /* AcuityExrChannel, in the file's order. None where the part is copied. */
} AcuityExrOutline;

/* AcuityExrOutline, for each part. They point into `picture`. */
GArray *acuity_exr_outline (const AcuityExrPicture *picture);

/* From the display window's coordinates to the file's. */
exr_attr_box2i_t acuity_exr_box_of (const AcuityExrPicture *picture, AcuityRect rect);

exr_result_t acuity_exr_write_header (exr_context_t context, const AcuityExrPicture *picture,
                                      const GArray *outlines);

/* Some rows of one level of a part, as floats. */
typedef struct
{
  int width, height; /* Of the level. */
  int top, rows;
  float **planes; /* For each channel that has a layer. */
  float *scratch; /* For four floats a pixel of as many rows at the part's full width. */
} AcuityExrBand;

/* A smaller level gets the means of the pixels that it covers. */
void acuity_exr_fill_band (const AcuityExrPicture *picture, const AcuityExrOutline *outline,
                           const AcuityExrBand *band);
