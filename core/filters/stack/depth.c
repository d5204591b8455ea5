#include "core/filters/stack/depth.h"

/* A layer that leads by this share of its score is surely the sharpest. */
#define SURE_LEAD 0.25F
#define VOTE_REACH 4

/* The numbers of a cell's ranking. */
enum
{
  BEST,
  SECOND,
  LAYER,
};

static float
say_at (const AcuityStackSeries *series, int layer, gsize cell)
{
  return series->layers[layer].light[cell][3]
         * ((float)acuity_stack_says (series->facts, layer)[cell] + 0.01F);
}

static void
enter (AcuityQuad *ranking, int layer, float score)
{
  const AcuityQuad before = *ranking;

  if (score > before[BEST])
    *ranking = (AcuityQuad){ score, before[BEST], (float)layer };
  else
    (*ranking)[SECOND] = MAX (before[SECOND], score);
}

/* Plain parts go with the detail around them. */
static void
rank_by_detail (const AcuityStackSeries *series, int layer, AcuityQuad *rankings)
{
  static const struct
  {
    int reach;
    float weight;
  } scales[] = { { 1, 1 }, { 4, 0.5F }, { 16, 0.25F } };
  const gsize count = acuity_stack_grid_count (&series->grid);
  const AcuityStackCells *cells = &series->layers[layer];
  AcuityQuad *sharpness = series->work[2];
  float *scores = (float *)series->work[3];

  for (gsize i = 0; i < count; i++)
    {
      sharpness[i] = (AcuityQuad){ cells->sharpness[i], cells->light[i][3] };
      scores[i] = 1e-9F;
    }
  for (gsize s = 0; s < G_N_ELEMENTS (scales); s++)
    {
      acuity_stack_grid_blur (&series->grid, sharpness, scales[s].reach, 2);
      for (gsize i = 0; i < count; i++)
        scores[i]
            += scales[s].weight * sqrtf (MAX (sharpness[i][0], 0) / MAX (sharpness[i][1], 1e-3F));
    }
  for (gsize i = 0; i < count; i++)
    enter (&rankings[i], layer, scores[i] * say_at (series, layer, i));
}

/* Noise alone decides a close race, so there the cells around have their vote. */
static void
rank_by_votes (const AcuityStackSeries *series, int layer, const AcuityQuad *first,
               AcuityQuad *rankings)
{
  const gsize count = acuity_stack_grid_count (&series->grid);
  AcuityQuad *votes = series->work[2];
  float *own = (float *)series->work[3];

  for (gsize i = 0; i < count; i++)
    {
      const float lead = 1 - first[i][SECOND] / MAX (first[i][BEST], 1e-30F);

      own[i] = (int)first[i][LAYER] == layer ? CLAMP (lead / SURE_LEAD, 0.01F, 1) : 0;
      votes[i] = (AcuityQuad){ own[i] };
    }
  acuity_stack_grid_blur (&series->grid, votes, VOTE_REACH, 2);
  for (gsize i = 0; i < count; i++)
    enter (&rankings[i], layer,
           (MAX (votes[i][0], 1e-6F) + own[i] * own[i] * own[i]) * say_at (series, layer, i));
}

void
acuity_stack_find_depths (const AcuityStackSeries *series)
{
  const gsize count = acuity_stack_grid_count (&series->grid);
  AcuityQuad *by_detail = memset (series->work[0], 0, count * sizeof (AcuityQuad));
  AcuityQuad *by_votes = memset (series->work[1], 0, count * sizeof (AcuityQuad));
  float *depths = acuity_stack_depths (series->facts);

  for (int layer = 0; layer < series->facts->count; layer++)
    rank_by_detail (series, layer, by_detail);
  for (int layer = 0; layer < series->facts->count; layer++)
    rank_by_votes (series, layer, by_detail, by_votes);
  for (gsize i = 0; i < count; i++)
    depths[i] = by_votes[i][LAYER];
}
