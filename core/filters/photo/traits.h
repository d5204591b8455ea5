/* What the meter sees of a block of 8 x 8 pixels. training/meter/model.py does the same. */
#pragma once

#include "core/filters/photo/noise.h"

/* Deviations are stored as asinh (510 d) / 2 - 1. */
enum
{
  /* Deviations of the DCT's coefficients. Detail is what lies in the bands from 2 on. */
  PHOTO_TRAIT_LUMA_BANDS = 0, /* From 1 on. */
  PHOTO_TRAIT_ACROSS = PHOTO_BANDS - 1,
  PHOTO_TRAIT_DOWN,
  PHOTO_TRAIT_CHROMA_BANDS,
  PHOTO_TRAIT_RED = PHOTO_TRAIT_CHROMA_BANDS + PHOTO_BANDS - 1,
  PHOTO_TRAIT_FOLLOWS, /* The colour's detail that the luminance's explains. */
  PHOTO_TRAIT_TYPICAL_MIDDLE,
  PHOTO_TRAIT_TYPICAL_FINE,
  PHOTO_TRAIT_TYPICAL_CHROMA,
  /* Deviations of the luminance's bumps: by three norms, by slant, and in the calmest quarter. */
  PHOTO_TRAIT_BUMPS_1,
  PHOTO_TRAIT_BUMPS_3,
  PHOTO_TRAIT_BUMPS_4,
  PHOTO_TRAIT_SLANT,
  PHOTO_TRAIT_CALMEST,
  /* Shares of the values. */
  PHOTO_TRAIT_REPEATS,
  PHOTO_TRAIT_BLACK,
  PHOTO_TRAIT_WHITE,
  /* Of the mean. */
  PHOTO_TRAIT_SATURATION,
  PHOTO_TRAIT_GREY,
  PHOTO_TRAIT_SHOWS,
  PHOTO_TRAITS
};

/* All are 0 if any pixel is hidden. */
void acuity_photo_traits (const AcuityImage *image, int left, int top, float exposure,
                          float traits[PHOTO_TRAITS]);
