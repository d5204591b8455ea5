/* The facts of a burst or a bracket, from a mosaic of each layer. Noise is measured with the stages
 * that will meet it, so its limits hold for any grain that a camera or a resampling leaves. */
#include "core/filters/stack/mosaic.h"
#include "core/filters/stack/noise.h"
#include "core/filters/stack/tones.h"
#include "core/median.h"

#define MARGIN ACUITY_STACK_AGREE_MARGIN
/* Tones that differ by less than this are left as they are. */
#define SAME_TONE (0.25F / 255)
/* A burst's noise is measured on so many, spread over it. */
#define MOST_NOISE_LAYERS 5

typedef struct
{
  const AcuityStackPass *pass;
  const AcuityJob *job;
  AcuityLane *lane;
  gboolean is_bracket;
  AcuityStackSummary *summaries; /* By tone. */

  AcuityStackAgreement agreement;
  /* The layers as they are: the reference, the last one of a chain, and the one in hand. */
  AcuityImage reference, last, own;
  AcuityImage guide, next, noise, extra, tables;
  AcuityStackPairs pairs[3];
} Survey;

static void
survey_take (Survey *self)
{
  const int colors = acuity_stack_colors (self->pass);
  AcuityStackRoom room = acuity_stack_room (self->lane, acuity_stack_mosaic_size (self->pass));
  AcuityImage *images[] = { &self->reference, &self->own,  &self->guide, &self->noise,
                            &self->last,      &self->next, &self->extra };

  self->agreement = acuity_stack_agreement_take (self->pass, &room);
  for (int i = 0; i < (self->is_bracket ? 7 : 4); i++)
    *images[i] = acuity_stack_take (&room, 0, MARGIN, colors + 1);
  self->tables = acuity_stack_take_tables (&room);
  for (int i = 0; i < 2 * colors; i++)
    self->pairs[i / 2].tones[i % 2] = acuity_lane_scratch (
        self->lane, (gsize)room.tile.width * room.tile.height / 16 * sizeof (float));
}

static AcuityImage
inner (const Survey *self, AcuityImage image)
{
  return acuity_stack_trim (&self->agreement.room, image, 0, 0);
}

static AcuityStackSource
source_of (const Survey *self, AcuityImage image)
{
  AcuityStackSource source = acuity_stack_source_of (image);

  source.inside = acuity_rect_widen (source.inside, -MARGIN);
  return source;
}

static gboolean
read_layer (const Survey *self, int layer, AcuityImage to, GError **error)
{
  return acuity_lane_check (self->lane, error)
         && acuity_stack_mosaic_read (self->pass, layer, inner (self, to), self->job, error);
}

/* ---- Tones ---- */

static void
fill_light (const AcuityStackPass *pass, AcuityStackLink *link)
{
  const Babl *stored = pass->plan.inputs[(gsize)2 * link->layer].format->stored;
  const char *encoded
      = babl_get_model_flags (stored) & BABL_MODEL_FLAG_PERCEPTUAL ? "Y~ float" : "Y' float";
  AcuityStackTable tones;

  acuity_stack_table_init (tones, link->steps_a_unit);
  babl_process (babl_fish (babl_format_with_space (encoded, stored),
                           babl_format_with_space ("Y float", stored)),
                tones, link->tables[ACUITY_TABLE_LIGHT], ACUITY_STACK_STEPS + 1);
}

static void
link_init (const Survey *self, AcuityStackLink *link, const AcuityStackSummary *own,
           const AcuityStackSummary *guide)
{
  link->layer = own->layer;
  link->white = own->highest;
  link->guide_white = guide->highest;
  link->exposure = 1;
  link->steps_a_unit = ACUITY_STACK_STEPS / MAX (own->highest, guide->highest);
  for (int step = 0; step < 3 * (ACUITY_STACK_STEPS + 1); step++)
    link->tables[ACUITY_TABLE_NOISE + step % 3][step / 3] = 1;
  for (int band = 0; band < ACUITY_STACK_BANDS; band++)
    link->limits[band] = (AcuityStackLimits){ 1, 1 };
  fill_light (self->pass, link);
}

/* A bracket's curves lead from the guide to the layer, and a burst's the other way. */
static void
fit_tones (Survey *self, AcuityImage guide, AcuityStackLink *link)
{
  const AcuityImage pictures[] = { inner (self, self->own), inner (self, guide) };
  const int from = self->is_bracket;
  const int colors = guide.planes - 1;

  for (AcuityStackPairs *pairs = self->pairs; pairs < self->pairs + colors; pairs++)
    {
      pairs->whites[from] = link->white;
      pairs->whites[!from] = link->guide_white;
      pairs->count
          = acuity_stack_mosaic_pair ((const AcuityImage *[]){ &pictures[from], &pictures[!from] },
                                      (int)(pairs - self->pairs), pairs->tones);
    }
  acuity_stack_fit_tones (self->pairs, colors, link);
  if (self->is_bracket)
    link->exposure = (float)acuity_stack_fit_gain (&self->pairs[colors / 2], colors / 2, link);
  for (int c = 0; c < colors; c++)
    for (int step = 0; step <= ACUITY_STACK_STEPS; step++)
      link->has_tones
          |= fabsf (link->tables[ACUITY_TABLE_TONES + c][step] - (float)step / link->steps_a_unit)
             > SAME_TONE;
  link->is_alone = self->pairs->count < ACUITY_STACK_FEWEST_PAIRS;
}

/* ---- Noise ---- */

static void
compare (const Survey *self, const AcuityStackLink *link)
{
  const AcuityStackStages *stages = acuity_stack_stages (self->lane->backend);
  const AcuityStackTables tables
      = acuity_stack_load_tables (self->pass, self->lane, link, self->tables);
  const AcuityImage to = self->agreement.levels[0];

  if (self->is_bracket)
    {
      stages->predict (self->lane, &(AcuityStackPredictArgs){
                                       to, self->guide, self->next, self->noise, self->extra,
                                       source_of (self, self->own), tables, link->guide_white });
      return;
    }
  stages->differ (self->lane, &(AcuityStackDifferArgs){ to, self->guide, self->noise,
                                                        source_of (self, self->reference),
                                                        .noises = tables, TRUE });
  stages->differ (self->lane,
                  &(AcuityStackDifferArgs){ to, self->guide, self->noise,
                                            source_of (self, self->own), tables, tables });
}

/* `darker` is the link that made the guide, if it made it lighter. */
static gboolean
fit_noise (const Survey *self, const AcuityStackLink *darker, AcuityStackLink *link, GError **error)
{
  compare (self, link);
  if (!acuity_lane_check (self->lane, error))
    return FALSE;
  acuity_stack_fit_noise (&self->agreement, &self->guide, link);
  if (darker)
    acuity_stack_inherit_noise (darker, self->guide.planes - 1, link);
  compare (self, link);
  acuity_stack_agreement_weigh (&self->agreement, link->limits);
  if (!acuity_lane_check (self->lane, error))
    return FALSE;
  acuity_stack_fit_limits (&self->agreement, &self->guide, link);
  return TRUE;
}

/* ---- A burst ---- */

/* The median over the measured links of the float at the place of `own` in the first. */
static float
pooled (const AcuityStackLink *links, const int *measured, int count, const float *own)
{
  const gsize offset = (const char *)own - (const char *)links;
  double values[MOST_NOISE_LAYERS];

  for (int i = 0; i < count; i++)
    values[i] = G_STRUCT_MEMBER (float, &links[measured[i]], offset);
  return (float)acuity_median (values, count);
}

/* All layers are held to the usual noise, which the reference's link gets. */
static void
pool_noise (AcuityStackLink *links, const int *measured, int count)
{
  for (int c = 0; c < 3; c++)
    for (int step = 0; step <= ACUITY_STACK_STEPS; step++)
      {
        float *noise = &links->tables[ACUITY_TABLE_NOISE + c][step];

        *noise = pooled (links, measured, count, noise);
      }
  for (AcuityStackLimits *own = links->limits; own < links->limits + ACUITY_STACK_BANDS; own++)
    *own = (AcuityStackLimits){ pooled (links, measured, count, &own->narrow),
                                pooled (links, measured, count, &own->wide) };
}

static gboolean
link_burst (Survey *self, int place, AcuityStackFacts *facts, GError **error)
{
  const AcuityStackSummary *reference = &self->summaries[place];
  const int stride = acuity_divide_up (facts->count - 1, MOST_NOISE_LAYERS);
  int measured[MOST_NOISE_LAYERS];
  int count = 0;

  for (int i = 0; i < facts->count; i++)
    {
      const int layer = self->summaries[i].layer;
      AcuityStackLink *link
          = &facts->links[layer == reference->layer ? 0 : layer + (layer < reference->layer)];

      link_init (self, link, &self->summaries[i], reference);
      /* One scale for all, since the noise is pooled. */
      link->steps_a_unit = ACUITY_STACK_STEPS / reference->highest;
    }
  for (int i = 1; i < facts->count; i++)
    {
      AcuityStackLink *link = &facts->links[i];

      if (!read_layer (self, link->layer, self->own, error))
        return FALSE;
      fit_tones (self, self->reference, link);
      if (i <= count * stride || (link->is_alone && (count > 0 || i < facts->count - 1)))
        continue;
      if (!fit_noise (self, NULL, link, error))
        return FALSE;
      measured[count++] = i;
    }
  pool_noise (facts->links, measured, count);
  return TRUE;
}

/* ---- A bracket ---- */

static void
swap (AcuityImage *a, AcuityImage *b)
{
  const AcuityImage kept = *a;

  *a = *b;
  *b = kept;
}

/* From the reference to the darkest layer or to the lightest. Returns the next free link. */
static AcuityStackLink *
link_chain (Survey *self, int place, int step, AcuityStackLink *link, GError **error)
{
  const AcuityStackSummary *last = &self->summaries[place];
  const AcuityStackLink *before = NULL;

  acuity_stack_stages (self->lane->backend)
      ->predict (self->lane,
                 &(AcuityStackPredictArgs){ self->next, .next = self->guide,
                                            .source = source_of (self, self->reference) });
  for (int i = place + step; i >= 0 && i < acuity_stack_count (self->pass); i += step, link++)
    {
      link_init (self, link, &self->summaries[i], last);
      link->starts_anew = !before;
      if (!read_layer (self, link->layer, self->own, error))
        return NULL;
      fit_tones (self, link->starts_anew ? self->reference : self->last, link);
      link->exposure = CLAMP (link->exposure * (before ? before->exposure : 1), 1e-4F, 1e4F);
      if (link->is_alone)
        continue;
      if (!fit_noise (self, step > 0 ? before : NULL, link, error))
        return NULL;
      swap (&self->last, &self->own);
      swap (&self->guide, &self->next);
      last = &self->summaries[i];
      before = link;
    }
  return link;
}

static gboolean
link_bracket (Survey *self, int place, AcuityStackFacts *facts, GError **error)
{
  AcuityStackLink *link = facts->links;
  g_autofree double *exposures = g_new (double, facts->count);
  float least = 1;

  link_init (self, link, &self->summaries[place], &self->summaries[place]);
  link = link_chain (self, place, -1, link + 1, error);
  if (!link || !link_chain (self, place, 1, link, error))
    return FALSE;
  for (int i = 0; i < facts->count; i++)
    least = MIN (least, facts->links[i].exposure);
  for (int i = 0; i < facts->count; i++)
    exposures[i] = facts->links[i].exposure /= least;
  facts->middle_exposure = (float)acuity_median (exposures, facts->count);
  return TRUE;
}

GBytes *
acuity_stack_measure_links (const AcuityStackPass *pass, const AcuityJob *job, GError **error)
{
  const int count = acuity_stack_count (pass);
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (pass->plan.backend);
  g_autofree AcuityStackSummary *summaries = g_new (AcuityStackSummary, count);
  Survey self = { pass, job, lane, acuity_stack_mode_is_bracket (pass->settings->mode), summaries };
  acuity_autorelease AcuityStackFacts *facts = NULL;
  int place;

  lane->threads = job->threads;
  lane->cancellable = job->cancellable;
  acuity_lane_rewind (lane, 0);
  survey_take (&self);
  for (int layer = 0; layer < count; layer++)
    {
      const AcuityImage own = inner (&self, self.own);

      if (!read_layer (&self, layer, self.own, error))
        return NULL;
      summaries[layer] = acuity_stack_mosaic_sum_up (&own, layer);
    }
  place = acuity_stack_choose_reference (pass, summaries);
  facts = acuity_stack_facts_new (&(AcuityStackFacts){ count, summaries[place].layer }, error);
  if (!facts || !read_layer (&self, facts->reference, self.reference, error)
      || !(self.is_bracket ? link_bracket : link_burst) (&self, place, facts, error))
    return NULL;
  return acuity_stack_facts_seal (g_steal_pointer (&facts));
}
