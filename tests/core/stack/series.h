/* Layers for the tests, and the plainest way to stack them pixel by pixel. */
#pragma once

#include "core/filters/stack/stack.h"
#include "tests/core/support.h"

#define SERIES_MAX 40

typedef struct
{
  Picture *pixels, *mask;
  int x, y;
} Frame;

typedef struct
{
  int width, height, colors;
  int count;
  Frame frames[SERIES_MAX];
} Series;

/* Layers of any size and place; some have alpha with holes in it, and some a mask. */
Series series_new_ragged (int width, int height, int colors, int count);
void series_clear (Series *series);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Series, series_clear)

AcuityStackSettings settings_for (AcuityStackMode mode);

/* The pictures count as linear, or as encoded for the guided modes. `job` may be NULL. */
Picture *series_stack (const Series *series, AcuityStackSettings settings,
                       const AcuityBackend *backend, AcuityJob *job);

/* By sorting, in double precision. */
Picture *series_stack_plainly (const Series *series, AcuityStackSettings settings);
