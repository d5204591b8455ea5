/* The class of the live filters, registered for each description that can be one. Pixels come and
 * go in the format that the input has, which spares GIMP two conversions. */
#include "core/error.h"
#include "plugin/gegl/rendering.h"

typedef struct
{
  GeglOperationFilter parent_instance;

  /* For all but `rendering`. Nothing is computed under it, so properties never wait. */
  GMutex lock;
  gpointer settings;
  char *problem; /* As the last rendering found it. */
  char *shown;   /* The property "error", which follows it from the main loop. */
  GeglNode *source, *watched;
  GeglRectangle bounds; /* Of the whole layer. */
  const Babl *format;
  guint generation; /* Of all these, and of the facts. */
  gboolean facts_are_stale;
  AcuityMargins margins; /* Of the last plan. */
  gboolean wraps;
  GBytes *facts;         /* Of the last plan too, or NULL. */
  GCancellable *running; /* While a thread has the rendering. */

  GMutex turn; /* To have it. */
  AcuityRendering rendering;
  guint made_for;     /* The generation of its work, or of its error. */
  gboolean has_asked; /* For the margins. After a failure there, they are not in the input. */
} Live;

typedef struct
{
  GeglOperationFilterClass parent_class;
  const AcuityFilter *filter;
} LiveClass;

static GObjectClass *parent_class;

#define LOCKED_SELF(object)                                                                        \
  Live *self = (Live *)(object);                                                                   \
  G_MUTEX_AUTO_LOCK (&self->lock, locker)

static void
outdate (Live *self, gboolean facts_too)
{
  self->generation++;
  self->facts_are_stale |= facts_too;
  g_cancellable_cancel (self->running);
}

/* ---- Errors ---- */

/* Setting a property also makes GEGL forget what was rendered. */
static gboolean
show_problem (gpointer data)
{
  g_autoptr (GeglOperation) operation = g_weak_ref_get (data);
  g_autofree char *problem = NULL;

  if (operation)
    {
      LOCKED_SELF (operation);
      problem = g_strcmp0 (self->problem, self->shown) ? g_strdup (self->problem) : NULL;
    }
  if (problem)
    g_object_set (operation, "error", problem, "has-error", *problem != '\0', NULL);
  else if (operation)
    gegl_operation_invalidate (operation, NULL, FALSE);
  g_weak_ref_clear (data);
  return G_SOURCE_REMOVE;
}

/* Setting a property while GEGL renders would deadlock. NULL leaves the problem as it is. */
static void
report (Live *live, const char *problem, gboolean must_render_again)
{
  LOCKED_SELF (live);

  /* A script sees no dialog. */
  if (problem && g_set_str (&self->problem, problem) && *problem)
    g_message ("%s: %s", GEGL_OPERATION_GET_CLASS (self)->name, problem);
  if (must_render_again || g_strcmp0 (self->problem, self->shown) != 0)
    {
      GWeakRef *reference = g_new (GWeakRef, 1);

      g_weak_ref_init (reference, self);
      g_idle_add_full (G_PRIORITY_HIGH, show_problem, reference, g_free);
    }
}

/* ---- The rendering ---- */

typedef struct
{
  Live *live;
  AcuityJob job;
  AcuityWork *work;  /* NULL while the input is passed through. */
  gboolean may_pass; /* That is for good: the settings are wrong, or there is no layer. */
} Turn;

/* Nothing is measured or planned until pixels are asked for. */
static Turn
turn_begin (GeglOperation *operation)
{
  Live *self = (Live *)operation;
  AcuityTask *task = &self->rendering.task;
  Turn turn = { self, acuity_upkeep_begin (), .may_pass = TRUE };
  g_autoptr (GError) error = NULL;
  GeglRectangle bounds;
  gboolean is_due;

  turn.job.gpu_is_optional = TRUE; /* The file may come from a machine that has one. */
  g_mutex_lock (&self->turn);
  g_mutex_lock (&self->lock);
  turn.job.cancellable = self->running = g_cancellable_new ();
  bounds = self->bounds;
  is_due = self->made_for != self->generation;
  self->made_for = self->generation;
  if (is_due)
    {
      g_clear_pointer (&self->rendering.work, acuity_work_free);
      acuity_settings_free (task->filter, (gpointer)task->settings);
      task->settings = acuity_settings_copy (task->filter, self->settings);
    }
  if (self->facts_are_stale)
    acuity_task_clear (task);
  self->facts_are_stale = FALSE;
  g_mutex_unlock (&self->lock);

  if (is_due && !gegl_rectangle_is_empty (&bounds))
    {
      acuity_rendering_make (&self->rendering, self->source, &bounds, self->format, &turn.job,
                             &error);
      turn.may_pass = !error || g_error_matches (error, ACUITY_ERROR, ACUITY_ERROR_INPUT)
                      || error->domain != ACUITY_ERROR;
      report (self,
              !error                                  ? ""
              : error->code == ACUITY_ERROR_CANCELLED ? NULL
                                                      : error->message,
              FALSE);
    }
  turn.work = self->rendering.work;
  return turn;
}

static void
turn_end (Turn *turn)
{
  Live *self = turn->live;

  g_mutex_lock (&self->lock);
  if (turn->work)
    {
      self->margins = turn->work->plan.margins;
      self->wraps = turn->work->plan.padding == ACUITY_PAD_WRAP;
      g_bytes_unref (self->facts);
      self->facts = self->rendering.task.filter->measures_at
                        ? g_bytes_ref (self->rendering.task.facts)
                        : NULL;
    }
  if (!turn->may_pass)
    self->made_for = 0;
  g_clear_object (&self->running);
  g_mutex_unlock (&self->lock);
  g_mutex_unlock (&self->turn);
  acuity_job_clear (&turn->job);
  acuity_upkeep_end ();
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Turn, turn_end)

/* Facts of the picture are small, and stay. */
static void
evict (AcuityPool pool, gpointer live)
{
  LOCKED_SELF (live);

  if (self->running || !self->rendering.work)
    return;
  g_clear_pointer (&self->rendering.work, acuity_work_free);
  if (!self->rendering.task.filter->measures_at)
    acuity_task_clear (&self->rendering.task);
  self->made_for = 0;
}

/* ---- Regions ---- */

static GeglRectangle
get_required_for_output (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  g_auto (Turn) turn = turn_begin (operation);

  turn.live->has_asked = turn.work != NULL;
  return turn.work ? acuity_region_grow (rect, &turn.live->rendering.source.bounds,
                                         turn.work->plan.margins,
                                         turn.work->plan.padding == ACUITY_PAD_WRAP)
                   : *rect;
}

static GeglRectangle
get_cached_region (GeglOperation *operation, const GeglRectangle *rect)
{
  g_auto (Turn) turn = turn_begin (operation);
  GeglRectangle own = gegl_operation_get_bounding_box (operation);
  GeglRectangle cells;

  if (!turn.work || !gegl_rectangle_intersect (&cells, rect, &own))
    return *rect;
  cells = acuity_rendering_round (&turn.live->rendering, &cells, &turn.job);
  gegl_rectangle_intersect (&cells, &cells, &own);
  return cells;
}

/* A mirror's reflection reaches as far as the longer margin, on both sides. A change outside the
 * bounds means that they are changing. */
static GeglRectangle
get_invalidated_by_change (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  LOCKED_SELF (operation);
  const AcuityFilter *filter = self->rendering.task.filter;
  const AcuityMargins *own = &self->margins;
  const int across = MAX (own->left, own->right);
  const int down = MAX (own->top, own->bottom);
  GeglRectangle reached = acuity_region_grow (
      rect, &self->bounds, (AcuityMargins){ across, down, across, down }, self->wraps);
  GeglRectangle inside;

  if (filter->measures_at && gegl_rectangle_intersect (&inside, rect, &self->bounds)
      && filter->measures_at (self->facts, self->bounds.width, self->bounds.height,
                              (AcuityRect){ inside.x - self->bounds.x, inside.y - self->bounds.y,
                                            inside.width, inside.height }))
    {
      outdate (self, TRUE);
      reached = self->bounds;
    }
  gegl_rectangle_bounding_box (&reached, &reached, rect);
  return reached;
}

/* What changes just outside a selection would be lost in GIMP's crop. */
static void
hear_past_the_crop (GeglOperation *operation, const GeglRectangle *rect)
{
  GeglRectangle reached = get_invalidated_by_change (operation, "input", rect);

  gegl_operation_invalidate (operation, &reached, FALSE);
}

static void
prepare (GeglOperation *operation)
{
  GeglNode *source = acuity_upstream_find (operation);
  GeglRectangle bounds = source ? gegl_node_get_bounding_box (source) : (GeglRectangle){ 0 };
  const Babl *format = gegl_operation_get_source_format (operation, "input");
  LOCKED_SELF (operation);

  if (!format || babl_format_is_palette (format))
    format = babl_format_with_space ("RGBA float", format);
  gegl_operation_set_format (operation, "input", format);
  gegl_operation_set_format (operation, "output", format);
  if (source != gegl_operation_get_source_node (operation, "input") && source != self->watched)
    g_signal_connect_object (self->watched = source, "invalidated", G_CALLBACK (hear_past_the_crop),
                             self, G_CONNECT_SWAPPED);
  if (source == self->source && format == self->format
      && gegl_rectangle_equal (&bounds, &self->bounds))
    return;
  self->source = source;
  self->format = format;
  self->bounds = bounds;
  outdate (self, self->rendering.task.filter->measures_at != NULL);
}

/* ---- Computing ---- */

/* GIMP cannot be told of a failure: returning FALSE blackens the layer. So the input is passed on,
 * but enters no cache of ours, and those after it are emptied so that the next look tries again. */
static gboolean
process (GeglOperation *operation, GeglOperationContext *context, const char *pad,
         const GeglRectangle *rect, int level)
{
  g_auto (Turn) turn = turn_begin (operation);
  Live *self = turn.live;
  g_autoptr (GObject) input = gegl_operation_context_dup_object (context, "input");
  gboolean is_whole
      = self->has_asked && self->source == gegl_operation_get_source_node (operation, "input");
  g_autoptr (GError) error = NULL;

  if (turn.work
      && acuity_rendering_fill (&self->rendering, is_whole ? GEGL_BUFFER (input) : NULL,
                                gegl_operation_context_get_target (context, "output"),
                                self->made_for, rect, &turn.job, &error))
    {
      if (turn.job.notice)
        report (self, turn.job.notice, FALSE);
      return TRUE;
    }
  if (error)
    turn.may_pass = FALSE;
  if (!turn.may_pass)
    report (self, error && error->code != ACUITY_ERROR_CANCELLED ? error->message : NULL, TRUE);
  gegl_operation_context_set_object (context, "output", input);
  return TRUE;
}

/* ---- The type ---- */

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LOCKED_SELF (object);

  if (id == ACUITY_PROP_ERROR)
    g_set_str (&self->shown, g_value_get_string (value) ? g_value_get_string (value) : "");
  else if (id < ACUITY_PROP_ERROR)
    {
      const AcuityParam *param = &self->rendering.task.filter->params[id - ACUITY_PROP_FIRST_PARAM];

      acuity_param_set (param, self->settings, value);
      outdate (self, param->measures_again);
    }
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LOCKED_SELF (object);

  if (id == ACUITY_PROP_ERROR)
    g_value_set_string (value, self->shown);
  else if (id == ACUITY_PROP_HAS_ERROR)
    g_value_set_boolean (value, *self->shown != '\0');
  else
    acuity_param_get (&self->rendering.task.filter->params[id - ACUITY_PROP_FIRST_PARAM],
                      self->settings, value);
}

static void
init (GTypeInstance *instance, gpointer class)
{
  Live *self = (Live *)instance;

  g_mutex_init (&self->lock);
  g_mutex_init (&self->turn);
  self->rendering.task.filter = ((const LiveClass *)class)->filter;
  self->settings = acuity_settings_new (self->rendering.task.filter, NULL);
  self->problem = g_strdup ("");
  self->shown = g_strdup ("");
  self->generation = 1;
  acuity_memory_add_keeper (evict, self);
}

static void
finalize (GObject *object)
{
  Live *self = (Live *)object;
  AcuityTask *task = &self->rendering.task;

  acuity_memory_remove_keeper (self);
  g_clear_pointer (&self->rendering.work, acuity_work_free);
  acuity_settings_free (task->filter, (gpointer)task->settings);
  acuity_settings_free (task->filter, self->settings);
  acuity_task_clear (task);
  g_bytes_unref (self->facts);
  g_free (self->problem);
  g_free (self->shown);
  g_mutex_clear (&self->turn);
  g_mutex_clear (&self->lock);
  parent_class->finalize (object);
}

static void
class_init (gpointer class, gpointer data)
{
  const AcuityFilter *filter = ((LiveClass *)class)->filter = data;
  GObjectClass *object_class = class;
  GeglOperationClass *operation_class = class;
  g_autofree char *name = g_strconcat ("acuity:", filter->name, NULL);

  parent_class = g_type_class_peek_parent (class);
  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  acuity_live_install_properties (object_class, filter);

  operation_class->prepare = prepare;
  operation_class->get_required_for_output = get_required_for_output;
  operation_class->get_invalidated_by_change = get_invalidated_by_change;
  operation_class->get_cached_region = get_cached_region;
  operation_class->process = process;
  operation_class->threaded = FALSE; /* The tiler has its own threads. */

  /* No version key: GIMP drops a saved filter whose version differs. */
  gegl_operation_class_set_keys (
      operation_class, "name", name, "title", _ (filter->title), "description",
      _ (filter->live_summary), "categories", filter->live_categories, "license", "GPL3+",
      "gimp:menu-path", "<Image>/Filters/Acuity", "gimp:menu-label", _ (filter->live_label), NULL);
}

void
acuity_live_register (GTypeModule *module, const AcuityFilter *filter)
{
  g_autofree char *name = g_strconcat ("AcuityLive-", filter->name, NULL);
  const GTypeInfo info = { sizeof (LiveClass), .class_init = class_init, .class_data = filter,
                           .instance_size = sizeof (Live), .instance_init = init };

  g_type_module_register_type (module, GEGL_TYPE_OPERATION_FILTER, name, &info, 0);
}
