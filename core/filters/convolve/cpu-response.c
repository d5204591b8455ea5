/* What follows the weighted sums: window sums, edges and the response. */
#include "core/filters/convolve/cpu-stages.h"

/* ---- Window sums ---- */

/* Lines that are summed side by side, to keep several additions in flight. */
#define LINES 16

typedef struct
{
  const AcuityImage *from, *to;
  AcuityWindow window;
} WindowSum;

/* A bundle of parallel lines. */
typedef struct
{
  const float *from;
  float *to;
  gsize from_step, to_step; /* Along a line. */
  gsize from_gap, to_gap;   /* Between lines. */
  int lines, outputs;
} Bundle;

/* `ends` has room for one segment of each line. */
ACUITY_ALWAYS_INLINE void
sum_bundle (Bundle bundle, AcuityWindow window, AcuityTerm term, double (*ends)[LINES])
{
  for (int segment = -window.phase; segment < bundle.outputs; segment += window.length)
    {
      int first = MAX (segment, 0);
      int next = segment + window.length;
      double sums[LINES] = { 0 };

      for (int i = next - 1; i >= first; i--)
        for (int line = 0; line < bundle.lines; line++)
          ends[i - segment][line] = sums[line]
              += acuity_term (bundle.from[i * bundle.from_step + line * bundle.from_gap], term);

      memset (sums, 0, sizeof sums);
      for (int i = segment; i < MIN (next, bundle.outputs); i++)
        for (int line = 0; line < bundle.lines; line++)
          {
            if (i > segment)
              sums[line] += acuity_term (
                  bundle.from[(i + window.length - 1) * bundle.from_step + line * bundle.from_gap],
                  term);
            if (i >= first)
              {
                float *to = bundle.to + i * bundle.to_step + line * bundle.to_gap;

                *to = (window.add ? *to : 0.0F) + (float)(ends[i - segment][line] + sums[line]);
              }
          }
    }
}

static void
sum_lines (int start, int end, gpointer data)
{
  const WindowSum *job = data;
  const AcuityImage *from = job->from;
  const AcuityImage *to = job->to;
  g_autofree gpointer ends = g_malloc0_n (job->window.length, sizeof (double[LINES]));

  for (int plane = 0; plane < to->planes; plane++)
    for (int line = start; line < end; line += LINES)
      {
        int lines = MIN (LINES, end - line);

        if (job->window.vertical && lines == LINES && job->window.term == ACUITY_TERM_VALUE)
          sum_bundle ((Bundle){ acuity_row (from, plane, 0) + line,
                                acuity_row (to, plane, 0) + line, from->pitch, to->pitch, 1, 1,
                                LINES, to->height },
                      job->window, ACUITY_TERM_VALUE, ends);
        else if (job->window.vertical)
          sum_bundle ((Bundle){ acuity_row (from, plane, 0) + line,
                                acuity_row (to, plane, 0) + line, from->pitch, to->pitch, 1, 1,
                                lines, to->height },
                      job->window, job->window.term, ends);
        else
          sum_bundle ((Bundle){ acuity_row (from, plane, line), acuity_row (to, plane, line), 1, 1,
                                from->pitch, to->pitch, lines, to->width },
                      job->window, job->window.term, ends);
      }
}

static void
window_sum (AcuityLane *lane, const AcuityImage *from, AcuityWindow window, const AcuityImage *to)
{
  acuity_cpu_rows (lane, window.vertical ? to->width : to->height, sum_lines,
                   &(WindowSum){ from, to, window });
}

/* ---- Edges ---- */

typedef struct
{
  const AcuityEdges *edges;
  const double *table;
} Mending;

static void
mend_rows (int start, int end, gpointer data)
{
  const Mending *job = data;

  for (int y = start; y < end; y++)
    for (int x = 0; x < job->edges->sums.width; x++)
      acuity_mend_pixel (job->edges, job->table, x, y);
}

static void
mend_edges (AcuityLane *lane, const AcuityEdges *edges, const double *table)
{
  acuity_cpu_rows (lane, edges->sums.height, mend_rows, &(Mending){ edges, table });
}

/* ---- The response ---- */

ACUITY_ALWAYS_INLINE void
finish_row_as (const AcuityFinish *finish, int y, int colors, AcuityAlphaRule rule, gboolean hmax)
{
  ACUITY_INDEPENDENT
  for (int x = 0; x < finish->sums.width; x++)
    acuity_finish_pixel (finish, colors, rule, hmax, x, y);
}

ACUITY_ALWAYS_INLINE void
finish_row (const AcuityFinish *finish, int y, int colors)
{
  AcuityAlphaRule rule = finish->recipe.alpha_rule;
  gboolean hmax = finish->recipe.response == ACUITY_RESPONSE_HMAX;

  if (rule == ACUITY_ALPHA_FILTER)
    finish_row_as (finish, y, colors, ACUITY_ALPHA_FILTER, FALSE);
  else if (rule == ACUITY_ALPHA_KEEP && hmax)
    finish_row_as (finish, y, colors, ACUITY_ALPHA_KEEP, TRUE);
  else if (rule == ACUITY_ALPHA_KEEP)
    finish_row_as (finish, y, colors, ACUITY_ALPHA_KEEP, FALSE);
  else if (hmax)
    finish_row_as (finish, y, colors, ACUITY_ALPHA_NONE, TRUE);
  else
    finish_row_as (finish, y, colors, ACUITY_ALPHA_NONE, FALSE);
}

static void
finish_rows (int start, int end, gpointer data)
{
  const AcuityFinish finish = *(const AcuityFinish *)data; /* A copy, which no pixel can alias. */

  for (int y = start; y < end; y++)
    if (finish.sums.planes < 3)
      finish_row (&finish, y, 1);
    else
      finish_row (&finish, y, 3);
}

static void
finish_tile (AcuityLane *lane, const AcuityFinish *finish)
{
  acuity_cpu_rows (lane, finish->sums.height, finish_rows, (gpointer)finish);
}

void
ACUITY_FOR_ISA (acuity_convolve_fill) (AcuityConvolveStages *stages)
{
  stages->window_sum = window_sum;
  stages->mend_edges = mend_edges;
  stages->finish = finish_tile;
  acuity_add_direct_stage (stages);
  acuity_add_rgba_stage (stages);
  acuity_add_fft_stages (stages);
}
