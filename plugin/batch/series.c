#include "plugin/batch/series.h"

#include "core/error.h"
#include "core/filters/align/series.h"
#include "core/filters/stack/stack.h"
#include "core/filters/stitch/stitch.h"
#include "core/median.h"
#include "plugin/batch/call.h"
#include "plugin/batch/canvas.h"
#include "plugin/batch/inputs.h"
#include "plugin/batch/save.h"
#include "plugin/procedure.h"

typedef struct
{
  const char *input; /* NULL for a reference that is no input. */
  GimpLayer *layer;
  AcuityPicture own; /* All that its file had but the pixels. */
} Frame;

typedef struct
{
  AcuityLedger *ledger;
  GimpImage *image; /* With the reference's size and colors. */
  GimpLayer *reference;
  GArray *frames;
} Series;

static void
frame_clear (gpointer frame)
{
  acuity_picture_clear (&((Frame *)frame)->own);
}

static void
series_clear (Series *series)
{
  g_clear_pointer (&series->image, gimp_image_delete);
  g_clear_pointer (&series->frames, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Series, series_clear)

/* ---- Reading ---- */

static gboolean
have_same_colors (GimpImage *a, GimpImage *b)
{
  g_autoptr (GimpColorProfile) of_a = gimp_image_get_effective_color_profile (a);
  g_autoptr (GimpColorProfile) of_b = gimp_image_get_effective_color_profile (b);

  return gimp_color_profile_is_equal (of_a, of_b);
}

/* So that no frame loses its colors or its depth. Floats hold the colors of any other profile,
 * which matters where each frame goes back to its own. GIMP numbers precisions in hundreds by type.
 */
static void
make_room (const Series *series, GimpImage *newcomer)
{
  const int curve = (int)gimp_image_get_precision (series->image) % 100;
  const int old = (int)gimp_image_get_precision (series->image) / 100 * 100;
  const int new = (int)gimp_image_get_precision (newcomer) / 100 * 100;
  const gboolean goes_back = series->ledger->command->filter->product == ACUITY_MAKES_MOVES;
  int type = MAX (old, new);

  if ((type == GIMP_PRECISION_HALF_LINEAR && old != new)
      || (goes_back && !have_same_colors (series->image, newcomer)))
    type = MAX (type, GIMP_PRECISION_FLOAT_LINEAR);
  if (type != old)
    gimp_image_convert_precision (series->image, type + curve);
  if (gimp_image_get_base_type (series->image) == GIMP_GRAY
      && gimp_image_get_base_type (newcomer) == GIMP_RGB)
    gimp_image_convert_rgb (series->image);
}

/* The first one read is the reference. */
static gboolean
add_frame (Series *series, const char *path, GError **error)
{
  g_autofree char *name = g_filename_display_name (path);
  Frame frame = { path };

  if (!acuity_picture_load (&frame.own, path, ACUITY_LOAD_UPRIGHT, series->ledger->command->bits,
                            error))
    {
      frame_clear (&frame);
      return FALSE;
    }
  if (!series->image)
    series->image = acuity_image_new_like (frame.own.image);
  make_room (series, frame.own.image);
  frame.layer = acuity_copy_to_top (frame.own.layer, series->image);
  acuity_keep_only (frame.own.image, NULL);
  gimp_item_set_name (GIMP_ITEM (frame.layer), name);
  if (!series->reference)
    series->reference = frame.layer;
  g_array_append_val (series->frames, frame);
  return TRUE;
}

/* The layers keep the inputs' order, by which far frames are chained through their neighbors. */
static gboolean
series_init (Series *series, AcuityLedger *ledger, guint most, GError **error)
{
  const char *reference = g_hash_table_lookup (ledger->command->layer_files, "reference");
  g_autofree char *identity = reference ? acuity_file_identity (reference) : NULL;

  *series = (Series){ ledger, .frames = g_array_new (FALSE, FALSE, sizeof (Frame)) };
  g_array_set_clear_func (series->frames, frame_clear);
  if (ledger->inputs->len > most)
    return acuity_refuse (error, _ ("This filter takes up to %u files at once."), most);
  if (reference && !add_frame (series, reference, error))
    {
      g_prefix_error (error, "--reference: ");
      return FALSE;
    }
  if (reference)
    g_array_index (series->frames, Frame, 0).input = NULL;

  for (guint i = 0; i < ledger->inputs->len; i++)
    {
      const char *input = ledger->inputs->pdata[i];
      g_autofree char *own = acuity_file_identity (input);
      GError *failure = NULL;

      if (identity && g_strcmp0 (own, identity) == 0)
        {
          g_array_index (series->frames, Frame, 0).input = input;
          gimp_image_reorder_item (series->image, GIMP_ITEM (series->reference), NULL, 0);
          g_clear_pointer (&identity, g_free);
        }
      else if (!add_frame (series, input, &failure))
        acuity_ledger_fail (ledger, input, failure);
    }
  return series->frames->len >= 2
         || acuity_refuse (error, _ ("This filter needs two or more files that can be read."));
}

/* ---- Computing ---- */

static GimpValueArray *
run_on_frames (const Series *series, GimpProcedure *procedure, GimpProcedureConfig *config,
               GError **error)
{
  g_autofree GimpLayer **layers = g_new0 (GimpLayer *, series->frames->len + 1);

  for (guint i = 0; i < series->frames->len; i++)
    layers[i] = g_array_index (series->frames, Frame, i).layer;
  g_object_set (config, "image", series->image, "drawables", layers, NULL);
  return acuity_run_quietly (procedure, config, error);
}

/* The frames whose number is 0 are reported, and leave the series. */
static void
leave_out (const Series *series, const GValue *numbers, const char *reason)
{
  gsize count = 0;
  const gint32 *values = gimp_value_get_int32_array (numbers, &count);

  for (guint i = count; i-- > 0;)
    if (values[i] == 0)
      {
        acuity_ledger_fail (series->ledger, g_array_index (series->frames, Frame, i).input,
                            g_error_new_literal (ACUITY_ERROR, ACUITY_ERROR_INPUT, reason));
        g_array_remove_index (series->frames, i);
      }
}

static gboolean
align (Series *series, GimpProcedure *procedure, GimpProcedureConfig *config, GError **error)
{
  g_autoptr (GimpValueArray) results = NULL;

  g_object_set (config, "reference", series->reference, NULL);
  results = run_on_frames (series, procedure, config, error);
  g_object_set (config, "reference", NULL, NULL);
  if (results)
    leave_out (series, gimp_value_array_index (results, 2),
               _ ("It could not be aligned, and is left out."));
  return results != NULL;
}

/* ---- Writing ---- */

/* Gives the frame's own picture the layer, and writes it. */
static void
save (const Series *series, Frame *frame, GimpLayer *layer, const char *output)
{
  AcuityPicture *own = &frame->own;
  GError *error = NULL;

  gimp_image_resize (own->image, gimp_image_get_width (series->image),
                     gimp_image_get_height (series->image), 0, 0);
  own->layer = acuity_copy_to_top (layer, own->image);
  if (acuity_picture_check (own, output, &error) && acuity_picture_save (own, output, &error))
    acuity_ledger_done (series->ledger, output);
  else
    acuity_ledger_fail (series->ledger, frame->input, error);
  acuity_picture_clear (own);
}

gboolean
acuity_batch_align (AcuityLedger *ledger, GError **error)
{
  g_auto (Series) series = { NULL };

  if (!series_init (&series, ledger, ACUITY_ALIGN_MAX_FRAMES, error)
      || !align (&series, ledger->command->procedure, ledger->command->config, error))
    return FALSE;
  for (guint i = 0; i < series.frames->len; i++)
    {
      Frame *frame = &g_array_index (series.frames, Frame, i);
      g_autofree char *output = frame->input ? acuity_ledger_claim (ledger, frame->input) : NULL;

      if (output)
        save (&series, frame, frame->layer, output);
    }
  return TRUE;
}

/* A bracket's middle exposure shares most with the others, and shows best what moved. */
static void
refer_to_middle (Series *series)
{
  const guint count = series->frames->len;
  g_autofree double *tones = g_new (double, 2 * (gsize)count);
  guint index = 0;
  double unused;
  double middle;
  Frame frame;

  for (guint i = 0; i < count; i++)
    {
      gimp_drawable_histogram (GIMP_DRAWABLE (g_array_index (series->frames, Frame, i).layer),
                               GIMP_HISTOGRAM_VALUE, 0, 1, &tones[i], &unused, &unused, &unused,
                               &unused, &unused);
      tones[count + i] = -tones[i];
    }
  middle = -acuity_median (tones + count, (int)count);
  while (index + 1 < count && tones[index] != middle)
    index++;
  frame = g_array_index (series->frames, Frame, index);
  g_array_index (series->frames, Frame, index) = g_array_index (series->frames, Frame, 0);
  g_array_index (series->frames, Frame, 0) = frame;
  series->reference = frame.layer;
  gimp_image_resize (series->image, gimp_drawable_get_width (GIMP_DRAWABLE (frame.layer)),
                     gimp_drawable_get_height (GIMP_DRAWABLE (frame.layer)), 0, 0);
}

static gboolean
align_for_stack (Series *series, GError **error)
{
  const AcuityCommand *command = series->ledger->command;
  g_autoptr (GimpProcedure) procedure
      = acuity_filter_procedure_new (gimp_procedure_get_plug_in (command->procedure), "align");
  g_autoptr (GimpProcedureConfig) config = gimp_procedure_create_config (procedure);

  if (!g_hash_table_contains (command->layer_files, "reference")
      && acuity_stack_mode_is_bracket (
          gimp_procedure_config_get_choice_id (command->config, "mode")))
    refer_to_middle (series);
  g_object_bind_property (command->config, "device", config, "device", G_BINDING_SYNC_CREATE);
  g_object_bind_property (command->alignment, "model", config, "model", G_BINDING_SYNC_CREATE);
  g_object_bind_property (command->alignment, "canvas", config, "canvas", G_BINDING_SYNC_CREATE);
  g_object_bind_property (command->alignment, "local", config, "local", G_BINDING_SYNC_CREATE);
  if (!align (series, procedure, config, error))
    return FALSE;
  if (!g_array_index (series->frames, Frame, 0).input)
    g_array_remove_index (series->frames, 0);
  else
    g_object_set (command->config, "reference", series->reference, NULL);
  return TRUE;
}

/* With the first frame's metadata and settings, and with the stack's own depth. */
static void
save_stack (const Series *series, GimpLayer *layer, const char *output)
{
  Frame *first = &g_array_index (series->frames, Frame, 0);
  GimpImage *image = first->own.image;

  if (gimp_image_get_precision (image) != gimp_image_get_precision (series->image))
    gimp_image_convert_precision (image, gimp_image_get_precision (series->image));
  if (gimp_image_get_base_type (image) == GIMP_GRAY
      && gimp_image_get_base_type (series->image) == GIMP_RGB)
    gimp_image_convert_rgb (image);
  first->input = output;
  first->own.had_alpha |= gimp_item_is_group (GIMP_ITEM (layer));
  first->own.bits = series->ledger->command->bits;
  save (series, first, layer, output);
}

static gboolean
check_layers (const AcuityCommand *command, GError **error)
{
  return acuity_file_format_is (acuity_file_format_find (command->format), "xcf")
         || acuity_refuse (error, _ ("Layers with masks need an xcf file."));
}

/* Refuses a file that would lose what the result is made for. */
static gboolean
check_file (const AcuityCommand *command, GError **error)
{
  const AcuityFileFormat *format = acuity_file_format_find (command->format);
  const gboolean has_floats
      = (format->depths & 32) != 0
        && (command->bits == 0 || command->bits == 32 || acuity_file_format_is (format, "exr"));
  AcuityStackSettings settings;

  acuity_params_read (acuity_stack_params, G_OBJECT (command->config), &settings);
  if (settings.mode == ACUITY_STACK_HDR && !has_floats)
    return acuity_refuse (error,
                          _ ("A radiance map needs floats. Write it as exr, or as tif with 32 "
                             "bits; or choose the mode exposure for a finished picture."));
  return acuity_stack_result (&settings) != ACUITY_STACK_LAYERS || check_layers (command, error);
}

static gboolean
stack (AcuityLedger *ledger, GError **error)
{
  const AcuityCommand *command = ledger->command;
  g_autofree char *output = NULL;
  g_autoptr (GimpValueArray) results = NULL;
  g_auto (Series) series = { NULL };

  if (!check_file (command, error))
    return FALSE;
  output = acuity_ledger_claim (ledger, command->output);
  if (!output)
    return TRUE;
  /* Converting every frame takes long, and such a file would gain nothing. */
  if (command->bits == 8 || acuity_file_format_find (command->format)->depths == 8)
    g_object_set (command->config, "raise-precision", FALSE, NULL);
  if (!series_init (&series, ledger, ACUITY_STACK_MAX_LAYERS, error)
      || (command->align && !align_for_stack (&series, error)))
    return FALSE;
  results = run_on_frames (&series, command->procedure, command->config, error);
  g_object_set (command->config, "reference", NULL, NULL);
  if (results)
    save_stack (&series, GIMP_VALUES_GET_LAYER (results, 1), output);
  return results != NULL;
}

static gboolean
stitch (AcuityLedger *ledger, GError **error)
{
  const AcuityCommand *command = ledger->command;
  g_autofree char *output = NULL;
  g_autoptr (GimpValueArray) results = NULL;
  g_autoptr (GObject) metadata = NULL;
  g_auto (Series) series = { NULL };
  AcuityStitchSettings settings;

  acuity_params_read (acuity_stitch_params, G_OBJECT (command->config), &settings);
  if (settings.result == ACUITY_STITCH_LAYERS && !check_layers (command, error))
    return FALSE;
  output = acuity_ledger_claim (ledger, command->output);
  if (!output)
    return TRUE;
  if (!series_init (&series, ledger, ACUITY_STITCH_MAX_FRAMES, error))
    return FALSE;
  /* For the focal length. */
  metadata = (GObject *)gimp_image_get_metadata (g_array_index (series.frames, Frame, 0).own.image);
  if (metadata)
    gimp_image_set_metadata (series.image, GIMP_METADATA (metadata));
  results = run_on_frames (&series, command->procedure, command->config, error);
  if (!results)
    return FALSE;
  leave_out (&series, gimp_value_array_index (results, 2), _ ("It is not in the panorama."));
  save_stack (&series, GIMP_VALUES_GET_LAYER (results, 1), output);
  return TRUE;
}

gboolean
acuity_batch_merge (AcuityLedger *ledger, GError **error)
{
  return ledger->command->filter == &acuity_stitch_filter ? stitch (ledger, error)
                                                          : stack (ledger, error);
}
