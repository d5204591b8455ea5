#include "core/filters/align/sky/night.h"

#include "core/filters/align/sky/bend.h"
#include "core/filters/align/sky/ground.h"
#include "core/memory.h"
#include "core/parallel.h"

/* In pixels: a ground that is nearer to the sky's way than this is left to it. */
#define LEAST_DRIFT 0.3
/* The sky is drawn by a field of about so many nodes. */
#define BEND_NODES 20000

/* All in the reference's image coordinates. */
typedef struct
{
  AcuityBend bend;
  const AcuityPose *ground;
  AcuityMatrix ground_to_sky, sky_to_ground;
  const guint8 *mask; /* Of the ground, for each node; or NULL. */
  AcuityField shape;  /* Without nudges. */
  AcuityOffset *offsets;
} Night;

static AcuityField
shape_field (const AcuityStudy *reference, int most_nodes)
{
  AcuityField shape = { NULL,
                        { 0, 0, reference->width, reference->height },
                        reference->frame.x,
                        reference->frame.y,
                        reference->step };

  for (; (gint64)shape.held.width * shape.held.height > most_nodes; shape.spacing *= 2)
    shape.held = (AcuityRect){ 0, 0, (shape.held.width + 1) / 2, (shape.held.height + 1) / 2 };
  return shape;
}

static AcuityPoint
to_nodes (const AcuityField *shape, AcuityPoint at)
{
  return (AcuityPoint){ (at.x - shape->x) / shape->spacing, (at.y - shape->y) / shape->spacing };
}

/* Or so near that the ground's edge, or the resampling's kernel, would reach there. */
static gboolean
is_on_ground (const Night *night, AcuityPoint at)
{
  const AcuityRect held = night->shape.held;
  const int reach = acuity_divide_up (3, night->shape.spacing);
  const AcuityPoint node = to_nodes (&night->shape, at);

  if (!night->mask || !(node.x >= 0 && node.y >= 0 && node.x < held.width && node.y < held.height))
    return FALSE;
  for (int y = MAX ((int)node.y - reach, 0); y <= MIN ((int)node.y + reach, held.height - 1); y++)
    for (int x = MAX ((int)node.x - reach, 0); x <= MIN ((int)node.x + reach, held.width - 1); x++)
      if (night->mask[y * held.width + x])
        return TRUE;
  return FALSE;
}

/* Sky that the frame has behind the ground stays with the ground, which so shows only once. */
static AcuityPoint
source_of (const Night *night, AcuityPoint at)
{
  const AcuityPoint bend = acuity_bend_at (&night->bend, at);
  const AcuityPoint sky = { at.x + bend.x, at.y + bend.y };
  AcuityOffset by = { 0, 0 };

  if (!is_on_ground (night, at)
      && !is_on_ground (night, acuity_matrix_apply (&night->sky_to_ground, sky)))
    return sky;
  if (night->ground->field.nudges)
    by = acuity_field_at (&night->ground->field, (int)floor (at.x), (int)floor (at.y));
  return acuity_matrix_apply (&night->ground_to_sky, (AcuityPoint){ at.x + by.x, at.y + by.y });
}

static void
fill_rows (int start, int end, gpointer data)
{
  const Night *night = data;
  const AcuityField *shape = &night->shape;

  for (int y = start; y < end; y++)
    for (int x = 0; x < shape->held.width; x++)
      {
        const AcuityPoint at
            = { shape->x + (x + 0.5) * shape->spacing, shape->y + (y + 0.5) * shape->spacing };
        const AcuityPoint source = source_of (night, at);

        night->offsets[(gsize)y * shape->held.width + x]
            = (AcuityOffset){ (float)fmax (fmin ((source.x - at.x) / shape->spacing, 1e5), -1e5),
                              (float)fmax (fmin ((source.y - at.y) / shape->spacing, 1e5), -1e5) };
      }
}

static gboolean
make_field (Night *night, int threads, AcuityField *field, GError **error)
{
  const AcuityRect held = night->shape.held;
  acuity_autorelease AcuityOffset *offsets
      = acuity_host_allocate (sizeof *offsets * held.width * held.height, error);

  if (!offsets)
    return FALSE;
  night->offsets = offsets;
  acuity_parallel (threads, held.height, fill_rows, night);
  *field = acuity_field_new (offsets, held.width, held.height, night->shape.spacing, error);
  field->x = night->shape.x;
  field->y = night->shape.y;
  return field->nudges != NULL;
}

static gboolean
draw_small (const AcuityPose *pose, const AcuityStudy *reference, int width, int height,
            int threads, AcuityPlane *plane, GError **error)
{
  *plane = acuity_overlay_draw (pose, reference, threads, error);
  while (plane->memory && (plane->width > width || plane->height > height))
    {
      g_auto (AcuityPlane) large = *plane;

      *plane = acuity_plane_halve (&large, threads, error);
    }
  return plane->memory != NULL;
}

static gboolean
find_ground (const AcuityLocalTask *task, const AcuityPose poses[ACUITY_GROUND_PICTURES],
             const AcuityField *shape, int threads, guint8 *mask, int *count, GError **error)
{
  const int n_stars = (int)task->matches->len;
  g_autofree AcuityPoint *stars = g_new (AcuityPoint, n_stars);
  AcuityPlane pictures[ACUITY_GROUND_PICTURES] = { { NULL } };
  gboolean ok = TRUE;

  for (int i = 0; i < n_stars; i++)
    stars[i] = to_nodes (shape, g_array_index (task->matches, AcuityPair, i).to);
  for (int k = 0; ok && k < ACUITY_GROUND_PICTURES; k++)
    ok = draw_small (&poses[k], task->reference, shape->held.width, shape->held.height, threads,
                     &pictures[k], error);
  if (ok
      && acuity_overlay_match_tones ((AcuityPlane[]){ pictures[0], pictures[2], pictures[1] },
                                     ACUITY_GROUND_PICTURES, threads))
    ok = acuity_ground_find (pictures, stars, n_stars, threads, mask, count, error);
  for (int k = 0; k < ACUITY_GROUND_PICTURES; k++)
    acuity_plane_clear (&pictures[k]);
  return ok;
}

gboolean
acuity_night_field (const AcuityLocalTask *task, const AcuityPose *ground, const AcuityJob *job,
                    AcuityField *field, gboolean *has_ground, GError **error)
{
  const AcuityPose *own = &task->poses[1];
  const AcuityLayer *frame = &own->study->frame;
  const AcuityField shape = shape_field (task->reference, task->most_nodes);
  const AcuityMatrix to_sky
      = acuity_matrix_multiply (own->matrix, acuity_matrix_invert (ground->matrix));
  Night night = { acuity_bend_fit ((const AcuityPair *)(gpointer)task->matches->data,
                                   (int)task->matches->len, &own->matrix),
                  ground,
                  to_sky,
                  acuity_matrix_invert (to_sky),
                  NULL,
                  shape_field (task->reference, MIN (BEND_NODES, task->most_nodes)) };
  acuity_autorelease guint8 *mask = NULL;
  int count = 0;

  if (night.bend.degree > 0 && !make_field (&night, job->threads, field, error))
    return FALSE;
  if (acuity_matrix_distance (&own->matrix, &ground->matrix,
                              acuity_surface_rect (frame->surface, frame->x, frame->y))
      < LEAST_DRIFT)
    return TRUE;
  mask = acuity_host_allocate ((gsize)shape.held.width * shape.held.height, error);
  if (!mask
      || !find_ground (
          task, (AcuityPose[]){ task->poses[0], { own->study, own->matrix, *field }, *ground },
          &shape, job->threads, mask, &count, error))
    return FALSE;
  if (!(*has_ground = count > 0))
    return TRUE;
  acuity_field_clear (field);
  night.mask = mask;
  night.shape = shape;
  return make_field (&night, job->threads, field, error);
}
