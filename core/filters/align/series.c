#include "core/filters/align/series.h"

#include "core/error.h"
#include "core/filters/align/basis.h"
#include "core/lane.h"
#include "core/memory.h"

/* How many aligned frames, from the nearest on, a frame is tried with besides the reference. */
#define MOST_PARTNERS 12
/* A link to the reference is taken at once if this share of the points are inliers. Otherwise a
 * neighbour's must have this many times more, since errors add up along a chain. */
#define STRONG_SHARE 0.1
#define CHAIN_ADVANTAGE 3

/* A field has a node for every few pixels, and fewer where all fields would take more than this. */
#define MOST_NODES 800000
#define FIELD_BYTES ((gsize)128 << 20)
/* Besides the reference's: in a chain, a frame's partner had its turn two before. */
#define GREYS_KEPT 2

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
  AcuityLocalRule local;

  AcuityField fields[];
};

typedef struct
{
  AcuitySeries *series;
  const AcuityJob *job;
  AcuityLane *lane;
  guint8 *tried; /* For each frame and partner. */
  int studied;
  int greys[GREYS_KEPT], turns; /* The last frames to have their turn. */
} Run;

static void
reset (AcuitySeries *series)
{
  for (int i = 0; i < series->count; i++)
    {
      g_clear_pointer (&series->alignments[i].matches, g_array_unref);
      acuity_field_clear (&series->fields[i]);
      series->alignments[i]
          = (AcuityAlignment){ ACUITY_VERDICT_BLANK, acuity_matrix_shift (0, 0), -1,
                               .sharpness = NAN, .ground = acuity_matrix_shift (0, 0) };
    }
}

AcuitySeries *
acuity_series_new (const AcuityLayer *frames, int count)
{
  AcuitySeries *series = g_malloc0 (sizeof *series + count * sizeof *series->fields);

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

GBytes *
acuity_series_to_bytes (AcuitySeries *series)
{
  return g_bytes_new_with_free_func (series->fields, series->count * sizeof *series->fields,
                                     (GDestroyNotify)acuity_series_free, series);
}

AcuitySeries *
acuity_series_of_bytes (GBytes *bytes)
{
  return G_STRUCT_MEMBER_P (g_bytes_get_data (bytes, NULL),
                            -G_STRUCT_OFFSET (AcuitySeries, fields));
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
study (Run *run, int frame, gboolean needs_grey)
{
  AcuityStudy *own = &run->series->studies[frame];
  AcuityJob job = *run->job;

  job.progress = report;
  job.progress_data = run;
  if (acuity_lane_poll (run->lane) && (!own->keypoints || (needs_grey && !own->grey)))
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
  *link = acuity_basis_link (run->lane, series->model, &series->studies[frame],
                             &series->studies[partner]);
  if (link->verdict == ACUITY_VERDICT_ALIGNED)
    return link->inliers->len;
  *verdict = MAX (*verdict, link->verdict);
  return 0;
}

static AcuityPose
pose_of (const AcuitySeries *series, int frame)
{
  return (AcuityPose){ &series->studies[frame], series->alignments[frame].matrix,
                       series->fields[frame] };
}

/* Against its partner as that will be, so that fields add up along a chain. */
static void
warp_locally (Run *run, int frame, const AcuityLink *link)
{
  AcuitySeries *series = run->series;
  AcuityAlignment *alignment = &series->alignments[frame];
  const AcuityLocalTask task = {
    &series->studies[series->reference],
    { pose_of (series, alignment->partner), pose_of (series, frame) },
    link,
    alignment->matches,
    alignment->ground,
    series->local == ACUITY_LOCAL_AUTO,
    (int)MIN (FIELD_BYTES / sizeof (AcuityNudge) / series->count, MOST_NODES),
  };

  if (study (run, frame, TRUE) && study (run, alignment->partner, TRUE))
    acuity_local_find (&task, run->job, &series->fields[frame], &alignment->local,
                       &run->lane->error);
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
    series->alignments[partner].sharpness + link->sharpness,
    link->basis,
    .matches = g_array_ref (link->inliers),
  };
  alignment->ground = acuity_matrix_multiply (
      acuity_matrix_multiply (series->alignments[partner].ground,
                              acuity_matrix_shift (to->frame.x, to->frame.y)),
      acuity_matrix_multiply (link->basis == ACUITY_BY_STARS ? link->ground : link->matrix,
                              acuity_matrix_shift (-from->frame.x, -from->frame.y)));
  for (int i = 0; i < alignment->inliers; i++)
    {
      AcuityPair *pair = &g_array_index (alignment->matches, AcuityPair, i);

      pair->from = (AcuityPoint){ pair->from.x + from->frame.x, pair->from.y + from->frame.y };
      pair->to = acuity_matrix_apply (&onwards, pair->to);
    }
  if (series->local != ACUITY_LOCAL_OFF)
    warp_locally (run, frame, link);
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

  if (inliers > STRONG_SHARE * points || (inliers > 0 && direct.basis != ACUITY_BY_KEYPOINTS))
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

static void
keep_greys (Run *run, int frame)
{
  run->greys[run->turns++ % GREYS_KEPT] = frame;
  for (int i = 0; i < run->series->count; i++)
    {
      gboolean is_kept = i == run->series->reference;

      for (int k = 0; k < MIN (run->turns, GREYS_KEPT); k++)
        is_kept |= i == run->greys[k];
      if (!is_kept)
        acuity_study_drop_grey (&run->series->studies[i]);
    }
}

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
          if (!study (run, frame, FALSE))
            return;
          again |= align_frame (run, frame);
          keep_greys (run, frame);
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
  if (study (&run, series->reference, FALSE))
    {
      reference->verdict = ACUITY_VERDICT_ALIGNED;
      reference->inliers = MAX (series->studies[series->reference].keypoints->count, 1);
      reference->sharpness = 0;
      run.studied++;
      align_frames (&run);
    }
  for (int i = 0; i < series->count; i++)
    acuity_study_drop_grey (&series->studies[i]);
  return acuity_lane_check (lane, error);
}

const AcuityAlignment *
acuity_series_align (AcuitySeries *series, const AcuityBackend *backend,
                     const AcuityAlignSettings *settings, const AcuityJob *job, GError **error)
{
  if (series->reference == settings->reference && series->model == (AcuityModel)settings->model
      && series->local == (AcuityLocalRule)settings->local)
    return series->alignments;
  series->reference = settings->reference;
  series->model = settings->model;
  series->local = settings->local;
  if (align_all (series, backend, job, error))
    return series->alignments;
  series->reference = -1;
  return NULL;
}
