#include "core/filters/align/series.h"

#include "core/error.h"
#include "core/lane.h"

/* How many aligned frames, from the nearest on, a frame is tried with besides the reference. */
#define MOST_PARTNERS 12
/* A link to the reference is taken at once if this share of the points are inliers. Otherwise a
 * neighbour's must have this many times more, since errors add up along a chain. */
#define STRONG_SHARE 0.1
#define CHAIN_ADVANTAGE 3

/* For a frame, and for each of its pixels. */
#define CPU_FRAME_SECONDS 0.5
#define CPU_PIXEL_SECONDS 4e-9
#define GPU_FRAME_SECONDS 0.01

struct AcuitySeries
{
  int count;
  AcuityStudy *studies;
  AcuityAlignment *alignments;

  int reference; /* Of the alignments; -1 while there are none. */
  AcuityModel model;
};

typedef struct
{
  AcuitySeries *series;
  const AcuityJob *job;
  AcuityLane *lane;
  guint8 *tried; /* For each frame and partner. */
  int studied;
} Run;

static void
reset (AcuitySeries *series)
{
  for (int i = 0; i < series->count; i++)
    {
      g_clear_pointer (&series->alignments[i].matches, g_array_unref);
      series->alignments[i]
          = (AcuityAlignment){ ACUITY_VERDICT_BLANK, acuity_matrix_shift (0, 0), -1 };
    }
}

AcuitySeries *
acuity_series_new (const AcuityLayer *frames, int count)
{
  AcuitySeries *series = g_new (AcuitySeries, 1);

  *series
      = (AcuitySeries){ count, g_new (AcuityStudy, count), g_new0 (AcuityAlignment, count), -1 };
  for (int i = 0; i < count; i++)
    acuity_study_init (&series->studies[i], &frames[i]);
  return series;
}

void
acuity_series_free (AcuitySeries *series)
{
  reset (series);
  for (int i = 0; i < series->count; i++)
    acuity_study_clear (&series->studies[i]);
  g_free (series->studies);
  g_free (series->alignments);
  g_free (series);
}

/* ---- One frame ---- */

static void
report (double unused, gpointer data)
{
  const Run *run = data;

  acuity_job_report (run->job, (double)run->studied / run->series->count);
}

/* Just before its first use, so that the refinement finds its pixels in the surface's cache. */
static gboolean
study (Run *run, int frame)
{
  AcuityStudy *own = &run->series->studies[frame];
  AcuityJob job = *run->job;

  job.progress = report;
  job.progress_data = run;
  if (acuity_lane_poll (run->lane) && !own->keypoints)
    acuity_study_make (own, run->lane->backend, &job, &run->lane->error);
  return acuity_lane_ok (run->lane);
}

/* The frames by their distance from `origin`, for a `turn` from 0 up to twice their number: some
 * lie outside the series. */
static int
nth_nearest (int origin, int turn)
{
  return turn % 2 ? origin + turn / 2 + 1 : origin - turn / 2 - 1;
}

static gboolean
is_aligned (const AcuitySeries *series, int frame)
{
  return frame >= 0 && frame < series->count
         && series->alignments[frame].verdict == ACUITY_VERDICT_ALIGNED;
}

/* Returns the link's inliers; 0 if it fails or was tried before. */
static int
try_link (Run *run, int frame, int partner, AcuityLink *link)
{
  AcuitySeries *series = run->series;
  AcuityVerdict *verdict = &series->alignments[frame].verdict;
  guint8 *tried = &run->tried[frame * series->count + partner];

  if (*tried || !acuity_lane_poll (run->lane))
    return 0;
  *tried = TRUE;
  report (0, run);
  *link = acuity_link_find (run->lane, series->model, &series->studies[frame],
                            &series->studies[partner]);
  if (link->verdict == ACUITY_VERDICT_ALIGNED)
    return link->inliers->len;
  *verdict = MAX (*verdict, link->verdict);
  return 0;
}

/* Refines the link, and follows it on to the reference. */
static gboolean
accept (Run *run, int frame, int partner, AcuityLink *link)
{
  AcuitySeries *series = run->series;
  const AcuityStudy *from = &series->studies[frame];
  const AcuityStudy *to = &series->studies[partner];
  AcuityAlignment *alignment = &series->alignments[frame];
  AcuityMatrix onwards = acuity_matrix_multiply (series->alignments[partner].matrix,
                                                 acuity_matrix_shift (to->frame.x, to->frame.y));
  AcuityMatrix matrix;

  acuity_link_refine (link, series->model, from, to, run->job->threads);
  matrix = acuity_matrix_multiply (onwards, link->matrix);
  if (link->verdict != ACUITY_VERDICT_ALIGNED || !acuity_matrix_is_plausible (&matrix, from->rect))
    {
      alignment->verdict = MAX (alignment->verdict, ACUITY_VERDICT_DEGENERATE);
      return FALSE;
    }

  matrix = acuity_matrix_multiply (matrix, acuity_matrix_shift (-from->frame.x, -from->frame.y));
  *alignment = (AcuityAlignment){
    ACUITY_VERDICT_ALIGNED,
    acuity_matrix_divide (matrix, fabs (matrix.m[2][2])),
    partner,
    link->inliers->len,
    acuity_link_residual (link),
    link->is_refined,
    g_array_ref (link->inliers),
  };
  for (int i = 0; i < alignment->inliers; i++)
    {
      AcuityPair *pair = &g_array_index (alignment->matches, AcuityPair, i);

      pair->from = (AcuityPoint){ pair->from.x + from->frame.x, pair->from.y + from->frame.y };
      pair->to = acuity_matrix_apply (&onwards, pair->to);
    }
  return TRUE;
}

static gboolean
align_frame (Run *run, int frame)
{
  AcuitySeries *series = run->series;
  int reference = series->reference;
  g_auto (AcuityLink) direct = { 0 };
  int inliers = try_link (run, frame, reference, &direct);
  int points
      = MIN (series->studies[frame].keypoints->count, series->studies[reference].keypoints->count);
  int partners = 0;

  if (inliers > STRONG_SHARE * points)
    {
      if (accept (run, frame, reference, &direct))
        return TRUE;
      inliers = 0;
    }
  /* Against a link to the reference, only the nearest neighbours stand a chance. */
  for (int turn = 0; turn < 2 * series->count && partners < (inliers ? 2 : MOST_PARTNERS); turn++)
    {
      g_auto (AcuityLink) link = { 0 };
      int partner = nth_nearest (frame, turn);

      if (!is_aligned (series, partner))
        continue;
      partners++;
      if (try_link (run, frame, partner, &link) > CHAIN_ADVANTAGE * inliers
          && accept (run, frame, partner, &link))
        return TRUE;
    }
  return inliers > 0 && accept (run, frame, reference, &direct);
}

/* ---- All frames ---- */

/* Outwards from the reference, and again while that gives the frames that are left new partners. */
static void
align_frames (Run *run)
{
  AcuitySeries *series = run->series;

  for (gboolean again = TRUE; again;)
    {
      again = FALSE;
      for (int turn = 0; turn < 2 * series->count; turn++)
        {
          int frame = nth_nearest (series->reference, turn);

          if (frame < 0 || frame >= series->count || is_aligned (series, frame))
            continue;
          if (!study (run, frame))
            return;
          again |= align_frame (run, frame);
          run->studied = MIN (run->studied + 1, series->count);
        }
    }
}

AcuityCost
acuity_series_cost (const AcuitySeries *series)
{
  AcuityCost cost = { 0 };

  for (const AcuityStudy *own = series->studies; own < series->studies + series->count; own++)
    {
      double pixels = own->keypoints ? 0 : (double)own->rect.width * own->rect.height;

      cost.core_seconds += CPU_FRAME_SECONDS + CPU_PIXEL_SECONDS * pixels;
      cost.card_seconds += GPU_FRAME_SECONDS;
      cost.bus_bytes += pixels * acuity_format_transfer_bytes (own->format);
    }
  return cost;
}

static gboolean
align_all (AcuitySeries *series, const AcuityBackend *backend, const AcuityJob *job, GError **error)
{
  AcuityAlignment *reference = &series->alignments[series->reference];
  g_autoptr (AcuityLane) lane = acuity_lane_acquire (backend);
  g_autofree guint8 *tried = g_malloc0_n (series->count, series->count);
  Run run = { series, job, lane, tried };

  lane->threads = job->threads;
  lane->cancellable = job->cancellable;
  reset (series);
  if (study (&run, series->reference))
    {
      reference->verdict = ACUITY_VERDICT_ALIGNED;
      reference->inliers = series->studies[series->reference].keypoints->count;
      run.studied++;
      align_frames (&run);
    }
  return acuity_lane_check (lane, error);
}

const AcuityAlignment *
acuity_series_align (AcuitySeries *series, const AcuityBackend *backend,
                     const AcuityAlignSettings *settings, const AcuityJob *job, GError **error)
{
  if (series->reference == settings->reference && series->model == (AcuityModel)settings->model)
    return series->alignments;
  series->reference = settings->reference;
  series->model = settings->model;
  if (align_all (series, backend, job, error))
    return series->alignments;
  series->reference = -1;
  return NULL;
}
