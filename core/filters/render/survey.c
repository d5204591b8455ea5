#include "core/filters/render/survey.h"

#include "core/median.h"

#define ROWS 16
#define KEY 0.25
#define RUN 32

/* One of the rows, which are spread over the layer, as premultiplied planes. */
static AcuityImage
read_row (AcuityLane *lane, AcuityPlaced layer, int index)
{
  AcuityRect row
      = { 0, (2 * index + 1) * layer.surface->height / (2 * ROWS), layer.surface->width, 1 };
  gsize bytes = (gsize)row.width * layer.format->pixel_bytes;
  AcuityPixels stored = { acuity_lane_host_buffer (lane, ACUITY_HOST_INPUT, bytes), bytes };
  AcuityImage image = acuity_lane_image (lane, row.width, 1, layer.format->channels);

  if (acuity_lane_ok (lane))
    acuity_surface_read_padded (layer.surface, row, ACUITY_PAD_ZERO, stored);
  acuity_unpack_into (lane, layer.format, stored, &image);
  return image;
}

static float
value_at (const AcuityImage *row, int c, int x)
{
  return acuity_row (row, row->planes < 3 ? 0 : c, 0)[x];
}

gboolean
acuity_survey_is_unsigned (AcuityLane *lane, AcuityPlaced normal)
{
  gssize votes = 0;

  for (int i = 0; i < ROWS; i++)
    {
      AcuityImage row = read_row (lane, normal, i);

      for (int x = 0; x < row.width && acuity_lane_ok (lane); x++)
        {
          float squares = 0;
          float sum = 0;

          for (int c = 0; c < 3; c++)
            {
              squares += value_at (&row, c, x) * value_at (&row, c, x);
              sum += value_at (&row, c, x);
            }
          votes += (fabsf (4 * (squares - sum) + 2) < 0.05F) - (fabsf (squares - 1) < 0.05F);
        }
      acuity_lane_rewind (lane, 0);
    }
  return votes > 0;
}

/* A mean of short runs that neither black nor lamps move far. */
float
acuity_survey_exposure (AcuityLane *lane, AcuityPlaced color)
{
  double roots = 0;
  double squares = 0;

  for (int i = 0; i < ROWS; i++)
    {
      AcuityImage row = read_row (lane, color, i);

      for (int start = 0; start < row.width && acuity_lane_ok (lane); start += RUN)
        {
          const int count = 3 * MIN (RUN, row.width - start);
          double sum = 0;
          double root;

          for (int k = 0; k < count; k++)
            {
              const float value = value_at (&row, k % 3, start + k / 3);

              sum += isfinite (value) ? MIN (fabsf (value), 1e10F) : 0;
            }
          root = pow (sum / count, 0.2);
          roots += root;
          squares += root * root;
        }
      acuity_lane_rewind (lane, 0);
    }
  return squares > 0 ? (float)(KEY / MAX (pow (squares / roots, 5), 1e-12)) : 0;
}

float
acuity_survey_variance_scale (AcuityLane *lane, AcuityPlaced color, AcuityPlaced variance)
{
  const float median_of_a_squared_normal = 0.455F;
  g_autoptr (GArray) ratios = g_array_new (FALSE, FALSE, sizeof (double));

  for (int i = 0; i < ROWS; i++)
    {
      AcuityImage colors = read_row (lane, color, i);
      AcuityImage variances = read_row (lane, variance, i);

      for (int x = 1; x + 1 < colors.width && acuity_lane_ok (lane); x += 3)
        {
          float bend = value_at (&colors, 1, x - 1) + value_at (&colors, 1, x + 1)
                       - 2 * value_at (&colors, 1, x);
          float ratio = bend * bend
                        / (value_at (&variances, 1, x - 1) + value_at (&variances, 1, x + 1)
                           + 4 * value_at (&variances, 1, x));

          if (isnormal (ratio) && ratio > 0)
            g_array_append_vals (ratios, &(double){ ratio }, 1);
        }
      acuity_lane_rewind (lane, 0);
    }
  return ratios->len > 0 ? (float)acuity_median ((gpointer)ratios->data, (int)ratios->len)
                               / median_of_a_squared_normal
                         : 1;
}
