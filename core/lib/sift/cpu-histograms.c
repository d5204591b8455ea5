/* Orientations and descriptors. Whole vectors of gradients are turned into votes, and these are
 * then counted one by one. A row's last vector reads past it, and its surplus is dropped. */
#include "core/lib/sift/cpu-stages.h"

/* Votes are counted once there are this many. */
#define BATCH 256
/* Rows are fetched this early. */
#define AHEAD 6

typedef struct
{
  const AcuitySiftPyramid *pyramid;
  AcuitySiftList from, room;
  int count;
  AcuityDescriptor kind;
  guint8 *descriptors;
} Work;

typedef struct
{
  int count;
  int bin[BATCH + ACUITY_LANES];
  float weight[BATCH + ACUITY_LANES];
  float row[BATCH + ACUITY_LANES], column[BATCH + ACUITY_LANES], direction[BATCH + ACUITY_LANES];
} Votes;

/* ---- Orientation ---- */

/* Neighbours vote alike, and would wait for each other in a single histogram. */
#define COPIES 4

static void
count_directions (Votes *votes, float copies[COPIES][ACUITY_SIFT_DIRECTIONS])
{
  for (int i = 0; i < votes->count; i++)
    copies[(guint)i % COPIES][votes->bin[i]] += votes->weight[i];
  votes->count = 0;
}

static void
gather_directions (const AcuityImage *levels, const AcuitySiftSpot *spot, float *bins)
{
  AcuityRect window = acuity_sift_window (levels, spot, acuity_sift_orientation_radius (spot));
  float falloff = acuity_sift_orientation_falloff (spot);
  float copies[COPIES][ACUITY_SIFT_DIRECTIONS] = { 0 };
  ptrdiff_t pitch = (ptrdiff_t)levels->pitch;
  Votes votes;

  votes.count = 0;
  for (int y = window.y; y < window.y + window.height; y++)
    for (int x = window.x; x < window.x + window.width; x += ACUITY_LANES)
      {
        const float *at = acuity_row (levels, spot->level, spot->y + y) + spot->x + x;
        gsize first = votes.count;

        __builtin_prefetch (at + AHEAD * pitch);
        ACUITY_INDEPENDENT
        for (int i = 0; i < ACUITY_LANES; i++)
          {
            AcuitySiftGradient gradient = acuity_sift_gradient (at + i, pitch);
            float across = (float)(x + i);

            votes.bin[first + i] = acuity_sift_direction_bin (gradient.turns);
            votes.weight[first + i]
                = gradient.length * acuity_sift_decay ((across * across + y * y) * falloff);
          }
        votes.count += MIN (ACUITY_LANES, window.x + window.width - x);
        if (votes.count >= BATCH)
          count_directions (&votes, copies);
      }
  count_directions (&votes, copies);
  for (int i = 0; i < ACUITY_SIFT_DIRECTIONS; i++)
    bins[i] = (copies[0][i] + copies[1][i]) + (copies[2][i] + copies[3][i]);
}

static void
orient_range (int start, int end, gpointer data)
{
  Work *work = data;

  for (int i = start; i < end; i++)
    {
      AcuitySiftSpot spot = work->from.spots[i];
      float bins[ACUITY_SIFT_DIRECTIONS];
      float smooth[ACUITY_SIFT_DIRECTIONS];

      gather_directions (&work->pyramid->octaves[spot.octave].levels, &spot, bins);
      ACUITY_UNROLL
      for (int bin = 0; bin < ACUITY_SIFT_DIRECTIONS; bin++)
        smooth[bin] = acuity_sift_smooth (bins, bin);
      for (int bin = 0; bin < ACUITY_SIFT_DIRECTIONS; bin++)
        if (acuity_sift_peak (smooth, bin, &spot.turns))
          acuity_sift_append (work->room, &work->count, &spot);
    }
}

static int
orient (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList from,
        AcuitySiftList room)
{
  Work work = { pyramid, from, room };

  acuity_cpu_rows (lane, from.count, orient_range, &work);
  return work.count;
}

/* ---- Descriptors ---- */

/* A vote's shares for the eight bins around it, which one addition counts. Bit 2 of the index is
 * the next row, bit 1 the next column, and bit 0 the next direction. */
typedef float Corners __attribute__ ((vector_size (32)));

#define MAX_CORNERS (ACUITY_SIFT_ROWS (TRUE) * ACUITY_SIFT_COLUMNS (TRUE) * ACUITY_SIFT_BINS (TRUE))

static void
count_corners (Votes *votes, Corners *corners)
{
  const Corners rows = { 1, 1, 1, 1, 0, 0, 0, 0 };
  const Corners columns = { 1, 1, 0, 0, 1, 1, 0, 0 };
  const Corners directions = { 1, 0, 1, 0, 1, 0, 1, 0 };

  int quarter = votes->count / 4 | 1;

  /* Neighbours would wait for the same bin, so four far-apart runs take turns. Each factor is
   * negative for the next bin; fold_corners() makes up for that. */
  for (int first = 0; first < quarter; first++)
    for (int i = first; i < votes->count; i += quarter)
      corners[votes->bin[i]] += ((rows - votes->row[i]) * (columns - votes->column[i]))
                                * ((directions - votes->direction[i]) * votes->weight[i]);
  votes->count = 0;
}

ACUITY_ALWAYS_INLINE void
fold_corners (const Corners *corners, gboolean is_gloh, float *values)
{
  const int bins = ACUITY_SIFT_BINS (is_gloh);

  for (int row = 0; row < ACUITY_SIFT_ROWS (is_gloh); row++)
    for (int column = 0; column < ACUITY_SIFT_COLUMNS (is_gloh); column++, corners += bins)
      for (int corner = 0; corner < 4; corner++)
        {
          int start = acuity_sift_cell_start (row + corner / 2, column + corner % 2, is_gloh);

          for (int bin = 0; start >= 0 && bin < bins; bin++)
            values[start + bin] += fabsf (corners[bin][2 * corner])
                                   + fabsf (corners[(bin + bins - 1) % bins][2 * corner + 1]);
        }
}

/* Narrows [*first, *last] to where |slope x + offset| may be under `limit`. */
static inline void
narrow (float slope, float offset, float limit, float *first, float *last)
{
  float centre = -offset / slope;
  float reach = limit / fabsf (slope);

  /* With no slope these are NaN or infinite, and change nothing that matters. */
  *first = centre - reach > *first ? centre - reach : *first;
  *last = centre + reach < *last ? centre + reach : *last;
}

ACUITY_ALWAYS_INLINE void
vote_vector (const AcuitySiftFrame *frame, const float *at, ptrdiff_t pitch, int x, int y,
             gboolean is_gloh, Votes *restrict votes)
{
  gsize first = votes->count;

  ACUITY_INDEPENDENT
  for (int i = 0; i < ACUITY_LANES; i++)
    {
      AcuitySiftVote vote;
      int counts = acuity_sift_place (frame, (float)(x + i), (float)y, is_gloh, &vote);
      int row = (int)vote.row;
      int column = (int)vote.column;
      int direction;

      acuity_sift_add_gradient (frame, acuity_sift_gradient (at + i, pitch), is_gloh, &vote);
      direction = (int)vote.direction;
      votes->row[first + i] = vote.row - row;
      votes->column[first + i] = vote.column - column;
      votes->direction[first + i] = vote.direction - direction;
      votes->weight[first + i] = counts ? vote.weight : 0.0F;
      votes->bin[first + i]
          = ((row * ACUITY_SIFT_COLUMNS (is_gloh) + (column & 7)) * ACUITY_SIFT_BINS (is_gloh)
             + (direction & (ACUITY_SIFT_BINS (is_gloh) - 1)))
            & -counts;
    }
}

ACUITY_ALWAYS_INLINE void
gather_values (const AcuityImage *levels, const AcuitySiftSpot *spot, gboolean is_gloh,
               float *values)
{
  const AcuitySiftFrame frame = acuity_sift_frame (spot, is_gloh);
  AcuityRect window = acuity_sift_window (levels, spot, frame.radius);
  float limit = is_gloh ? 3.0F : 2.5F;
  Corners corners[MAX_CORNERS];
  Votes votes;

  votes.count = 0;
  memset (corners, 0,
          sizeof (Corners) * ACUITY_SIFT_ROWS (is_gloh) * ACUITY_SIFT_COLUMNS (is_gloh)
              * ACUITY_SIFT_BINS (is_gloh));
  for (int y = window.y; y < window.y + window.height; y++)
    {
      const float *row = acuity_row (levels, spot->level, spot->y + y) + spot->x;
      float down = y - frame.dy;
      float first = (float)window.x;
      float last = (float)(window.x + window.width - 1);

      narrow (frame.cosine, down * frame.sine - frame.dx * frame.cosine, limit, &first, &last);
      narrow (-frame.sine, down * frame.cosine + frame.dx * frame.sine, limit, &first, &last);
      if (first > last)
        continue;
      for (int x = (int)ceilf (first), end = (int)floorf (last) + 1; x < end; x += ACUITY_LANES)
        {
          __builtin_prefetch (row + x + AHEAD * levels->pitch);
          vote_vector (&frame, row + x, (ptrdiff_t)levels->pitch, x, y, is_gloh, &votes);
          votes.count += MIN (ACUITY_LANES, end - x);
          if (votes.count >= BATCH)
            count_corners (&votes, corners);
        }
    }
  count_corners (&votes, corners);
  fold_corners (corners, is_gloh, values);
}

static float
sum_of (const float *values, int count)
{
  float parts[8] = { 0 };

  for (int i = 0; i < count; i += 8)
    for (int j = 0; j < 8; j++)
      parts[j] += values[i + j];
  return ((parts[0] + parts[1]) + (parts[2] + parts[3]))
         + ((parts[4] + parts[5]) + (parts[6] + parts[7]));
}

static void
normalize (const float *values, AcuityDescriptor kind, guint8 *restrict to)
{
  int size = acuity_descriptor_size (kind);
  float energies[ACUITY_GLOH_VALUES];
  float total;

  for (int i = 0; i < size; i++)
    energies[i] = values[i] * values[i];
  total = sum_of (energies, size);
  for (int i = 0; i < size; i++)
    energies[i] = acuity_sift_energy (acuity_sift_clip (values[i], total), kind);
  total = sum_of (energies, size);
  for (int i = 0; i < size; i++)
    to[i] = acuity_sift_quantize (energies[i], total);
}

static void
describe_range (int start, int end, gpointer data)
{
  const Work *work = data;

  for (int i = start; i < end; i++)
    {
      const AcuitySiftSpot *spot = &work->from.spots[i];
      const AcuityImage *levels = &work->pyramid->octaves[spot->octave].levels;
      float values[ACUITY_GLOH_VALUES] = { 0 };

      if (work->kind == ACUITY_DESCRIPTOR_GLOH)
        gather_values (levels, spot, TRUE, values);
      else
        gather_values (levels, spot, FALSE, values);
      normalize (values, work->kind,
                 work->descriptors + (gsize)i * acuity_descriptor_size (work->kind));
    }
}

static void
describe (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList list,
          AcuityDescriptor kind, guint8 *descriptors)
{
  acuity_cpu_rows (lane, list.count, describe_range,
                   &(Work){ pyramid, list, .kind = kind, .descriptors = descriptors });
}

void
acuity_add_sift_histogram_stages (AcuitySiftStages *stages)
{
  stages->orient = orient;
  stages->describe = describe;
}
