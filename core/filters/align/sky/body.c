#include "core/filters/align/sky/body.h"

#include "core/filters/align/refine.h"
#include "core/median.h"
#include "core/rect.h"

#define BLOCK ACUITY_SKY_BLOCK
/* The outline lies at this share of the peak, which is at least so many spreads high. */
#define OUTLINE 0.2F
#define LEAST_HEIGHT 20
/* A block belongs to the body with this share of the fullest one's area. */
#define LEAST_FILL 0.05
#define LEAST_AREA 8 /* In pixels of the grey picture. */
#define MOST_GROWTH 2.0

#define FEWEST_PATCHES 6
#define LEAST_LIKENESS 0.3
/* What a freer model must gain for each further number, and how far it must move the body's edge.
 */
#define LEAST_GAIN 0.03
#define LEAST_MOVE 0.15
#define LEAST_AREA_TO_TURN 2000
#define PATCH_ROOM 24
#define MOST_ROUNDS 10
#define SETTLED 0.01

typedef struct
{
  const AcuityStudy *study;
  float black, outline;
} Scene;

typedef struct
{
  double area, x, y; /* The last two times the first. */
} Mass;

/* ---- Finding one ---- */

static Mass
weigh (const Scene *scene, AcuityRect rect)
{
  const AcuityStudy *study = scene->study;
  Mass mass = { 0 };

  rect = acuity_rect_intersect (rect, (AcuityRect){ 0, 0, study->width, study->height });
  for (int y = rect.y; y < rect.y + rect.height; y++)
    for (int x = rect.x; x < rect.x + rect.width; x++)
      {
        const float value = study->grey[(gsize)y * study->width + x];
        const double share = fmin ((value - scene->black) / scene->outline - 0.5, 1);

        if (acuity_is_finite (value) && share > 0)
          mass
              = (Mass){ mass.area + share, mass.x + share * (x + 0.5), mass.y + share * (y + 0.5) };
      }
  return mass;
}

/* FALSE unless most of the picture is as dark as its darker half's middle. */
static gboolean
find_tones (const AcuitySkyBlock *blocks, int count, Scene *scene)
{
  g_autofree double *levels = g_new (double, count);
  g_autofree double *spreads = g_new (double, count);
  float peak = -INFINITY;
  int visible = 0;
  int dark = 0;

  for (const AcuitySkyBlock *block = blocks; block < blocks + count; block++)
    if (!isnan (block->level))
      {
        levels[visible] = block->level;
        spreads[visible++] = block->spread;
        peak = MAX (peak, block->peak);
      }
  if (visible == 0)
    return FALSE;
  scene->black = (float)acuity_median (levels, visible);
  scene->outline = OUTLINE * (peak - scene->black);
  for (int i = 0; i < visible; i++)
    dark += fabs (levels[i] - scene->black) < scene->outline / 4;
  return 2 * dark > visible
         && peak - scene->black > LEAST_HEIGHT * acuity_median (spreads, visible);
}

/* The blocks around the fullest one that hang together. Returns their area, and empties them. */
static double
gather (double *areas, int columns, int rows, AcuityRect *bounds)
{
  g_autofree int *list = g_new0 (int, (gsize)columns *rows);
  double total;
  double least;
  int end = 1;

  for (int i = 0; i < columns * rows; i++)
    list[0] = areas[i] > areas[list[0]] ? i : list[0];
  total = areas[list[0]];
  least = LEAST_FILL * total;
  areas[list[0]] = 0;
  *bounds = (AcuityRect){ list[0] % columns, list[0] / columns, 1, 1 };
  for (int next = 0; next < end; next++)
    for (int k = 0; k < 9; k++)
      {
        const int x = list[next] % columns + k % 3 - 1;
        const int y = list[next] / columns + k / 3 - 1;

        if (x < 0 || y < 0 || x >= columns || y >= rows || areas[y * columns + x] <= least
            || areas[y * columns + x] < LEAST_AREA * 2)
          continue;
        total += areas[list[end++] = y * columns + x];
        areas[y * columns + x] = 0;
        *bounds = acuity_rect_unite (*bounds, (AcuityRect){ x, y, 1, 1 });
      }
  return total;
}

void
acuity_body_find (const AcuityStudy *study, const AcuitySkyBlock *blocks, AcuitySky *sky)
{
  const int columns = acuity_divide_up (study->width, BLOCK);
  const int rows = acuity_divide_up (study->height, BLOCK);
  const int step = study->step;
  g_autofree double *areas = g_new0 (double, (gsize)columns *rows);
  Scene scene = { study };
  AcuityRect bounds;
  AcuityRect other;
  double area;
  Mass mass;

  if (!find_tones (blocks, columns * rows, &scene))
    return;
  for (int i = 0; i < columns * rows; i++)
    if (blocks[i].peak > scene.black + scene.outline)
      areas[i]
          = weigh (&scene, (AcuityRect){ i % columns * BLOCK, i / columns * BLOCK, BLOCK, BLOCK })
                .area;
  area = gather (areas, columns, rows, &bounds);
  if (area < LEAST_AREA || area < 2 * gather (areas, columns, rows, &other))
    return;

  /* A window of the body's size sheds hot pixels and moons, and owes nothing to the blocks. */
  bounds = (AcuityRect){ bounds.x * BLOCK, bounds.y * BLOCK, bounds.width * BLOCK,
                         bounds.height * BLOCK };
  mass = weigh (&scene, bounds);
  for (int round = 0; round < 4 && mass.area > 0; round++)
    {
      bounds = acuity_rect_widen (
          (AcuityRect){ (int)(mass.x / mass.area), (int)(mass.y / mass.area), 1, 1 },
          (int)sqrt (area) + 3);
      mass = weigh (&scene, bounds);
    }
  if (mass.area < LEAST_AREA)
    return;
  sky->centre = (AcuityPoint){ step * mass.x / mass.area, step * mass.y / mass.area };
  sky->area = mass.area * step * step;
  sky->bounds
      = (AcuityRect){ bounds.x * step, bounds.y * step, bounds.width * step, bounds.height * step };
}

/* ---- Linking two ---- */

/* At the edge of a disc of the body's area. */
static double
distance (const AcuityMatrix *a, const AcuityMatrix *b, const AcuitySky *sky)
{
  const int radius = (int)sqrt (sky->area / (2 * G_PI));

  return acuity_matrix_distance (
      a, b, acuity_rect_widen ((AcuityRect){ (int)sky->centre.x, (int)sky->centre.y }, radius));
}

/* A round limb says nothing of a turn, and holds each refinement back. */
static AcuityRefinement
settle (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to, AcuityMatrix matrix,
        int threads)
{
  const AcuityRect bodies[2] = { acuity_rect_widen (from->sky->bounds, PATCH_ROOM),
                                 acuity_rect_widen (to->sky->bounds, PATCH_ROOM) };

  for (int round = 1;; round++)
    {
      const AcuityRefinement refinement = acuity_refine (model, from, to, matrix, bodies, threads);

      if (round == MOST_ROUNDS || !acuity_matrix_is_plausible (&refinement.matrix, from->rect)
          || distance (&refinement.matrix, &matrix, from->sky) < SETTLED)
        return refinement;
      matrix = refinement.matrix;
    }
}

AcuityLink
acuity_body_link (AcuityModel model, const AcuityStudy *from, const AcuityStudy *to,
                  const AcuityMatrix *hint, int threads)
{
  const AcuitySky *own = from->sky;
  AcuityLink link
      = { ACUITY_VERDICT_UNRELATED, acuity_matrix_shift (to->sky->centre.x - own->centre.x,
                                                         to->sky->centre.y - own->centre.y) };
  AcuityRefinement best = { link.matrix };
  int freedom = 0;

  if (!hint && fabs (log (own->area / to->sky->area)) > log (MOST_GROWTH))
    return link;
  if (own->area < LEAST_AREA_TO_TURN)
    model = ACUITY_MODEL_TRANSLATION;
  for (int next = ACUITY_MODEL_TRANSLATION; next >= (int)model; next--)
    {
      const gboolean takes_hint
          = hint && next == ACUITY_MODEL_SIMILARITY && distance (hint, &best.matrix, own) > 2;
      const AcuityRefinement tried
          = settle (next, from, to, takes_hint ? *hint : best.matrix, threads);

      if (freedom > 0
          && !(acuity_matrix_is_plausible (&tried.matrix, from->rect)
               && tried.likeness
                      > best.likeness + LEAST_GAIN * (acuity_fit_freedom (next) - freedom)
               && distance (&tried.matrix, &best.matrix, own) > LEAST_MOVE))
        continue;
      best = tried;
      freedom = acuity_fit_freedom (next);
    }
  if (best.count < FEWEST_PATCHES || best.likeness < LEAST_LIKENESS)
    return link;
  link = (AcuityLink){ ACUITY_VERDICT_ALIGNED,
                       best.matrix,
                       g_array_new (FALSE, FALSE, sizeof (AcuityPair)),
                       .is_refined = TRUE,
                       .sharpness = best.sharpness,
                       .basis = ACUITY_BY_BODY };
  g_array_append_vals (link.inliers, best.some, best.count);
  return link;
}
