#include "core/filters/align/patches.h"

#include "core/filters/align/sky/window.h"
#include "core/filters/align/tones.h"
#include "core/parallel.h"
#include "core/rect.h"

#define MOST_PATCHES 1200
#define FEWEST_PATCHES 64
#define LONGEST_CUTTING 128
/* Pixels around a square: for the interpolation, and for the refinement to move in. */
#define FIXED_MARGIN 2
#define MOVING_MARGIN 6
#define TONE_SAMPLES 12000
#define HOT_RADIUS 2

#define PATCH(i) (&g_array_index (patches, AcuityPatchPair, i))

typedef struct
{
  GArray *patches;
  const AcuityStudy *const *studies;
  AcuityRgba *samples[2];
  AcuityTones tones[2][3];
} Cutter;

/* ---- Where ---- */

static gboolean
holds (AcuityRect outer, AcuityRect inner)
{
  AcuityRect both = acuity_rect_intersect (outer, inner);

  return both.width == inner.width && both.height == inner.height;
}

static void
add_patch (GArray *patches, const AcuityStudy *const studies[2], const AcuityMatrix *forth, int x,
           int y)
{
  AcuityRect square = acuity_rect_widen ((AcuityRect){ x, y, ACUITY_PATCH_CORE, ACUITY_PATCH_CORE },
                                         ACUITY_PATCH_RIM);
  AcuityRect fixed = acuity_rect_widen (square, FIXED_MARGIN);
  AcuityRect moving = acuity_rect_widen (
      acuity_matrix_bounds (forth, square, studies[ACUITY_MOVING]->rect), MOVING_MARGIN);
  AcuityPatchPair patch = { square, { { fixed }, { moving } } };

  if (holds (studies[ACUITY_FIXED]->rect, fixed) && holds (studies[ACUITY_MOVING]->rect, moving)
      && MAX (moving.width, moving.height) <= LONGEST_CUTTING)
    g_array_append_val (patches, patch);
}

/* One patch in each cell of a grid, as near to the cell's strongest point as it can lie. */
static void
place_patches (GArray *patches, const AcuityStudy *const studies[2], const AcuityMatrix *forth,
               AcuityRect within)
{
  const AcuityKeypoints *keypoints = studies[ACUITY_FIXED]->keypoints;
  AcuityMatrix back = acuity_matrix_invert (*forth);
  AcuityRect area = acuity_rect_widen (
      acuity_matrix_bounds (&back, studies[ACUITY_MOVING]->rect,
                            acuity_rect_intersect (studies[ACUITY_FIXED]->rect, within)),
      -ACUITY_PATCH_RIM - MOVING_MARGIN - 1);
  double pixels = (double)MAX (area.width, 0) * MAX (area.height, 0);
  /* In a small frame, patches overlap. */
  int cell = MAX ((int)sqrt (pixels / MOST_PATCHES),
                  CLAMP ((int)sqrt (pixels / FEWEST_PATCHES), 8, ACUITY_PATCH_CORE));
  int slack = MAX (cell - ACUITY_PATCH_CORE, 0);
  int columns = MAX (area.width / cell, 1);
  int rows = MAX (area.height / cell, 1);
  g_autofree AcuityKeypoint *best = g_new0 (AcuityKeypoint, (gsize)columns * rows);

  for (const AcuityKeypoint *p = keypoints->points; p < keypoints->points + keypoints->count; p++)
    {
      int column = (int)floorf ((p->x - area.x) / cell);
      int row = (int)floorf ((p->y - area.y) / cell);

      if (column >= 0 && column < columns && row >= 0 && row < rows
          && p->response > best[row * columns + column].response)
        best[row * columns + column] = *p;
    }
  for (int i = 0; i < rows * columns; i++)
    {
      int left = area.x + i % columns * cell;
      int top = area.y + i / columns * cell;

      add_patch (patches, studies, forth,
                 CLAMP ((int)best[i].x - ACUITY_PATCH_CORE / 2, left, left + slack),
                 CLAMP ((int)best[i].y - ACUITY_PATCH_CORE / 2, top, top + slack));
    }
}

/* ---- Their pixels ---- */

static void
read_cutting (AcuityCutting *cutting, const AcuitySurface *source)
{
  gsize stride = (gsize)cutting->rect.width * source->pixel_bytes;

  cutting->stored = g_malloc_n (cutting->rect.height, stride);
  acuity_surface_read_padded (source, cutting->rect, ACUITY_PAD_NONE,
                              (AcuityPixels){ cutting->stored, stride });
}

/* Pixels at the same places of the scene, which a low-discrepancy sequence spreads. */
static void
sample_tones (Cutter *cutter, int side, gsize pixel_bytes, const AcuityMatrix *forth)
{
  const GArray *patches = cutter->patches;
  g_autofree guint8 *stored = g_malloc_n (TONE_SAMPLES, pixel_bytes);

  for (guint i = 0; i < TONE_SAMPLES; i++)
    {
      const AcuityPatchPair *patch = PATCH (i * patches->len / TONE_SAMPLES);
      AcuityRect rect = patch->cuttings[side].rect;
      AcuityPoint at = { patch->square.x + (int)(i * 28.6853) % ACUITY_PATCH_SIDE + 0.5,
                         patch->square.y + (int)(i * 21.6539) % ACUITY_PATCH_SIDE + 0.5 };
      gsize index;

      if (side == ACUITY_MOVING)
        at = acuity_matrix_apply (forth, at);
      index = (gsize)(at.y - rect.y) * rect.width + (gsize)(at.x - rect.x);
      memcpy (stored + i * pixel_bytes, patch->cuttings[side].stored + index * pixel_bytes,
              pixel_bytes);
    }
  acuity_study_decode (cutter->studies[side], stored, cutter->samples[side], TONE_SAMPLES);
}

static void
match_channels (int start, int end, gpointer data)
{
  Cutter *cutter = data;
  g_autofree float *fixed = g_new (float, TONE_SAMPLES);
  g_autofree float *moving = g_new (float, TONE_SAMPLES);

  for (int c = start; c < end; c++)
    {
      int count = 0;

      for (int i = 0; i < TONE_SAMPLES; i++)
        if (acuity_rgba_is_visible (cutter->samples[0][i])
            && acuity_rgba_is_visible (cutter->samples[1][i]))
          {
            fixed[count] = cutter->samples[0][i][c];
            moving[count++] = cutter->samples[1][i][c];
          }
      acuity_tones_match ((float *[]){ fixed, moving }, count,
                          (AcuityTones *[]){ &cutter->tones[0][c], &cutter->tones[1][c] });
    }
}

static void
make_grey (int start, int end, gpointer data)
{
  const Cutter *cutter = data;
  const GArray *patches = cutter->patches;
  g_autofree AcuityRgba *pixels = g_new (AcuityRgba, (gsize)LONGEST_CUTTING * LONGEST_CUTTING);

  for (int index = start; index < end; index++)
    for (int side = 0; side < 2; side++)
      {
        AcuityCutting *cutting = &PATCH (index)->cuttings[side];
        const AcuityTones *tones = cutter->tones[side];
        int count = cutting->rect.width * cutting->rect.height;

        acuity_study_decode (cutter->studies[side], cutting->stored, pixels, count);
        g_clear_pointer (&cutting->stored, g_free);
        cutting->grey = g_new (float, count);
        for (int i = 0; i < count; i++)
          cutting->grey[i] = acuity_rgba_is_visible (pixels[i])
                                 ? acuity_tones_apply (&tones[0], pixels[i][0])
                                       + acuity_tones_apply (&tones[1], pixels[i][1])
                                       + acuity_tones_apply (&tones[2], pixels[i][2])
                                 : NAN;
      }
}

/* Without memory for that, they stay. */
static void
remove_hot_pixels (int start, int end, gpointer data)
{
  const GArray *patches = data;

  for (int i = 2 * start; i < 2 * end; i++)
    {
      const AcuityCutting *cutting = &PATCH (i / 2)->cuttings[i % 2];
      const AcuityRect rect = cutting->rect;
      g_auto (AcuityPlane) plane = acuity_plane_new (rect.width, rect.height, NULL);
      g_auto (AcuityPlane) spare = acuity_plane_new (rect.width, rect.height, NULL);

      if (!plane.memory || !spare.memory)
        continue;
      for (gsize y = 0; y < (gsize)rect.height; y++)
        memcpy (acuity_plane_row (&plane, y), cutting->grey + y * rect.width,
                rect.width * sizeof (float));
      acuity_window_remove_points (HOT_RADIUS, &plane, &spare, &plane, 1);
      for (gsize y = 0; y < (gsize)rect.height; y++)
        memcpy (cutting->grey + y * rect.width, acuity_plane_row (&plane, y),
                rect.width * sizeof (float));
    }
}

static void
patch_clear (gpointer data)
{
  AcuityPatchPair *patch = data;

  g_free (patch->cuttings[ACUITY_FIXED].grey);
  g_free (patch->cuttings[ACUITY_MOVING].grey);
}

GArray *
acuity_patches_cut (const AcuityStudy *const studies[2], const AcuityMatrix *forth,
                    const AcuityRect *body, int threads)
{
  GArray *patches = g_array_new (FALSE, FALSE, sizeof (AcuityPatchPair));
  g_autofree AcuityRgba *samples = g_new (AcuityRgba, (gsize)2 * TONE_SAMPLES);
  g_autofree Cutter *cutter = g_new (Cutter, 1);

  g_array_set_clear_func (patches, patch_clear);
  place_patches (patches, studies, forth, body ? *body : studies[ACUITY_FIXED]->rect);
  if (patches->len == 0)
    return patches;

  *cutter = (Cutter){ patches, studies, { samples, samples + TONE_SAMPLES } };
  for (int side = 0; side < 2; side++)
    {
      const AcuityLayer *frame = &studies[side]->frame;

      for (guint i = 0; i < patches->len; i++)
        read_cutting (&PATCH (i)->cuttings[side], frame->surface);
      sample_tones (cutter, side, frame->surface->pixel_bytes, forth);
    }
  acuity_parallel (threads, 3, match_channels, cutter);
  acuity_parallel (threads, patches->len, make_grey, cutter);
  if (body)
    acuity_parallel (threads, patches->len, remove_hot_pixels, patches);
  return patches;
}
