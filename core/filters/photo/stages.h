/* The photo denoiser's stages: the two ends of its networks, and block matching and collaborative
 * filtering, after Dabov, Foi, Katkovnik and Egiazarian (2007). Planes hold luminance and then two
 * colour differences. */
#pragma once

#include "core/lib/network/tensor.h"
#include "core/stages.h"

/* Ranges of brightness with a noise spectrum each. The plain ones divide 0 to 1 equally. */
#define PHOTO_TONES 16
#define PHOTO_PLAIN_TONES 12
#define PHOTO_GRAIN_REACH 2

#define PHOTO_BLOCK 8
#define PHOTO_BLOCK_AREA (PHOTO_BLOCK * PHOTO_BLOCK)
#define PHOTO_MAX_MEMBERS 32
#define PHOTO_MAX_STEP 6
#define PHOTO_MAX_RADIUS 16
#define PHOTO_WINDOW_PITCH (2 * PHOTO_MAX_RADIUS)
#define PHOTO_SHADES 32      /* The steps of brightness that have a noise spectrum each. */
#define PHOTO_COARSE_SCALE 4 /* Pixels across one pixel of the coarse picture. */

typedef struct
{
  int step;    /* From one leading block to the next. */
  int radius;  /* 4, 8 or 16. Members lie from -radius to radius - 1 off their leader. */
  int members; /* 8, 16 or 32. */
} AcuityPhotoSearch;

/* A grid of leading blocks, each with the blocks that are most like it. */
typedef struct
{
  AcuityPhotoSearch search;
  int x, y, columns, rows;
  /* For each group, its members' places in the search window: the leader, and then the most alike
   * first. */
  uint16_t *places;
  uint8_t *shades;
} AcuityPhotoGroups;

/* The noise's variance in each coefficient of a block's DCT, for one plane. */
typedef struct
{
  float variance[PHOTO_SHADES][PHOTO_BLOCK_AREA];
  float deviation; /* Of a pixel, in the noisiest shade. */
} AcuityPhotoTable;

/* Fills `area` of one plane of `result`. Every group that reaches the area must be given. */
typedef struct
{
  AcuityPhotoGroups groups;
  AcuityImage noisy, result;
  AcuityImage pilot; /* For Wiener's filter. Without data, coefficients are thresholded. */
  AcuityRect area;
  int plane;
  float gain;      /* On the table's variances. When thresholding, the threshold's square. */
  float mean_gain; /* Further, for the mean of the members, whose noise is not independent. */
} AcuityPhotoFilter;

/* Stages that work pixel by pixel fill the whole of `to`. */
typedef struct
{
  AcuityImage from, to;
  int x, y; /* The corner of the smaller image in the larger. */
  /* For `join`. */
  AcuityImage source;
  float clipped_noise[2]; /* The deviation of noise that was cut off at 0, and at 1. */
  float exposure;         /* `split` multiplies by it, and `join` divides. */
  float grain;
} AcuityPhotoPixels;

/* The noise's deviation in a pixel and at a coarse scale, of the luminance and then of colour. */
#define PHOTO_HINTS 4

typedef struct
{
  float tones[PHOTO_TONES][PHOTO_HINTS];
} AcuityPhotoHints;

/* `enter` fills the tensor, and `to` with the grey of each of its pixels. `leave` fills `to` with
 * the source less the noise in the tensor, if that has data. */
typedef struct
{
  AcuityImage source;
  int source_x, source_y; /* Its corner in the layer. */
  float exposure;
  AcuityPhotoHints hints;
  AcuityTensor tensor;
  AcuityImage to;
  /* For `leave`. */
  AcuityImage greys;
  int x, y;        /* The corner of `to` in the layer. */
  float shares[2]; /* Of the noise in luminance and in colour, that are taken off. */
} AcuityPhotoEnd;

#define PHOTO_PIXEL_STAGES(STAGE)                                                                  \
  STAGE (split, AcuityPhotoPixels)                                                                 \
  STAGE (reduce, AcuityPhotoPixels)                                                                \
  STAGE (correct, AcuityPhotoPixels)                                                               \
  STAGE (join, AcuityPhotoPixels)                                                                  \
  STAGE (enter, AcuityPhotoEnd)                                                                    \
  STAGE (leave, AcuityPhotoEnd)                                                                    \
  STAGE (compare, AcuityPhotoPixels)                                                               \
  STAGE (add_grain, AcuityPhotoPixels)

typedef struct
{
  PHOTO_PIXEL_STAGES (ACUITY_STAGE_FIELD)
  /* Fills the groups' places and shades, by the first plane of `guide`. */
  void (*match) (AcuityLane *lane, const AcuityImage *guide, const AcuityPhotoGroups *groups);
  /* `table` is in host memory. Takes scratch for two planes of the size of `noisy`. */
  void (*collaborate) (AcuityLane *lane, const AcuityPhotoFilter *filter,
                       const AcuityPhotoTable *table);
} AcuityPhotoStages;

ACUITY_DECLARE_STAGES (AcuityPhotoStages, photo);
