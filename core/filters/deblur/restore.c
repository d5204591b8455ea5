/* Every method starts with Richardson and Lucy's steps, which can leave out what is outside, hidden
 * or clipped. `richardson-lucy` ends there. `wiener` fills those gaps with the blurred guess, so
 * that its filter finds no edge. `learned` filters only what the guess leaves unexplained, in two
 * strengths, and the network makes one picture of all that. */
#include "core/filters/deblur/restore.h"

#include "core/lib/network/network.h"
#include "core/rect.h"

#define FIRST_STEPS 8 /* With momentum, for the other two methods. */
#define PEDESTAL 0.01F
#define LINEAR_KNEE 0.08F
#define ENCODED_KNEE 2.0F
#define NETWORK_SIGHT 80      /* It reaches further, but heeds little there. */
#define NETWORK_LEAST_SIDE 16 /* In a smaller layer it sees little but edges. */
#define NETWORK_GRID 32
#define MOST_LUCY_MARGIN 320
/* Seconds for a pixel, on a core and on a card: of the network, and of a step beside its sums. */
static const double network_seconds[] = { 1.6e-6, 5e-9 };
static const double step_seconds[] = { 1e-9, 1.2e-11 };

/* Parts of the layer, each within the next but for the last. */
typedef struct
{
  AcuityRect filtered; /* By Wiener's filters. */
  AcuityRect seen;     /* The values that are explained. */
  AcuityRect sharp;    /* All whose light reaches those. */
  AcuityRect padded;   /* All that its light reaches. */
  AcuityRect boxed;    /* What the box reads, which stands in for the light of the rest. */
  AcuityRect left;     /* What Wiener's filters read. */
} Areas;

typedef struct
{
  const AcuityRestorer *self;
  const AcuityDeblurStages *stages;
  AcuityLane *lane;
  Areas areas;
  int colors;
  AcuityDeblurPart seen, light; /* On `boxed`. The light later holds the shares. */
  AcuityImage sharp, sums, last, blurred;
} Cell;

ACUITY_DEFINE_STAGES (AcuityDeblurStages, deblur)

static const AcuityNetwork *
network (void)
{
  return acuity_network_find ("deblur");
}

/* ---- Areas ---- */

static AcuityMargins
margins_of (const AcuityPreparedKernel *kernel)
{
  return (AcuityMargins){ kernel->left, kernel->top, kernel->weights.taps.width - 1 - kernel->left,
                          kernel->weights.taps.height - 1 - kernel->top };
}

/* Over Richardson and Lucy's steps, an error spreads as a random walk does. */
int
acuity_restorer_margin (const AcuityRestorer *self)
{
  const AcuityInverse *inverse = &self->inverse;
  const AcuityTaps *taps = &inverse->filters[ACUITY_INVERSE_BLUR]->weights.taps;
  const int shift = MAX (abs (inverse->shift_x), abs (inverse->shift_y));
  const int walk = (int)(8 + 2.2 * inverse->radius * sqrt (self->steps + 1));

  if (inverse->method == ACUITY_DEBLUR_LUCY)
    return shift + MAX (MIN (walk, MOST_LUCY_MARGIN), MAX (taps->width, taps->height));
  return shift + inverse->reach
         + (inverse->method == ACUITY_DEBLUR_LEARNED ? NETWORK_SIGHT / 2 : 0);
}

static Areas
areas_of (const AcuityRestorer *self, AcuityRect cell)
{
  const AcuityInverse *inverse = &self->inverse;
  const gboolean is_wiener = inverse->method == ACUITY_DEBLUR_WIENER;
  const int shift = MAX (abs (inverse->shift_x), abs (inverse->shift_y));
  Areas areas = { cell, acuity_rect_widen (cell, acuity_restorer_margin (self)) };

  if (!is_wiener)
    areas.seen = acuity_rect_intersect (areas.seen, acuity_rect_widen (self->layer, shift));
  if (inverse->method == ACUITY_DEBLUR_LEARNED)
    areas.filtered = acuity_rect_intersect (acuity_rect_widen (cell, NETWORK_SIGHT), areas.seen);
  areas.sharp = acuity_rect_grow (areas.seen, margins_of (inverse->filters[ACUITY_INVERSE_FORTH]));
  areas.padded = acuity_rect_grow (areas.sharp, margins_of (inverse->filters[ACUITY_INVERSE_BACK]));
  areas.boxed = acuity_rect_widen (
      areas.padded,
      is_wiener ? acuity_round_up (inverse->reach / 2, ACUITY_CORRELATE_ALIGNMENT) : 0);
  areas.left = acuity_rect_widen (areas.filtered, inverse->reach);
  areas.left.x += inverse->shift_x;
  areas.left.y += inverse->shift_y;
  return areas;
}

/* What a filter computes, from the corner on. */
static AcuityRect
output_of (const Areas *areas, AcuityInverseFilter filter)
{
  const AcuityRect area = filter >= ACUITY_INVERSE_CALM   ? areas->filtered
                          : filter == ACUITY_INVERSE_BACK ? areas->sharp
                                                          : areas->seen;

  return deblur_within (area, area);
}

/* Those of a cell that is far from the layer's edges, if the layer has room for one. */
static Areas
largest_areas (const AcuityRestorer *self, int width, int height)
{
  return areas_of (self, (AcuityRect){ (self->layer.width - width) / 2,
                                       (self->layer.height - height) / 2, width, height });
}

/* ---- The steps ---- */

static AcuityImage
image_for (const Cell *cell, AcuityRect area, int planes)
{
  return acuity_lane_image (cell->lane, area.width, area.height, planes);
}

static AcuityImage
crop (AcuityDeblurPart part, AcuityRect area)
{
  return acuity_image_crop (part.image, deblur_within (area, (AcuityRect){ part.x, part.y }));
}

static void
correlate (const Cell *cell, AcuityInverseFilter filter, AcuityImage from, AcuityImage to,
           int first, int count)
{
  from = acuity_planes (from, first, count);
  to = acuity_planes (to, first, count);
  if (acuity_lane_ok (cell->lane))
    acuity_correlator_apply (cell->self->correlators[filter], cell->lane, &from, 0, 0, &to);
}

static void
for_planes (const Cell *cell, void (*stage) (AcuityLane *, const AcuityDeblurStep *),
            AcuityDeblurStep all, int first, int count)
{
  for (int c = first; c < first + count; c++)
    stage (cell->lane,
           &(AcuityDeblurStep){ acuity_planes (all.to, c, 1), acuity_planes (all.from, c, 1),
                                acuity_planes (all.other, c, 1), cell->self->levels, all.momentum,
                                all.x, all.y });
}

/* Only `seen` counts, and so the source is cut to it. */
static void
start (Cell *cell, AcuityDeblurPart source)
{
  const Areas *areas = &cell->areas;
  const AcuityRect counted = acuity_rect_intersect (areas->seen, cell->self->layer);
  const int colors = cell->colors;

  cell->seen = (AcuityDeblurPart){ image_for (cell, areas->boxed, colors), areas->boxed.x,
                                   areas->boxed.y };
  cell->light = (AcuityDeblurPart){ image_for (cell, areas->boxed, colors + 1), areas->boxed.x,
                                    areas->boxed.y };
  cell->sharp = image_for (cell, areas->sharp, colors);
  cell->sums = image_for (cell, areas->sharp, colors + 1);
  cell->last = image_for (cell, areas->sharp, colors + 1);
  cell->blurred = image_for (cell, areas->seen, colors);
  cell->stages->observe (
      cell->lane, &(AcuityDeblurObserving){ crop (source, counted), cell->light.image,
                                            cell->seen.image, areas->boxed.x - counted.x,
                                            areas->boxed.y - counted.y, cell->self->levels });
  /* Apart, since the FFT takes the last of an even number of planes for alpha. */
  correlate (cell, ACUITY_INVERSE_BACK, crop (cell->light, areas->padded), cell->sums, 0, colors);
  correlate (cell, ACUITY_INVERSE_BACK, crop (cell->light, areas->padded), cell->sums, colors, 1);
  acuity_window_sum (cell->lane, &cell->light.image, ACUITY_TERM_VALUE, FALSE, 0, 0, &cell->last);
  cell->stages->start (cell->lane, &(AcuityDeblurStart){ cell->sharp, cell->sums, cell->last });
}

static void
iterate (const Cell *cell, int first, int count)
{
  const AcuityImage shares = crop (cell->light, cell->areas.seen);
  const AcuityImage seen = crop (cell->seen, cell->areas.seen);
  const gboolean is_plain = cell->self->inverse.method == ACUITY_DEBLUR_LUCY;

  for (int step = 0; step < cell->self->steps && acuity_lane_poll (cell->lane); step++)
    {
      correlate (cell, ACUITY_INVERSE_FORTH, cell->sharp, cell->blurred, first, count);
      for_planes (cell, cell->stages->compare, (AcuityDeblurStep){ shares, cell->blurred, seen },
                  first, count);
      correlate (cell, ACUITY_INVERSE_BACK, crop (cell->light, cell->areas.padded), cell->sums,
                 first, count);
      for_planes (cell, is_plain ? cell->stages->advance : cell->stages->hasten,
                  (AcuityDeblurStep){ cell->sharp, cell->sums, cell->last,
                                      .momentum = (float)(step + 1) / (float)(step + 3) },
                  first, count);
    }
}

/* What Wiener's filters read. */
static AcuityImage
prepare_left (const Cell *cell, void (*stage) (AcuityLane *, const AcuityDeblurStep *))
{
  const Areas *areas = &cell->areas;
  const AcuityImage left = image_for (cell, areas->left, cell->colors);

  correlate (cell, ACUITY_INVERSE_BLUR, cell->sharp, cell->blurred, 0, cell->colors);
  for_planes (cell, stage,
              (AcuityDeblurStep){ left, cell->blurred, crop (cell->seen, areas->seen),
                                  .x = areas->left.x - areas->seen.x,
                                  .y = areas->left.y - areas->seen.y },
              0, cell->colors);
  return left;
}

/* Into `room`, which the steps have done with. */
static AcuityDeblurPart
filter_left (const Cell *cell, AcuityInverseFilter filter, AcuityImage left, AcuityImage room)
{
  room
      = acuity_image_crop (acuity_planes (room, 0, cell->colors), output_of (&cell->areas, filter));
  correlate (cell, filter, left, room, 0, cell->colors);
  return (AcuityDeblurPart){ room, cell->areas.filtered.x, cell->areas.filtered.y };
}

/* Its picture lies on a grid counted from the layer's corner, with a rim that does not show. */
static AcuityRect
network_picture (AcuityRect filtered)
{
  AcuityRect picture = acuity_rect_widen (filtered, NETWORK_GRID / 4);
  const int left = acuity_modulo (picture.x, NETWORK_GRID);
  const int top = acuity_modulo (picture.y, NETWORK_GRID);

  return (AcuityRect){ picture.x - left, picture.y - top,
                       acuity_round_up (picture.width + left, NETWORK_GRID / 2),
                       acuity_round_up (picture.height + top, NETWORK_GRID / 2) };
}

static void
ask_network (const Cell *cell, AcuityRect area, AcuityDeblurEnd *end)
{
  const AcuityInverse *inverse = &cell->self->inverse;
  const AcuityRect picture = network_picture (cell->areas.filtered);
  AcuityNetworkPass pass;

  end->knee = cell->self->is_linear ? LINEAR_KNEE : ENCODED_KNEE;
  end->slope = 1 / asinhf (1 / end->knee);
  memcpy (end->hints, inverse->hints, sizeof end->hints);
  end->seen = (AcuityDeblurPart){ cell->seen.image, cell->seen.x - inverse->shift_x,
                                  cell->seen.y - inverse->shift_y };
  end->tensor_x = picture.x;
  end->tensor_y = picture.y;
  acuity_network_begin (&pass, network (), cell->lane, picture.width / 2, picture.height / 2,
                        network_halve (deblur_within (area, picture)));
  end->tensor = pass.input;
  end->to = (AcuityImage){ .width = pass.input.rect.width, .height = pass.input.rect.height };
  cell->stages->enter (cell->lane, end);
  acuity_network_run (&pass);
  end->tensor = pass.output;
}

AcuityImage
acuity_restorer_run (const AcuityRestorer *self, AcuityLane *lane, AcuityDeblurPart source,
                     AcuityRect area)
{
  Cell cell = { self, acuity_deblur_stages (lane->backend), lane, areas_of (self, area),
                acuity_color_channels (source.image.planes) };
  const AcuityImage result = image_for (&cell, area, source.image.planes);
  AcuityDeblurEnd end = { .x = area.x, .y = area.y, source, .levels = self->levels };
  /* One plane stays in the processor's cache, but the FFT takes two at once. */
  const int at_once
      = lane->backend->is_gpu || acuity_correlator_uses_fft (self->correlators[ACUITY_INVERSE_BACK])
            ? cell.colors
            : 1;

  start (&cell, source);
  for (int first = 0; first < cell.colors; first += at_once)
    iterate (&cell, first, at_once);
  end.sharp = (AcuityDeblurPart){ cell.sharp, cell.areas.sharp.x, cell.areas.sharp.y };
  if (self->inverse.method == ACUITY_DEBLUR_WIENER)
    end.sharp = filter_left (&cell, ACUITY_INVERSE_CALM,
                             prepare_left (&cell, cell.stages->complete), cell.sums);
  else if (self->inverse.method == ACUITY_DEBLUR_LEARNED)
    {
      const AcuityImage left = prepare_left (&cell, cell.stages->subtract);

      end.calm = filter_left (&cell, ACUITY_INVERSE_CALM, left, cell.sums);
      end.bold = filter_left (&cell, ACUITY_INVERSE_BOLD, left, cell.last);
      ask_network (&cell, area, &end);
    }
  end.to = result;
  cell.stages->leave (lane, &end);
  return result;
}

/* ---- Planning ---- */

static gsize
area_bytes (AcuityRect area, int planes)
{
  return acuity_image_bytes (area.width, area.height, planes);
}

gsize
acuity_restorer_scratch_bytes (const AcuityRestorer *self, int width, int height)
{
  const Areas areas = largest_areas (self, width, height);
  const AcuityRect picture = network_picture (areas.filtered);
  /* The engine counts margins on top of what it is asked for, and the picture has none. */
  const int margin = MIN (acuity_network_margin (network (), self->backend), NETWORK_SIGHT / 2);
  const int colors = acuity_color_channels (self->format->channels);
  const gsize kept = acuity_image_bytes (width, height, self->format->channels)
                     + area_bytes (areas.boxed, 2 * colors + 1)
                     + area_bytes (areas.sharp, 3 * colors + 2) + area_bytes (areas.seen, colors);
  gsize passing[2] = { area_bytes (areas.boxed, colors + 1), 0 };

  for (int i = 0; i < ACUITY_INVERSE_FILTERS; i++)
    if (self->correlators[i])
      passing[1]
          = MAX (passing[1],
                 acuity_correlator_scratch_bytes (self->correlators[i], output_of (&areas, i).width,
                                                  output_of (&areas, i).height, colors));
  passing[0] = MAX (MAX (passing[0], passing[1]), area_bytes (areas.left, colors));
  if (self->inverse.method == ACUITY_DEBLUR_LEARNED)
    passing[1]
        = MAX (passing[1], acuity_network_scratch_bytes (
                               network (), self->backend, MAX (picture.width / 2 - 2 * margin, 1),
                               MAX (picture.height / 2 - 2 * margin, 1), self->threads));
  return kept + passing[0] + passing[1];
}

static AcuityMethod
method_for (const AcuityRestorer *self, const AcuityBackend *backend, const Areas *areas,
            AcuityInverseFilter filter)
{
  const AcuityWeights *weights = &self->inverse.filters[filter]->weights;

  return acuity_method_choose (acuity_convolve_stages (backend), ACUITY_METHOD_CHEAPEST,
                               weights->taps.width, weights->taps.height, weights->row != NULL,
                               output_of (areas, filter));
}

double
acuity_restorer_seconds (const AcuityRestorer *self, const AcuityBackend *backend, AcuityRect cell)
{
  const Areas areas = largest_areas (self, cell.width, cell.height);
  double plane
      = (self->steps + 8) * step_seconds[backend->is_gpu] * areas.sharp.width * areas.sharp.height;

  for (int i = 0; i < ACUITY_INVERSE_FILTERS; i++)
    if (self->inverse.filters[i])
      plane += method_for (self, backend, &areas, i).seconds
               * (i == ACUITY_INVERSE_FORTH || i == ACUITY_INVERSE_BACK ? self->steps + 1 : 1);
  return plane * acuity_color_channels (self->format->channels)
         + (self->inverse.method == ACUITY_DEBLUR_LEARNED) * network_seconds[backend->is_gpu]
               * areas.filtered.width * areas.filtered.height;
}

static void
drop_correlators (AcuityRestorer *self)
{
  for (int i = 0; i < ACUITY_INVERSE_FILTERS; i++)
    g_clear_pointer (&self->correlators[i], acuity_correlator_free);
}

/* Only Richardson and Lucy's method has no ceiling, and so meets light that needs doubles. */
void
acuity_restorer_plan (AcuityRestorer *self, const AcuityBackend *backend, int threads,
                      AcuityRect cell)
{
  const Areas areas = largest_areas (self, cell.width, cell.height);
  const gboolean is_bounded = self->inverse.method != ACUITY_DEBLUR_LUCY || self->format->curve;

  drop_correlators (self);
  self->backend = backend;
  self->threads = threads;
  for (int i = 0; i < ACUITY_INVERSE_FILTERS; i++)
    if (self->inverse.filters[i])
      self->correlators[i] = acuity_correlator_new (
          backend, self->inverse.filters[i]->weights, method_for (self, backend, &areas, i),
          is_bounded ? ACUITY_PRECISION_SINGLE : ACUITY_PRECISION_BY_BLOCK);
}

gboolean
acuity_restorer_init (AcuityRestorer *self, const AcuityDeblurFacts *facts,
                      const AcuityDeblurSettings *settings, GError **error)
{
  const gboolean is_lucy = settings->method == ACUITY_DEBLUR_LUCY;
  const AcuityDeblurNoise *noise = &facts->noise;
  AcuityDeblurSettings own = *settings;

  self->levels = is_lucy ? (AcuityDeblurLevels){ noise->exposure, INFINITY, 2 * noise->depth }
                         : (AcuityDeblurLevels){ noise->exposure, DEBLUR_CEILING,
                                                 MAX (PEDESTAL, noise->depth) };
  if (!is_lucy && MIN (self->layer.width, self->layer.height) < NETWORK_LEAST_SIDE)
    own.method = ACUITY_DEBLUR_WIENER;
  self->is_linear = noise->is_linear;
  self->steps = is_lucy ? settings->iterations - 1 : FIRST_STEPS;
  return acuity_inverse_init (&self->inverse, facts, &own, error);
}

void
acuity_restorer_clear (AcuityRestorer *self)
{
  drop_correlators (self);
  acuity_inverse_clear (&self->inverse);
}
