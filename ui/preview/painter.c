#include "ui/preview/painter.h"

/* A filter reads past each piece, so its pieces are large, and larger for wide margins. */
#define ORIGINAL_SIDE 1024
#define LEAST_SIDE 1536
#define MOST_SIDE 2560
#define SIDE_IN_MARGINS 6
/* A sketch is of no use where it would be enlarged by more doublings than these. */
#define SKETCH_LEVELS 2

static gboolean
is_sketch (const AcuityPiecework *work)
{
  return work->moment && work->moment->level > 0;
}

/* Whether all pieces wait for this one. */
static gboolean
is_global (const AcuityPiecework *work)
{
  return work->moment && work->moment->merge.is_global
         && !g_atomic_pointer_get (&work->moment->whole);
}

static void
start_next (AcuityPainter *painter)
{
  AcuityRect rect = acuity_blocks_next (painter->blocks, painter->sight, painter->side);
  AcuityPiecework *work = NULL;

  if (rect.width > 0 && !painter->error)
    {
      work = g_new (AcuityPiecework, 1);
      *work = (AcuityPiecework){ g_rc_box_acquire (painter->scene), NULL, rect, painter->threads };
      if (painter->sketch && painter->sketch->level <= painter->sight.level + SKETCH_LEVELS)
        {
          work->moment = g_rc_box_acquire (painter->sketch);
          work->rect = painter->area;
        }
      else if (painter->moment)
        work->moment = g_rc_box_acquire (painter->moment);
    }
  painter->under_way = work;
  acuity_background_request (&painter->background, work);
}

/* A sketch that fails leaves it to the first piece to say why. */
static void
receive (gpointer data, gpointer user_data)
{
  AcuityPiecework *work = data;
  AcuityPainter *painter = user_data;

  g_clear_pointer (&painter->sketch, acuity_moment_release);
  if (!work->error)
    acuity_blocks_take (painter->blocks, work->rect, (AcuityBlock **)work->blocks->pdata,
                        painter->sight);
  else if (!is_sketch (work))
    {
      painter->error = g_steal_pointer (&work->error);
      acuity_blocks_empty (painter->blocks);
    }
  if (work->moment && !is_sketch (work))
    {
      g_set_str (&painter->status, work->moment->snapshot.status);
      painter->side
          = CLAMP (SIDE_IN_MARGINS * work->moment->snapshot.margin, LEAST_SIDE, MOST_SIDE);
    }
  start_next (painter);
  painter->changed (painter->data);
}

static void
forget (AcuityPainter *painter)
{
  g_clear_pointer (&painter->moment, acuity_moment_release);
  g_clear_pointer (&painter->sketch, acuity_moment_release);
  g_clear_pointer (&painter->status, g_free);
  g_clear_error (&painter->error);
}

void
acuity_painter_set_scene (AcuityPainter *painter, AcuityScene *scene, AcuityRect area)
{
  if (!painter->scene)
    painter->background
        = (AcuityBackground){ acuity_piecework_run, receive, acuity_piecework_free, painter };
  if (!painter->scene || !acuity_scenes_are_alike (painter->scene, scene))
    {
      g_clear_pointer (&painter->blocks, acuity_blocks_free);
      painter->blocks
          = acuity_blocks_new (scene->place.width, scene->place.height, painter->most_bytes);
      painter->sight = (AcuitySight){ 0 };
      acuity_painter_restart (painter, NULL, NULL);
    }
  g_clear_pointer (&painter->scene, acuity_scene_release);
  painter->scene = g_rc_box_acquire (scene);
  painter->area = area;
}

void
acuity_painter_clear (AcuityPainter *painter)
{
  acuity_background_stop (&painter->background);
  forget (painter);
  acuity_blocks_free (painter->blocks);
  acuity_scene_release (painter->scene);
}

void
acuity_painter_restart (AcuityPainter *painter, AcuityMoment *moment, AcuityMoment *sketch)
{
  forget (painter);
  painter->moment = moment;
  painter->sketch = sketch;
  painter->side = moment ? LEAST_SIDE : ORIGINAL_SIDE;
  acuity_blocks_outdate (painter->blocks);
  start_next (painter);
}

static double
pixels_of (AcuityRect rect)
{
  return (double)rect.width * rect.height;
}

/* A piece goes on while a fair part of it is on view, or of the view in it. */
static gboolean
is_wanted (const AcuityPiecework *work, AcuityRect visible)
{
  return pixels_of (visible) > 0
         && (is_global (work)
             || 4 * pixels_of (acuity_rect_intersect (work->rect, visible))
                    >= MIN (pixels_of (work->rect), pixels_of (visible)));
}

void
acuity_painter_look (AcuityPainter *painter, AcuitySight sight)
{
  sight.rect = acuity_rect_intersect (sight.rect, painter->area);
  painter->sight = sight;
  if (!painter->under_way || !is_wanted (painter->under_way, sight.rect))
    start_next (painter);
}

gboolean
acuity_painter_is_busy (const AcuityPainter *painter)
{
  return painter->under_way != NULL;
}

double
acuity_painter_progress (const AcuityPainter *painter)
{
  const AcuityPiecework *work = painter->under_way;
  double done;

  if (!work || is_sketch (work))
    return !work;
  done = g_atomic_int_get (&work->progress) / 1000.0;
  if (work->moment && work->moment->merge.is_global)
    return is_global (work) ? done : 1;
  return 1 - acuity_blocks_missing (painter->blocks, painter->sight)
         + done * pixels_of (acuity_rect_intersect (work->rect, painter->sight.rect))
               / pixels_of (painter->sight.rect);
}
