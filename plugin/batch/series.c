#include "plugin/batch/series.h"

#include "core/error.h"
#include "core/filters/align/series.h"
#include "core/filters/stack/stack.h"
#include "plugin/batch/inputs.h"
#include "plugin/batch/picture.h"
#include "plugin/layers.h"
#include "plugin/procedure.h"

typedef struct
{
  const char *input; /* NULL for a reference that is no input. */
  GimpLayer *layer;
  GimpMetadata *metadata;
} Frame;

typedef struct
{
  AcuityLedger *ledger;
  AcuityPicture
      all; /* Its image has the reference's size and colors; its layer is the reference. */
  GArray *frames;
} Series;

static void
frame_clear (gpointer frame)
{
  g_clear_object (&((Frame *)frame)->metadata);
}

static void
series_clear (Series *series)
{
  acuity_picture_clear (&series->all);
  g_clear_pointer (&series->frames, g_array_unref);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (Series, series_clear)

/* ---- Reading ---- */

static GimpImage *
empty_image_like (GimpImage *model)
{
  GimpImage *image = gimp_image_new_with_precision (
      gimp_image_get_width (model), gimp_image_get_height (model), gimp_image_get_base_type (model),
      gimp_image_get_precision (model));
  g_autoptr (GimpColorProfile) profile = gimp_image_get_color_profile (model);
  double x;
  double y;

  gimp_image_undo_disable (image);
  gimp_image_set_color_profile (image, profile);
  gimp_image_get_resolution (model, &x, &y);
  gimp_image_set_resolution (image, x, y);
  return image;
}

static GimpLayer *
copy_to_top (GimpLayer *layer, GimpImage *image)
{
  GimpLayer *copy = gimp_layer_new_from_drawable (GIMP_DRAWABLE (layer), image);

  gimp_image_insert_layer (image, copy, NULL, 0);
  return copy;
}

/* So that no frame loses its colors or its depth. GIMP numbers precisions in hundreds by type. */
static void
make_room (GimpImage *image, GimpImage *newcomer)
{
  if (gimp_image_get_base_type (image) == GIMP_GRAY
      && gimp_image_get_base_type (newcomer) == GIMP_RGB)
    gimp_image_convert_rgb (image);
  if (gimp_image_get_precision (newcomer) / 100 > gimp_image_get_precision (image) / 100)
    gimp_image_convert_precision (image, gimp_image_get_precision (newcomer));
}

/* The first one read is the reference. */
static gboolean
add_frame (Series *series, const char *path, GError **error)
{
  g_auto (AcuityPicture) picture = { NULL };
  g_autofree char *name = g_filename_display_name (path);
  Frame frame = { path };

  if (!acuity_picture_load (&picture, path, ACUITY_LOAD_UPRIGHT, error))
    return FALSE;
  if (!series->all.image)
    series->all = (AcuityPicture){ empty_image_like (picture.image), NULL, picture.is_exr,
                                   picture.primaries };
  make_room (series->all.image, picture.image);
  frame.layer = copy_to_top (picture.layer, series->all.image);
  frame.metadata = gimp_image_get_metadata (picture.image);
  gimp_item_set_name (GIMP_ITEM (frame.layer), name);
  if (!series->all.layer)
    series->all.layer = frame.layer;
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
          gimp_image_reorder_item (series->all.image, GIMP_ITEM (series->all.layer), NULL, 0);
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
  g_object_set (config, "image", series->all.image, "drawables", layers, NULL);
  return acuity_run_quietly (procedure, config, error);
}

/* Frames that do not fit are reported, and leave the series. */
static gboolean
align (Series *series, GimpProcedure *procedure, GimpProcedureConfig *config, GError **error)
{
  g_autoptr (GimpValueArray) results = NULL;
  const gint32 *inliers;
  gsize count = 0;

  g_object_set (config, "reference", series->all.layer, NULL);
  results = run_on_frames (series, procedure, config, error);
  g_object_set (config, "reference", NULL, NULL);
  if (!results)
    return FALSE;
  inliers = gimp_value_get_int32_array (gimp_value_array_index (results, 2), &count);
  for (guint i = count - 1; i > 0; i--)
    if (inliers[i] == 0)
      {
        acuity_ledger_fail (series->ledger, g_array_index (series->frames, Frame, i).input,
                            g_error_new_literal (ACUITY_ERROR, ACUITY_ERROR_INPUT,
                                                 _ ("It could not be aligned, and is left out.")));
        g_array_remove_index (series->frames, i);
      }
  return TRUE;
}

/* ---- Writing ---- */

static void
save (const Series *series, const Frame *frame, const char *output)
{
  g_auto (AcuityPicture) picture = series->all;
  GError *error = NULL;

  picture.image = empty_image_like (series->all.image);
  picture.layer = copy_to_top (frame->layer, picture.image);
  if (frame->metadata)
    gimp_image_set_metadata (picture.image, frame->metadata);
  if (acuity_picture_save (&picture, output, &error))
    acuity_ledger_done (series->ledger, output);
  else
    acuity_ledger_fail (series->ledger, frame->input, error);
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
      const Frame *frame = &g_array_index (series.frames, Frame, i);
      g_autofree char *output = frame->input ? acuity_ledger_claim (ledger, frame->input) : NULL;

      if (output)
        save (&series, frame, output);
    }
  return TRUE;
}

static gboolean
align_for_stack (Series *series, GError **error)
{
  const AcuityCommand *command = series->ledger->command;
  g_autoptr (GimpProcedure) procedure
      = acuity_filter_procedure_new (gimp_procedure_get_plug_in (command->procedure), "align");
  g_autoptr (GimpProcedureConfig) config = gimp_procedure_create_config (procedure);
  g_autofree char *device = NULL;

  g_object_get (command->config, "device", &device, NULL);
  g_object_set (config, "device", device, NULL);
  return align (series, procedure, config, error);
}

gboolean
acuity_batch_stack (AcuityLedger *ledger, GError **error)
{
  const AcuityCommand *command = ledger->command;
  g_autofree char *output = acuity_ledger_claim (ledger, command->output);
  g_autoptr (GimpValueArray) results = NULL;
  g_auto (Series) series = { NULL };

  if (!output)
    return TRUE;
  if (!series_init (&series, ledger, ACUITY_STACK_MAX_LAYERS, error)
      || (command->align && !align_for_stack (&series, error)))
    return FALSE;
  results = run_on_frames (&series, command->procedure, command->config, error);
  if (results)
    save (&series,
          &(Frame){ output, GIMP_VALUES_GET_LAYER (results, 1),
                    g_array_index (series.frames, Frame, 0).metadata },
          output);
  return results != NULL;
}
