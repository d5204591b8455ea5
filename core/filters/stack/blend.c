/* Focus merge and exposure fusion. A pyramid's top depends on the whole picture, which no tile's
 * margin can hold. But collapsing is linear, so one reading of the layers blends their finest bands
 * and leaves a small copy of each. Those are blended in the same way, and their result is added. */
#include "core/filters/stack/bands.h"
#include "core/filters/stack/supply.h"

/* The memory of one such round. */
typedef struct
{
  AcuitySurface details, coarse;
  AcuitySurface *surfaces;
  AcuityPlaced *reduced;
  GPtrArray *blocks;
} Round;

typedef struct
{
  const AcuityJob *job;
  AcuityFormat *floats;
} Blend;

static void
round_clear (Round *round)
{
  g_free (round->surfaces);
  g_free (round->reduced);
  g_clear_pointer (&round->blocks, g_ptr_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Round, round_clear)

static gboolean
allocate (Round *round, AcuitySurface *surface, AcuityRect size, const AcuityFormat *format,
          GError **error)
{
  gpointer memory
      = acuity_host_allocate ((gsize)size.width * size.height * format->pixel_bytes, error);

  g_ptr_array_add (round->blocks, memory);
  *surface = acuity_surface_for_memory (memory, size.width, size.height, format->pixel_bytes);
  return memory != NULL;
}

/* Where a rectangle of the sink leaves its trace in the reduced picture. */
static AcuityRect
reduce_rect (AcuityRect rect)
{
  int left = rect.x / ACUITY_STACK_SCALE;
  int top = rect.y / ACUITY_STACK_SCALE;

  if (rect.width == 0 || rect.height == 0)
    return (AcuityRect){ 0 };
  return (AcuityRect){
    left, top,
    acuity_divide_up (rect.x + rect.width, ACUITY_STACK_SCALE) - left + 2 * ACUITY_STACK_FRINGE,
    acuity_divide_up (rect.y + rect.height, ACUITY_STACK_SCALE) - top + 2 * ACUITY_STACK_FRINGE
  };
}

static gboolean
round_init (Round *round, const Blend *blend, const AcuityStackPass *pass, GError **error)
{
  const AcuityRect all = { 0, 0, pass->sink->width, pass->sink->height };

  round->blocks = g_ptr_array_new_with_free_func (acuity_host_release);
  round->surfaces = g_new (AcuitySurface, pass->plan.n_inputs);
  round->reduced = g_new (AcuityPlaced, pass->plan.n_inputs);
  for (int step = 0; step < pass->plan.n_inputs; step++)
    {
      const int i = 2 * acuity_stack_supply_layer (pass, step / 2) + step % 2;
      const AcuityPlaced *layer = &pass->plan.inputs[i - i % 2];
      const AcuityFormat *format = i % 2 ? pass->plain_floats : blend->floats;
      const AcuityRect own
          = acuity_rect_intersect (all, acuity_surface_rect (layer->surface, layer->x, layer->y));
      const AcuityRect place = reduce_rect (acuity_stack_supply_fills (pass, step / 2) ? all : own);

      round->reduced[i] = (AcuityPlaced){ &round->surfaces[i], format, place.x, place.y };
      if (!allocate (round, &round->surfaces[i], place, format, error))
        return FALSE;
    }
  return allocate (round, &round->details, all, blend->floats, error)
         && allocate (round, &round->coarse, reduce_rect (all), blend->floats, error);
}

/* `extent` is the picture's longer side in this round's pixels. The top has at most four across. */
static gboolean
blend_rounds (const Blend *blend, AcuityStackPass pass, int extent, GError **error)
{
  const double reading = acuity_stack_count (&pass) / (acuity_stack_count (&pass) + 1.0);
  AcuityStretch stretch = { blend->job, 0, reading };
  AcuityJob job = acuity_job_for_stretch (&stretch);
  g_auto (Round) round = { 0 };
  AcuityStackPass fine = pass;
  AcuityStackPass coarse = pass;

  /* The rounds on reduced layers are too short to report. */
  if (pass.is_reduced)
    job.progress = NULL;
  if (pass.is_reduced && extent <= 2 * ACUITY_STACK_SCALE)
    return acuity_stack_split (pass, NULL, &job, error);
  if (!round_init (&round, blend, &pass, error))
    return FALSE;

  fine.sink = &round.details;
  fine.plan.format = coarse.plan.format = blend->floats;
  coarse.sink = &round.coarse;
  coarse.plan.inputs = round.reduced;
  coarse.is_reduced = TRUE;
  coarse.facts = NULL;
  if (!acuity_stack_split (fine, round.reduced, &job, error)
      || !blend_rounds (blend, coarse, acuity_divide_up (extent, ACUITY_STACK_SCALE), error))
    return FALSE;

  stretch = (AcuityStretch){ blend->job, reading, 1 - reading };
  pass.plan.inputs = &(AcuityPlaced){ &round.details, blend->floats };
  pass.plan.n_inputs = 1;
  return acuity_stack_join (pass, &round.coarse, &job, error);
}

gboolean
acuity_stack_blend (AcuityStackPass pass, const AcuityJob *job, GError **error)
{
  /* A format that leaves the numbers as they are. */
  g_autoptr (AcuityFormat) floats = acuity_format_new (
      babl_format (acuity_stack_colors (&pass) == 1 ? "YA float" : "RGBA float"),
      ACUITY_SPACE_LINEAR);

  return blend_rounds (&(Blend){ job, floats }, pass, MAX (pass.sink->width, pass.sink->height),
                       error);
}
