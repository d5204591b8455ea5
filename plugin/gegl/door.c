/* The operation through which a plug-in hands buffers to this process, and gets results into them.
 * It heeds a request only while a drawable is on its first pad, which no file can bring about. */
#include "plugin/gegl/operations.h"

typedef struct
{
  GeglOperation parent_instance;
  char *request;
  GeglBuffer *shown; /* Or NULL, to pass the input through. */
} AcuityDoorOp;

typedef GeglOperationClass AcuityDoorOpClass;

GType acuity_door_op_get_type (void);
G_DEFINE_DYNAMIC_TYPE (AcuityDoorOp, acuity_door_op, GEGL_TYPE_OPERATION)

/* ---- Requests ---- */

static GeglBuffer *
buffer_on (GeglOperation *operation, int pad)
{
  GeglNode *source = gegl_operation_get_source_node (operation, acuity_door_pad (pad));
  GeglBuffer *buffer = NULL;

  if (source && g_strcmp0 (gegl_node_get_operation (source), "gegl:buffer-source") == 0)
    gegl_node_get (source, "buffer", &buffer, NULL);
  return buffer;
}

static void
heed (AcuityDoorOp *self)
{
  g_auto (GStrv) words = g_strsplit (self->request, " ", 4);
  g_autoptr (GPtrArray) buffers = g_ptr_array_new_with_free_func (g_object_unref);
  GeglBuffer *buffer;

  while (buffers->len < ACUITY_DOOR_PADS
         && (buffer = buffer_on (&self->parent_instance, (int)buffers->len)))
    g_ptr_array_add (buffers, buffer);
  g_clear_object (&self->shown);
  if (buffers->len > 0 && g_strv_length (words) == 4
      && g_ascii_strtoll (words[2], NULL, 10) == buffers->len)
    self->shown
        = acuity_guest_ask (words[3], words[0][0], (int)g_ascii_strtoll (words[1], NULL, 10),
                            (GeglBuffer **)buffers->pdata, (int)buffers->len);
}

static void
set_property (GObject *object, guint id, const GValue *value, GParamSpec *spec)
{
  AcuityDoorOp *self = (AcuityDoorOp *)object;

  if (g_set_str (&self->request, g_value_get_string (value)) && self->request
      && self->parent_instance.node)
    heed (self);
}

static void
get_property (GObject *object, guint id, GValue *value, GParamSpec *spec)
{
  g_value_set_string (value, ((AcuityDoorOp *)object)->request);
}

/* ---- Showing a result ---- */

static void
add_pad (GeglOperation *operation, const char *name, GParamFlags flags)
{
  g_autoptr (GParamSpec) spec
      = g_param_spec_ref_sink (g_param_spec_object (name, NULL, NULL, GEGL_TYPE_BUFFER, flags));

  gegl_operation_create_pad (operation, spec);
}

static void
attach (GeglOperation *operation)
{
  add_pad (operation, "output", G_PARAM_READABLE | GEGL_PARAM_PAD_OUTPUT);
  add_pad (operation, "input", G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT);
  for (int i = 0; i < ACUITY_DOOR_PADS; i++)
    add_pad (operation, acuity_door_pad (i), G_PARAM_READWRITE | GEGL_PARAM_PAD_INPUT);
}

static void
prepare (GeglOperation *operation)
{
  const Babl *format = gegl_operation_get_source_format (operation, "input");

  gegl_operation_set_format (operation, "output", format ? format : babl_format ("RGBA float"));
}

static GeglRectangle
get_bounding_box (GeglOperation *operation)
{
  const GeglRectangle *input = gegl_operation_source_get_bounding_box (operation, "input");

  return input ? *input : (GeglRectangle){ 0 };
}

static GeglRectangle
same_rect (GeglOperation *operation, const char *pad, const GeglRectangle *rect)
{
  return *rect;
}

/* GIMP moves the layer so that the selection's corner is the origin. */
static gboolean
process (GeglOperation *operation, GeglOperationContext *context, const char *pad,
         const GeglRectangle *rect, int level)
{
  GeglBuffer *shown = ((AcuityDoorOp *)operation)->shown;
  GeglNode *layer = acuity_upstream_find (operation);
  GeglRectangle bounds = layer ? gegl_node_get_bounding_box (layer) : (GeglRectangle){ 0 };
  GObject *output = shown ? g_object_new (GEGL_TYPE_BUFFER, "source", shown, "shift-x", -bounds.x,
                                          "shift-y", -bounds.y, NULL)
                          : gegl_operation_context_dup_object (context, "input");

  /* No later operation may work in place on it. */
  gegl_object_set_has_forked (output);
  gegl_operation_context_take_object (context, "output", output);
  return TRUE;
}

/* ---- The type ---- */

static void
acuity_door_op_init (AcuityDoorOp *self)
{
}

static void
finalize (GObject *object)
{
  AcuityDoorOp *self = (AcuityDoorOp *)object;

  g_clear_object (&self->shown);
  g_free (self->request);
  G_OBJECT_CLASS (acuity_door_op_parent_class)->finalize (object);
}

static void
acuity_door_op_class_init (AcuityDoorOpClass *class)
{
  GObjectClass *object_class = G_OBJECT_CLASS (class);

  object_class->set_property = set_property;
  object_class->get_property = get_property;
  object_class->finalize = finalize;
  g_object_class_install_property (
      object_class, 1,
      g_param_spec_string ("request", "Request", "Request", NULL, G_PARAM_READWRITE));

  class->attach = attach;
  class->prepare = prepare;
  class->get_bounding_box = get_bounding_box;
  class->get_required_for_output = same_rect;
  class->get_invalidated_by_change = same_rect;
  class->process = process;
  gegl_operation_class_set_keys (class, "name", ACUITY_DOOR, "title", "Acuity", "description",
                                 "Lets Acuity's procedures work in this process", "categories",
                                 "misc", "license", "GPL3+", NULL);
}

static void
acuity_door_op_class_finalize (AcuityDoorOpClass *class)
{
}

void
acuity_door_register (GTypeModule *module)
{
  acuity_door_op_register_type (module);
}
