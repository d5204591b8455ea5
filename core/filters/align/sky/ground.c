/* Between its stars the sky is blank, and so is much of the ground at night. So the sky is flooded
 * from its stars, up to whatever has edges that do not move with them. Of what stays dry, those
 * parts are ground that do stand still. */
#include "core/filters/align/sky/ground.h"

#include "core/filters/align/sky/window.h"
#include "core/median.h"
#include "core/memory.h"

/* Radii, in pixels: of stars and hot pixels, of an edge's surroundings, of gaps in the horizon. */
#define POINT 3
#define SURROUNDINGS 6
#define GAP 3
#define EDGE 5.0F /* In units of the sky's roughness. */
#define SAME_TONE 6.0F
#define BETTER 2.0F
#define LEAST_ROUGHNESS 1e-4
/* A part of the ground has this many pixels that only the ground's map fits. */
#define LEAST_VOTES 40
#define LEAST_VOTE_SHARE 2e-4
/* Smaller pictures count if they find this much more ground. */
#define MOST_HALVINGS 2
#define SHORTEST_SIDE 64
#define MUCH_MORE 1.3
#define LEAST_FAINT_SHARE 0.02

enum
{
  OPEN,
  WALL,
  SKY,
  DRY,
  GROUND,
};

typedef struct
{
  int width, height, threads;
  AcuityPlane starless, edges, misses[2], spare;
  float roughness;
  guint8 *mask;
  int *queue;
  float *tones; /* For each pixel in the queue, that of the open sky which it was reached from. */
} Flood;

static void
flood_clear (Flood *flood)
{
  acuity_plane_clear (&flood->starless);
  acuity_plane_clear (&flood->edges);
  acuity_plane_clear (&flood->misses[0]);
  acuity_plane_clear (&flood->misses[1]);
  acuity_plane_clear (&flood->spare);
  acuity_host_release (flood->queue);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Flood, flood_clear)

static float *
pixel (const AcuityPlane *plane, int index)
{
  return acuity_plane_row (plane, index / plane->width) + index % plane->width;
}

/* ---- The evidence ---- */

static void
slide (const Flood *flood, AcuityWindowRule rule, int radius, const AcuityPlane *from,
       const AcuityPlane *to)
{
  acuity_window_slide (rule, radius, from, &flood->spare, to, flood->threads);
}

static void
remove_points (const Flood *flood, const AcuityPlane *from, const AcuityPlane *to)
{
  acuity_window_remove_points (POINT, from, &flood->spare, to, flood->threads);
}

static void
subtract (const AcuityPlane *from, const AcuityPlane *to, gboolean is_signed)
{
  for (int y = 0; y < to->height; y++)
    {
      const float *first = acuity_plane_row (from, y);
      float *second = acuity_plane_row (to, y);

      for (int x = 0; x < to->width; x++)
        second[x] = is_signed ? first[x] - second[x] : fabsf (first[x] - second[x]);
    }
}

/* How far pixels differ from their surroundings. Vignetting and glow stand still too, but do not
 * count. */
static void
find_details (const Flood *flood, const AcuityPlane *from, const AcuityPlane *to)
{
  slide (flood, ACUITY_WINDOW_MEAN, SURROUNDINGS, from, to);
  subtract (from, to, FALSE);
  slide (flood, ACUITY_WINDOW_MEAN, 1, to, to);
}

static void
gather_evidence (Flood *flood, const AcuityPlane pictures[ACUITY_GROUND_PICTURES],
                 const AcuityPoint *stars, int n_stars)
{
  g_autofree double *samples = g_new0 (double, 4L * n_stars + 1);
  int count = 0;

  remove_points (flood, &pictures[ACUITY_GROUND_FIXED], &flood->starless);
  for (int k = 0; k < 2; k++)
    {
      remove_points (flood, &pictures[ACUITY_GROUND_BY_SKY + k], &flood->edges);
      subtract (&flood->starless, &flood->edges, TRUE);
      find_details (flood, &flood->edges, &flood->misses[k]);
    }
  find_details (flood, &flood->starless, &flood->edges);

  for (int i = 0; i < 4 * n_stars; i++)
    {
      const int x = (int)stars[i / 4].x + (i & 1 ? 2 : -2) * SURROUNDINGS;
      const int y = (int)stars[i / 4].y + (i & 2 ? 2 : -2) * SURROUNDINGS;

      if (x >= 0 && y >= 0 && x < flood->width && y < flood->height)
        count += !isnan (samples[count] = acuity_plane_row (&flood->edges, y)[x]);
    }
  flood->roughness = (float)fmax (count ? acuity_median (samples, count) : 0, LEAST_ROUGHNESS);
}

/* Whether one map leaves clearly less there than the other. The sky's is the first. */
static gboolean
fits_better (const Flood *flood, int map, int index)
{
  return BETTER * *pixel (&flood->misses[map], index) + EDGE / 2 * flood->roughness
         < *pixel (&flood->misses[1 - map], index);
}

static void
build_walls (const Flood *flood)
{
  for (int i = 0; i < flood->width * flood->height; i++)
    {
      float *edge = pixel (&flood->edges, i);

      *edge = *edge > EDGE * flood->roughness && !fits_better (flood, 0, i);
    }
  slide (flood, ACUITY_WINDOW_MOST, GAP, &flood->edges, &flood->edges);
  for (int i = 0; i < flood->width * flood->height; i++)
    flood->mask[i] = *pixel (&flood->edges, i) > 0 ? WALL : OPEN;
}

/* ---- The flood ---- */

/* One of the four beside a pixel; that pixel itself at the picture's edge. */
static int
beside (const Flood *flood, int index, int side)
{
  const int x = index % flood->width + (side == 0) - (side == 1);
  const int y = index / flood->width + (side == 2) - (side == 3);

  return x >= 0 && y >= 0 && x < flood->width && y < flood->height ? y * flood->width + x : index;
}

/* From the queue's first `end` pixels, over all whose labels have a bit in `over`. */
static int
spread (const Flood *flood, int end, guint over, guint8 label)
{
  for (int next = 0; next < end; next++)
    for (int side = 0; side < 4; side++)
      {
        const int other = beside (flood, flood->queue[next], side);

        if (over >> flood->mask[other] & 1)
          flood->mask[flood->queue[end++] = other] = label;
      }
  return end;
}

/* Walls are thicker than their edges. The sky goes on into them while it keeps its tone. */
static void
lap (const Flood *flood, int end)
{
  int next = 0;

  for (int i = 0; i < end; i++)
    flood->tones[i] = *pixel (&flood->starless, flood->queue[i]);
  for (int step = 0; step < 2 * (SURROUNDINGS + GAP); step++)
    for (const int last = end; next < last; next++)
      for (int side = 0; side < 4; side++)
        {
          const int other = beside (flood, flood->queue[next], side);

          if (flood->mask[other] == SKY
              || !(fabsf (*pixel (&flood->starless, other) - flood->tones[next])
                   < (SAME_TONE + step / 2.0F) * flood->roughness))
            continue;
          flood->tones[end] = flood->tones[next];
          flood->mask[flood->queue[end++] = other] = SKY;
        }
}

static void
judge_islands (const Flood *flood)
{
  const int count = flood->width * flood->height;

  for (int seed = 0; seed < count; seed++)
    if (flood->mask[seed] <= WALL)
      {
        int votes = 0;
        int end;

        flood->mask[flood->queue[0] = seed] = DRY;
        end = spread (flood, 1, 1 << OPEN | 1 << WALL, DRY);
        for (int i = 0; i < end; i++)
          votes += fits_better (flood, 1, flood->queue[i]);
        for (int i = 0; votes >= LEAST_VOTES + LEAST_VOTE_SHARE * count && i < end; i++)
          flood->mask[flood->queue[i]] = GROUND;
      }
}

static gboolean
find_at_size (const AcuityPlane pictures[ACUITY_GROUND_PICTURES], const AcuityPoint *stars,
              int n_stars, int threads, guint8 *mask, int *count, GError **error)
{
  const gsize pixels = (gsize)pictures->width * pictures->height;
  g_auto (Flood) flood = { pictures->width, pictures->height, threads, .mask = mask };
  AcuityPlane *const planes[]
      = { &flood.starless, &flood.edges, &flood.misses[0], &flood.misses[1], &flood.spare };
  int end = 0;

  for (gsize i = 0; i < G_N_ELEMENTS (planes); i++)
    if (!(*planes[i] = acuity_plane_new (flood.width, flood.height, error)).memory)
      return FALSE;
  if (!(flood.queue = acuity_host_allocate (pixels * (sizeof (int) + sizeof (float)), error)))
    return FALSE;
  flood.tones = (float *)(flood.queue + pixels);

  gather_evidence (&flood, pictures, stars, n_stars);
  build_walls (&flood);
  for (const AcuityPoint *star = stars; star < stars + n_stars; star++)
    if (star->x >= 0 && star->y >= 0 && star->x < flood.width && star->y < flood.height
        && mask[(int)star->y * flood.width + (int)star->x] == OPEN)
      mask[flood.queue[end++] = (int)star->y * flood.width + (int)star->x] = SKY;
  if (end > 0)
    {
      lap (&flood, spread (&flood, end, 1 << OPEN, SKY));
      judge_islands (&flood);
    }
  *count = 0;
  for (gsize i = 0; i < pixels; i++)
    *count += mask[i] = mask[i] == GROUND;
  return TRUE;
}

/* ---- All sizes ---- */

/* A faint horizon shows only in smaller pictures, which have less noise but coarser outlines. */
static gboolean
find_with_halvings (const AcuityPlane pictures[ACUITY_GROUND_PICTURES], const AcuityPoint *stars,
                    int n_stars, int halvings, int threads, guint8 *mask, int *count,
                    GError **error)
{
  AcuityPlane halves[ACUITY_GROUND_PICTURES] = { { NULL } };
  g_autofree AcuityPoint *places = g_new (AcuityPoint, n_stars);
  acuity_autorelease guint8 *coarse = NULL;
  int coarse_count = 0;
  gboolean ok = find_at_size (pictures, stars, n_stars, threads, mask, count, error);

  if (!ok || halvings == 0 || MIN (pictures->width, pictures->height) < 2 * SHORTEST_SIDE)
    return ok;
  for (int i = 0; i < n_stars; i++)
    places[i] = (AcuityPoint){ stars[i].x / 2, stars[i].y / 2 };
  for (int k = 0; ok && k < ACUITY_GROUND_PICTURES; k++)
    ok = (halves[k] = acuity_plane_halve (&pictures[k], threads, error)).memory != NULL;
  ok = ok && (coarse = acuity_host_allocate ((gsize)halves->width * halves->height, error))
       && find_with_halvings (halves, places, n_stars, halvings - 1, threads, coarse, &coarse_count,
                              error);
  if (ok
      && 4 * coarse_count
             > MUCH_MORE * *count + LEAST_FAINT_SHARE * pictures->width * pictures->height)
    {
      *count = 0;
      for (int y = 0, i = 0; y < pictures->height; y++)
        for (int x = 0; x < pictures->width; x++, i++)
          *count += mask[i] |= coarse[y / 2 * halves->width + x / 2];
    }
  for (int k = 0; k < ACUITY_GROUND_PICTURES; k++)
    acuity_plane_clear (&halves[k]);
  return ok;
}

gboolean
acuity_ground_find (const AcuityPlane pictures[ACUITY_GROUND_PICTURES], const AcuityPoint *stars,
                    int n_stars, int threads, guint8 *mask, int *count, GError **error)
{
  return find_with_halvings (pictures, stars, n_stars, MOST_HALVINGS, threads, mask, count, error);
}
