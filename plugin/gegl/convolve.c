/* The live filter acuity:convolve.
 *
 * GIMP asks for chunks whose size follows the clock and not the kernel. Each is rounded up to whole
 * tiles of the plan, which GEGL caches: margins are paid for once, and the result does not depend
 * on the chunks. Pixels come and go in the format that the input has, which spares GIMP two
 * conversions. Whatever goes wrong, the input is passed through, since a failed process() blackens
 * the layer. */
#include "core/filters/convolve/convolve.h"
#include "core/device.h"
#include "core/error.h"
#include "cuda/cuda.h"
#include "plugin/buffer.h"
#include "plugin/gegl/operations.h"

#define MAX_LAYER_SIZE (1 << 20) /* Twice what GIMP allows. */
#define IDLE_SECONDS 10          /* After which GIMP gets the scratch memory back. */

/* Parameters are numbered by their place in the table. GIMP's dialog goes by these numbers, and an
 * error that appears under the editor does not move it. */
enum
{
  FIRST_PARAM = 1,
  PROP_ERROR = 1000,
  PROP_HAS_ERROR,
};

typedef struct
{
  GeglOperationFilter parent_instance;

  GRecMutex lock;
  AcuityConvolveSettings settings;
  char *problem; /* As the last preparation or run found it. */
  char *shown;   /* The property "error", which follows it from the main loop. */

  /* What the convolution was made for. It is NULL while the input is passed through. */
  gboolean current;
  const Babl *format;
  GeglRectangle bounds;
  AcuityConvolution *convolution;
  guint generation;
} AcuityConvolveOp;

typedef GeglOperationFilterClass AcuityConvolveOpClass;

GType acuity_convolve_op_get_type (void);
G_DEFINE_DYNAMIC_TYPE (AcuityConvolveOp, acuity_convolve_op, GEGL_TYPE_OPERATION_FILTER)

#define LOCKED_SELF(object)                                                                        \
  AcuityConvolveOp *self = (AcuityConvolveOp *)(object);                                           \
  G_REC_MUTEX_AUTO_LOCK (&self->lock, locker)

/* ---- Errors ---- */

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
  g_weak_ref_clear (data);
  return G_SOURCE_REMOVE;
}

/* Setting a property while GEGL prepares the graph would deadlock. */
static void
report (AcuityConvolveOp *self, const char *problem)
{
  /* A script sees no dialog. */
  if (g_set_str (&self->problem, problem) && *problem)
    g_message ("acuity:convolve: %s", problem);
  if (g_strcmp0 (problem, self->shown) != 0)
    {
      GWeakRef *reference = g_new (GWeakRef, 1);

      g_weak_ref_init (reference, self);
      g_idle_add_full (G_PRIORITY_DEFAULT_IDLE, show_problem, reference, g_free);
    }
}

/* ---- Preparing ---- */

static AcuityConvolution *
convolution_new (const AcuityConvolveOp *self, GError **error)
{
  AcuityConvolveTarget target
      = { self->format, self->bounds.width, self->bounds.height, .gpu = acuity_cuda_backend (),
          .threads = acuity_thread_count () };
  g_autoptr (AcuityKernel) kernel = NULL;

  if (MAX (target.width, target.height) > MAX_LAYER_SIZE)
    acuity_refuse (error, _ ("The input has no bounds. Crop it first."));
  else if (target.width > 0 && target.height > 0)
    kernel = acuity_convolve_settings_kernel (&self->settings, error);
  return kernel ? acuity_convolution_new (kernel, &self->settings, &target, error) : NULL;
}

static void
prepare (GeglOperation *operation)
{
  LOCKED_SELF (operation);
  const Babl *format = gegl_operation_get_source_format (operation, "input");
  const GeglRectangle *input = gegl_operation_source_get_bounding_box (operation, "input");
  GeglRectangle bounds = input ? *input : (GeglRectangle){ 0 };
  g_autoptr (GError) error = NULL;

  if (!format || babl_format_is_palette (format))
    format = babl_format_with_space ("RGBA float", format);
  gegl_operation_set_format (operation, "input", format);
  gegl_operation_set_format (operation, "output", format);
  if (self->current && format == self->format && gegl_rectangle_equal (&bounds, &self->bounds))
    return;

  self->current = TRUE;
  self->format = format;
  self->bounds = bounds;
  self->generation++;
  g_clear_pointer (&self->convolution, acuity_convolution_free);
  self->convolution = convolution_new (self, &error);
  report (self, error ? error->message : "");
}

/* ---- Regions ---- */

/* One direction of a region grown by margins. What wraps around takes all of the layer. */
static void
grow (int *start, int *length, int before, int after, int first, int size, gboolean wraps)
{
  int low = *start - before;
  int high = *start + *length + after;
  gboolean all = wraps && (low < first || high > first + size);

  *start = all ? first : MAX (low, first);
  *length = all ? size : MIN (high, first + size) - *start;
}

static GeglRectangle
reach (GeglOperation *operation, const GeglRectangle *rect, gboolean backward)
{
  LOCKED_SELF (operation);
  const AcuityPlan *plan
      = self->convolution ? acuity_convolution_get_plan (self->convolution) : NULL;
  const GeglRectangle *bounds = &self->bounds;
  GeglRectangle grown;
  AcuityMargins margins;

  if (!plan || !gegl_rectangle_intersect (&grown, rect, bounds))
    return *rect;
  margins = plan->margins;
  if (backward)
    margins = (AcuityMargins){ margins.right, margins.bottom, margins.left, margins.top };
  grow (&grown.x, &grown.width, margins.left, margins.right, bounds->x, bounds->width,
        plan->padding == ACUITY_PAD_WRAP);
  grow (&grown.y, &grown.height, margins.top, margins.bottom, bounds->y, bounds->height,
        plan->padding == ACUITY_PAD_WRAP);
  return grown;
}

static GeglRectangle
get_required_for_output (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  return reach (operation, rect, FALSE);
}

/* A mirror's reflection reaches as far as the longer margin, on both sides. A change outside the
 * bounds means that they are changing. */
static GeglRectangle
get_invalidated_by_change (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  GeglRectangle forward = reach (operation, rect, FALSE);
  GeglRectangle backward = reach (operation, rect, TRUE);
  GeglRectangle both;

  gegl_rectangle_bounding_box (&both, &forward, &backward);
  gegl_rectangle_bounding_box (&both, &both, rect);
  return both;
}

static GeglRectangle
get_cached_region (GeglOperation *operation, const GeglRectangle *rect)
{
  LOCKED_SELF (operation);
  const AcuityPlan *plan
      = self->convolution ? acuity_convolution_get_plan (self->convolution) : NULL;
  GeglRectangle cells;

  if (!plan || !gegl_rectangle_intersect (&cells, rect, &self->bounds))
    return *rect;
  gegl_rectangle_align (
      &cells, &cells,
      GEGL_RECTANGLE (self->bounds.x, self->bounds.y, plan->tile_width, plan->tile_height),
      GEGL_RECTANGLE_ALIGNMENT_SUPERSET);
  gegl_rectangle_intersect (&cells, &cells, &self->bounds);
  return cells;
}

/* ---- Computing ---- */

static int last_use; /* In seconds; 0 while no timer runs. */

static int
seconds_now (void)
{
  return (int)(g_get_monotonic_time () / G_USEC_PER_SEC) + 1;
}

static gboolean
trim_when_idle (gpointer unused)
{
  int last = g_atomic_int_get (&last_use);

  if (seconds_now () - last < IDLE_SECONDS
      || !g_atomic_int_compare_and_exchange (&last_use, last, 0))
    return G_SOURCE_CONTINUE;
  acuity_lanes_trim ();
  return G_SOURCE_REMOVE;
}

static gboolean
fill_cells (AcuityConvolveOp *self, GeglBuffer *input, GeglBuffer *output,
            const GeglRectangle *rect, GError **error)
{
  const AcuityPlan *plan = acuity_convolution_get_plan (self->convolution);
  g_autoptr (GArray) cells = acuity_op_claim_cells (output, self->generation, &self->bounds, rect,
                                                    plan->tile_width, plan->tile_height);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (acuity_thread_count ());
  AcuityBufferSurface source;
  AcuityBufferSurface sink;
  gboolean ok;

  acuity_buffer_surface_init (&source, input, &self->bounds, self->format, TRUE);
  acuity_buffer_surface_init (&sink, output, &self->bounds, self->format, TRUE);
  job.gpu_is_optional = TRUE; /* The file may come from a machine that has one. */
  ok = acuity_convolution_run (self->convolution, &source.surface, &sink.surface,
                               (gconstpointer)cells->data, (int)cells->len, &job, error);
  if (job.notice)
    report (self, job.notice);
  if (g_atomic_int_exchange (&last_use, seconds_now ()) == 0)
    g_timeout_add_seconds (IDLE_SECONDS, trim_when_idle, NULL);
  return ok;
}

static gboolean
process (GeglOperation *operation, GeglBuffer *input, GeglBuffer *output, const GeglRectangle *rect,
         int level)
{
  LOCKED_SELF (operation);
  g_autoptr (GError) error = NULL;

  if (self->convolution && fill_cells (self, input, output, rect, &error))
    return TRUE;
  if (error)
    report (self, error->message);
  gegl_buffer_copy (input, rect, GEGL_ABYSS_NONE, output, rect);
  return TRUE;
}

/* ---- The type ---- */

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  LOCKED_SELF (object);

  if (id == PROP_ERROR)
    g_set_str (&self->shown, g_value_get_string (value) ? g_value_get_string (value) : "");
  else if (id < PROP_ERROR)
    acuity_param_set (&acuity_convolve_params[id - FIRST_PARAM], &self->settings, value);
  self->current &= id >= PROP_ERROR;
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  LOCKED_SELF (object);

  if (id == PROP_ERROR)
    g_value_set_string (value, self->shown);
  else if (id == PROP_HAS_ERROR)
    g_value_set_boolean (value, *self->shown != '\0');
  else
    acuity_param_get (&acuity_convolve_params[id - FIRST_PARAM], &self->settings, value);
}

static void
acuity_convolve_op_init (AcuityConvolveOp *self)
{
  g_rec_mutex_init (&self->lock);
  acuity_params_init (acuity_convolve_params, &self->settings);
  self->shown = g_strdup ("");
}

static void
finalize (GObject *object)
{
  AcuityConvolveOp *self = (AcuityConvolveOp *)object;

  g_clear_pointer (&self->convolution, acuity_convolution_free);
  acuity_convolve_settings_clear (&self->settings);
  g_free (self->problem);
  g_free (self->shown);
  g_rec_mutex_clear (&self->lock);
  G_OBJECT_CLASS (acuity_convolve_op_parent_class)->finalize (object);
}

/* GIMP's dialog shows a property only while its rule holds: "shape {box, disc}". */
static void
show_for_shapes (GParamSpec *spec, guint shapes)
{
  const AcuityChoice *choices = acuity_params_find (acuity_convolve_params, "shape")->choices;
  g_autoptr (GString) rule = g_string_new (NULL);

  for (int shape = 0; shape < ACUITY_N_SHAPES; shape++)
    if (shapes & 1U << shape)
      g_string_append_printf (rule, "%s%s", rule->len ? ", " : "shape {", choices[shape].nick);
  if (shapes)
    gegl_param_spec_set_property_key (spec, "visible", g_string_append_c (rule, '}')->str);
}

static void
install_properties (GObjectClass *class)
{
  GParamSpec *spec;

  for (const AcuityParam *param = acuity_convolve_params; param->name; param++)
    if (acuity_param_is_live (param))
      {
        spec = acuity_op_param_spec (param, "AcuityConvolve");
        show_for_shapes (spec, acuity_convolve_shapes_using (param->name));
        g_object_class_install_property (class, FIRST_PARAM + (param - acuity_convolve_params),
                                         spec);
      }
  spec = g_param_spec_string ("error", _ ("Error"), _ ("What is wrong with the settings"), "",
                              G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT);
  gegl_param_spec_set_property_key (spec, "error", "true");
  gegl_param_spec_set_property_key (spec, "visible", "has-error");
  g_object_class_install_property (class, PROP_ERROR, spec);

  /* Without a rule, GIMP 3.0 opens its dialog with an empty error box; rules cannot read text. */
  spec = g_param_spec_boolean ("has-error", _ ("Has an error"), _ ("Whether the error is shown"),
                               FALSE, G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT);
  gegl_param_spec_set_property_key (spec, "visible", "0");
  g_object_class_install_property (class, PROP_HAS_ERROR, spec);
}

static void
acuity_convolve_op_class_init (AcuityConvolveOpClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);
  GeglOperationClass *operation_class = GEGL_OPERATION_CLASS (class);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  install_properties (object_class);

  operation_class->prepare = prepare;
  operation_class->get_required_for_output = get_required_for_output;
  operation_class->get_invalidated_by_change = get_invalidated_by_change;
  operation_class->get_cached_region = get_cached_region;
  operation_class->threaded = FALSE; /* The tiler has its own threads. */
  class->process = process;

  /* No version key: GIMP drops a saved filter whose version differs. */
  gegl_operation_class_set_keys (
      operation_class, "name", "acuity:convolve", "title", _ ("Convolve"), "description",
      _ ("Convolve with any kernel, on the canvas and editable later"), "categories",
      "blur:generic", "license", "GPL3+", "gimp:menu-path", "<Image>/Filters/Acuity",
      "gimp:menu-label", _ ("Convolve (_Live)..."), NULL);
}

static void
acuity_convolve_op_class_finalize (AcuityConvolveOpClass *class)
{
}

void
acuity_convolve_op_register (GTypeModule *module)
{
  acuity_convolve_op_register_type (module);
}
