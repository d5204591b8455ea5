#include "core/filters/align/overlay.h"

#include "core/filters/align/tones.h"
#include "core/four.h"
#include "core/parallel.h"

#define TONE_SAMPLES 12000
#define FEWEST_SAMPLES 100
#define RUN 64

typedef struct
{
  const AcuityPose *pose;
  const AcuityStudy *reference;
  AcuityMatrix to_taps; /* From the reference's image coordinates. */
  AcuityPlane plane;
} Drawing;

static void
draw_run (const Drawing *drawing, int left, int y)
{
  const AcuityStudy *study = drawing->pose->study;
  const AcuityField *field = &drawing->pose->field;
  const AcuityLayer *origin = &drawing->reference->frame;
  const int step = drawing->reference->step;
  const int count = MIN (RUN, drawing->plane.width - left);
  float *row = acuity_plane_row (&drawing->plane, y) + left;
  const float *grey = study->grey;
  const ptrdiff_t pitch = study->width;
  const AcuityOffset last = { study->width - 3, study->height - 3 };
  AcuityOffset by[RUN] = { { 0 } };
  AcuityOffset taps[RUN];

  for (int i = 0; field->nudges && i < count; i++)
    by[i] = acuity_field_at (field, origin->x + (left + i) * step + step / 2,
                             origin->y + y * step + step / 2);
  for (int i = 0; i < RUN; i++)
    {
      const AcuityPoint at = acuity_matrix_apply (
          &drawing->to_taps, (AcuityPoint){ origin->x + (left + i + 0.5) * step + by[i].x,
                                            origin->y + (y + 0.5) * step + by[i].y });

      taps[i] = (AcuityOffset){ (float)at.x, (float)at.y };
    }
  for (int i = 0; i < count; i++)
    {
      const float u = taps[i].x;
      const float v = taps[i].y;
      float sum = NAN;

      if (u >= 0 && u < last.x && v >= 0 && v < last.y)
        sum = acuity_spline_sample (grey + (int)v * pitch + (int)u, pitch, u - (int)u, v - (int)v);
      row[i] = acuity_is_finite (sum) ? sum * (1 / 36.0F) : NAN;
    }
}

static void
draw_rows (int start, int end, gpointer data)
{
  const Drawing *drawing = data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < drawing->plane.width; x += RUN)
      draw_run (drawing, x, y);
}

AcuityPlane
acuity_overlay_draw (const AcuityPose *pose, const AcuityStudy *reference, int threads,
                     GError **error)
{
  const AcuityLayer *frame = &pose->study->frame;
  const double scale = 1.0 / pose->study->step;
  const AcuityMatrix to_taps = {
    { { scale, 0, -frame->x * scale - 1.5 }, { 0, scale, -frame->y * scale - 1.5 }, { 0, 0, 1 } }
  };
  Drawing drawing
      = { pose, reference, acuity_matrix_multiply (to_taps, acuity_matrix_invert (pose->matrix)),
          acuity_plane_new (reference->width, reference->height, error) };

  if (drawing.plane.memory)
    acuity_parallel (threads, reference->height, draw_rows, &drawing);
  return drawing.plane;
}

typedef struct
{
  const AcuityPlane *planes;
  int count;
  AcuityTones tones[2];
  float samples[2][TONE_SAMPLES];
} Toning;

static void
tone_rows (int start, int end, gpointer data)
{
  const Toning *toning = data;

  for (int k = 0; k < toning->count; k++)
    for (int y = start; y < end; y++)
      {
        float *row = acuity_plane_row (&toning->planes[k], y);

        for (int x = 0; x < toning->planes->width; x++)
          if (!isnan (row[x]))
            row[x] = acuity_tones_apply (&toning->tones[MIN (k, 1)], row[x]);
      }
}

gboolean
acuity_overlay_match_tones (const AcuityPlane *planes, int count, int threads)
{
  g_autofree Toning *toning = g_new (Toning, 1);
  int used = 0;

  toning->planes = planes;
  toning->count = count;
  for (int i = 0; i < TONE_SAMPLES; i++)
    {
      const int x = (int)(modf (i * (G_SQRT2 - 1), &(double){ 0 }) * planes->width);
      const int y = (int)((gint64)i * planes->height / TONE_SAMPLES);

      toning->samples[0][used] = acuity_plane_row (&planes[0], y)[x];
      toning->samples[1][used] = acuity_plane_row (&planes[1], y)[x];
      used += !isnan (toning->samples[0][used] + toning->samples[1][used]);
    }
  if (used < FEWEST_SAMPLES)
    return FALSE;
  acuity_tones_match ((float *[]){ toning->samples[0], toning->samples[1] }, used,
                      (AcuityTones *[]){ &toning->tones[0], &toning->tones[1] });
  acuity_parallel (threads, planes->height, tone_rows, toning);
  return TRUE;
}
