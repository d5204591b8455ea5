#include "core/filters/stack/facts.h"

#include <stdlib.h>

static gsize
size_of (const AcuityStackFacts *head)
{
  return sizeof *head + head->count * sizeof (AcuityStackLink)
         + head->n_spots * sizeof (AcuityStackSpot)
         + acuity_stack_cell_count (head) * (sizeof (float) + head->count);
}

AcuityStackFacts *
acuity_stack_facts_new (const AcuityStackFacts *head, GError **error)
{
  AcuityStackFacts *facts = acuity_host_allocate_zeros (size_of (head), error);

  if (facts)
    *facts = *head;
  return facts;
}

GBytes *
acuity_stack_facts_seal (AcuityStackFacts *facts)
{
  return acuity_host_bytes (facts, size_of (facts));
}

/* ---- The reference ---- */

static int
by_tone (const void *a, const void *b)
{
  const AcuityStackSummary *first = a;
  const AcuityStackSummary *second = b;

  if (first->tone != second->tone)
    return first->tone < second->tone ? -1 : 1;
  return first->layer - second->layer;
}

/* Lower is better. Aligning gives alpha to every layer but its reference. Among equals, a bracket
 * takes its middle exposure, and the other modes their first layer. */
static int
rank_of (const AcuityStackPass *pass, const AcuityStackSummary *summary, int place)
{
  const int count = acuity_stack_count (pass);
  const gboolean has_alpha = pass->plan.inputs[(gsize)2 * summary->layer].format->has_alpha;

  return count * has_alpha
         + (acuity_stack_mode_is_bracket (pass->settings->mode) ? abs (place - (count - 1) / 2)
                                                                : summary->layer);
}

int
acuity_stack_choose_reference (const AcuityStackPass *pass, AcuityStackSummary *summaries)
{
  const int count = acuity_stack_count (pass);
  double most = 0;
  int best = -1;

  qsort (summaries, count, sizeof *summaries, by_tone);
  for (int i = 0; i < count; i++)
    {
      if (summaries[i].layer == pass->settings->reference - 1)
        return i;
      most = MAX (most, summaries[i].coverage);
    }
  for (int i = 0; i < count; i++)
    if (summaries[i].coverage >= 0.9995 * most
        && (best < 0 || rank_of (pass, &summaries[i], i) < rank_of (pass, &summaries[best], best)))
      best = i;
  return best;
}

/* ---- Tables ---- */

AcuityImage
acuity_stack_take_tables (AcuityStackRoom *room)
{
  return acuity_stack_take_sized (room, ACUITY_STACK_STEPS + 1, ACUITY_TABLES, 1);
}

AcuityStackTables
acuity_stack_load_tables (const AcuityStackPass *pass, AcuityLane *lane,
                          const AcuityStackLink *link, AcuityImage rows)
{
  acuity_unpack_into (lane, pass->plain_floats,
                      (AcuityPixels){ (guint8 *)link->tables, sizeof (AcuityStackTable) }, &rows);
  return (AcuityStackTables){ rows, link->steps_a_unit };
}
