#include "plugin/batch/command.h"

#include "core/backend.h"
#include "core/device.h"
#include "core/error.h"
#include "core/filters/keypoints/export.h"
#include "core/filters/stack/stack.h"
#include "plugin/batch/formats/formats.h"
#include "plugin/batch/inputs.h"
#include "plugin/batch/options.h"
#include "plugin/procedure.h"

/* The arguments that the batch sets itself, or that make no file. */
static const char *const hidden[] = {
  "run-mode",      "image",        "drawables",   "output", "overlay",      "export-file",
  "export-format", "patches-file", "patch-sheet", "apply",  "show-matches", NULL,
};

/* Stack's reference is Align's. */
static const char *const hidden_of_stack[] = {
  "run-mode", "image", "drawables", "reference", NULL,
};

/* Those of Align that Stack does not take. */
static const char *const hidden_in_stack[] = {
  "run-mode", "image", "drawables", "apply", "show-matches", "device", NULL,
};

static char *
list_filters (void)
{
  GString *text = g_string_new (_ ("Usage: acuity-batch FILTER [OPTION…] INPUT… --output=PATH\n"
                                   "       acuity-batch FILTER --help"));

  g_string_append (text, "\n\n");
  for (const AcuityFilter *const *filter = acuity_filters; *filter; filter++)
    g_string_append_printf (text, "  %-16s%s\n", (*filter)->name, _ ((*filter)->summary));
  return g_string_free (text, FALSE);
}

static void
add_own_options (AcuityCommand *command, GOptionGroup *group, gboolean *wants_help, char **bits)
{
  gboolean makes_one = command->filter->product == ACUITY_MAKES_ONE_LAYER;
  const GOptionEntry for_all[] = {
    { "help", 'h', G_OPTION_FLAG_HIDDEN, G_OPTION_ARG_NONE, wants_help },
    { "output", 'o', 0, G_OPTION_ARG_FILENAME, (gpointer)&command->output,
      makes_one ? _ ("The file for the result") : _ ("The folder for the results"), _ ("PATH") },
    { "frames", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)&command->frames,
      _ ("Which frames of a sequence to take, such as 1-250"), _ ("RANGE") },
    { "bits", 0, 0, G_OPTION_ARG_FILENAME, (gpointer)bits,
      _ ("The depth of the pictures that are written: 8, 16, or 32 for floats"), _ ("BITS") },
    { "overwrite", 0, 0, G_OPTION_ARG_NONE, &command->overwrite,
      _ ("Replace results that are there already") },
    { "skip-existing", 0, 0, G_OPTION_ARG_NONE, &command->skip_existing,
      _ ("Keep results that are there already, and go on") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, (gpointer)&command->inputs, NULL,
      _ ("INPUT…") },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry for_many_results[] = {
    { "format", 'f', 0, G_OPTION_ARG_FILENAME, (gpointer)&command->format,
      command->filter->product == ACUITY_MAKES_POINTS
          ? _ ("txt for COLMAP, csv, json, npy for patches, or a picture's extension for an "
               "overlay [txt]")
          : _ ("The results' extension, such as png; by default each input's own"),
      _ ("EXTENSION") },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry for_stacks[] = {
    { "align", 0, 0, G_OPTION_ARG_NONE, &command->align,
      _ ("Align the files first; --reference, --model, --canvas and --local imply this") },
    G_OPTION_ENTRY_NULL,
  };
  const GOptionEntry for_renders[] = {
    { "light-passes", 0, 0, G_OPTION_ARG_NONE, &command->light_passes,
      _ ("Denoise an EXR file's diffuse, glossy and other light passes too") },
    { "frames-alone", 0, 0, G_OPTION_ARG_NONE, &command->frames_alone,
      _ ("Do not steady an animation with the frames before and after") },
    G_OPTION_ENTRY_NULL,
  };

  g_option_group_add_entries (group, for_all);
  if (!makes_one)
    g_option_group_add_entries (group, for_many_results);
  if (command->filter == &acuity_stack_filter)
    g_option_group_add_entries (group, for_stacks);
  if (command->filter->product == ACUITY_MAKES_GUIDED_PIXELS)
    g_option_group_add_entries (group, for_renders);
}

static gboolean
read_bits (AcuityCommand *command, const char *given, GError **error)
{
  g_autofree char *text = g_strstrip (g_utf8_make_valid (given, -1));

  if (!g_strv_contains ((const char *const[]){ "8", "16", "32", NULL }, text))
    return acuity_refuse (error, _ ("--bits takes 8, 16 or 32, not \"%s\"."), text);
  command->bits = (int)g_ascii_strtoll (text, NULL, 10);
  return TRUE;
}

static GimpProcedure *
aligner_new (GimpPlugIn *plug_in)
{
  const AcuityFilter *const *filter = acuity_filters;

  while ((*filter)->product != ACUITY_MAKES_MOVES)
    filter++;
  return acuity_filter_procedure_new (plug_in, (*filter)->name);
}

static gboolean
read_alignment (AcuityCommand *command, GimpProcedure *aligner, const AcuityOptions *options,
                GError **error)
{
  command->align
      |= acuity_options_has (options, "reference") || acuity_options_has (options, "model")
         || acuity_options_has (options, "canvas") || acuity_options_has (options, "local");
  command->alignment = gimp_procedure_create_config (aligner);
  return acuity_options_apply (options, command->alignment, command->layer_files, error);
}

static gboolean
read_options (AcuityCommand *command, const char *const *arguments, GError **error)
{
  g_autoptr (GOptionContext) context = g_option_context_new (NULL);
  GOptionGroup *group = g_option_group_new (NULL, NULL, NULL, NULL, NULL);
  g_auto (GStrv) words = g_strdupv ((GStrv)arguments);
  g_autofree char *program = g_strconcat ("acuity-batch ", arguments[0], NULL);
  g_autofree char *usual_name = g_strdup (g_get_prgname ());
  g_autoptr (AcuityOptions) options = NULL;
  g_autoptr (GimpProcedure) aligner = NULL;
  g_autoptr (AcuityOptions) align_options = NULL;
  g_autofree char *bits = NULL;
  gboolean wants_help = FALSE;

  add_own_options (command, group, &wants_help, &bits);
  options = acuity_options_new (
      command->procedure,
      command->filter->product == ACUITY_MAKES_ONE_LAYER ? hidden_of_stack : hidden, group);
  if (command->filter == &acuity_stack_filter)
    {
      aligner = aligner_new (gimp_procedure_get_plug_in (command->procedure));
      align_options = acuity_options_new (aligner, hidden_in_stack, group);
    }
  g_option_context_set_main_group (context, group);
  g_option_context_set_help_enabled (context, FALSE); /* GLib's would end the process. */
  g_option_context_set_summary (context, gimp_procedure_get_blurb (command->procedure));
  g_option_context_set_description (
      context, _ ("An input is a file, a folder, or a sequence such as frame_####.exr."));
  if (!g_option_context_parse_strv (context, &words, error))
    return FALSE;
  if (wants_help)
    {
      g_set_prgname (program);
      command->help = g_option_context_get_help (context, TRUE, NULL);
      g_set_prgname (usual_name);
      return TRUE;
    }

  for (const AcuityParam *param = command->filter->params; param->name; param++)
    if (param->implies && acuity_options_has (options, param->name))
      g_object_set (command->config, param->for_choice,
                    acuity_params_find (command->filter->params, param->for_choice)
                        ->choices[g_bit_nth_lsf (param->for_values, -1)]
                        .nick,
                    NULL);
  return (!bits || read_bits (command, bits, error))
         && (!aligner || read_alignment (command, aligner, align_options, error))
         && acuity_options_apply (options, command->config, command->layer_files, error);
}

const char *
acuity_points_format (const char *extension)
{
  if (g_str_equal (extension, "txt"))
    return "colmap";
  return g_str_equal (extension, "csv") || g_str_equal (extension, "json") ? extension : NULL;
}

static gboolean
settle_format (AcuityCommand *command, GError **error)
{
  gboolean is_points = command->filter->product == ACUITY_MAKES_POINTS;
  g_autofree char *given = g_steal_pointer (&command->format);
  g_autofree char *sample = NULL;

  if (command->filter->product == ACUITY_MAKES_ONE_LAYER)
    command->format = acuity_extension (command->output);
  else if (given || is_points)
    command->format = g_ascii_strdown (given ? given + (given[0] == '.') : "txt", -1);
  if (!command->format || (is_points && g_str_equal (command->format, "npy")))
    return TRUE;

  if (is_points && acuity_points_format (command->format))
    {
      g_object_set (command->config, "export-format", acuity_points_format (command->format), NULL);
      return acuity_export_check (
          gimp_procedure_config_get_choice_id (command->config, "export-format"),
          gimp_procedure_config_get_choice_id (command->config, "descriptor"), error);
    }
  sample = g_strconcat ("picture.", command->format, NULL);
  if (acuity_is_picture_name (sample) && g_str_is_ascii (sample) && !strpbrk (sample, "/\\"))
    return acuity_file_format_check_bits (command->format, command->bits, error);
  g_set_str (&sample, NULL);
  sample = g_filename_display_name (given ? given : command->output);
  return acuity_refuse (error, _ ("\"%s\" names no picture format, such as png, tif, jpg or exr."),
                        sample);
}

/* On one pixel, and so in the process where the work will be done. */
static gboolean
try_gpu (GError **error)
{
  const AcuityFilter *filter = acuity_filter_find ("convolve");
  const AcuityRect pixel = { 0, 0, 1, 1 };
  GimpImage *image = gimp_image_new (1, 1, GIMP_RGB);
  GimpDrawable *layer = GIMP_DRAWABLE (acuity_layer_new (image, NULL, pixel));
  AcuitySession *session = acuity_session_new (image);
  gpointer settings = acuity_settings_new (filter, NULL);
  g_auto (AcuityJob) job = ACUITY_JOB_INIT (1);
  g_autoptr (GPtrArray) reports = NULL;

  G_STRUCT_MEMBER (int, settings, acuity_params_find (filter->params, "device")->offset)
      = ACUITY_DEVICE_CUDA;
  gimp_image_insert_layer (image, GIMP_LAYER (layer), NULL, 0);
  reports = acuity_session_run (
      session, &(AcuityOrder){ filter, settings, (GimpDrawable *[]){ layer, NULL }, 2, pixel },
      &(AcuityResult){ layer, ACUITY_INTO_RENEWED, pixel }, &job, error);
  acuity_settings_free (filter, settings);
  acuity_session_free (session);
  gimp_image_delete (image);
  return reports != NULL;
}

/* What would fail again for each file. */
static gboolean
check_settings (const AcuityCommand *command, GError **error)
{
  g_autoptr (GBytes) facts = NULL;
  gpointer settings;

  if (gimp_procedure_config_get_choice_id (command->config, "device") == ACUITY_DEVICE_CUDA
      && !try_gpu (error))
    return FALSE;
  /* Facts that no pixel bears on, such as a kernel, come from the settings alone. */
  if (command->filter->product != ACUITY_MAKES_PIXELS || !command->filter->measure
      || command->filter->measures_at || g_hash_table_size (command->layer_files) > 0)
    return TRUE;
  settings = acuity_settings_new (command->filter, G_OBJECT (command->config));
  facts = command->filter->measure (&(AcuityTask){ command->filter, settings }, NULL, error);
  acuity_settings_free (command->filter, settings);
  return facts != NULL;
}

static gboolean
check (AcuityCommand *command, GError **error)
{
  if (!command->inputs)
    return acuity_refuse (error, _ ("Name the files, folders or sequences to filter."));
  if (!command->output || !*command->output)
    return acuity_refuse (error, _ ("Say where the results go, with --output."));
  if (command->overwrite && command->skip_existing)
    return acuity_refuse (error, _ ("Give either --overwrite or --skip-existing."));
  return settle_format (command, error) && check_settings (command, error);
}

gboolean
acuity_command_parse (AcuityCommand *command, GimpPlugIn *plug_in, const char *const *arguments,
                      GError **error)
{
  g_autofree char *name = g_utf8_make_valid (arguments && arguments[0] ? arguments[0] : "", -1);
  g_autofree char *list = NULL;

  for (const AcuityFilter *const *filter = acuity_filters; arguments && *filter; filter++)
    if (g_ascii_strcasecmp (name, (*filter)->name) == 0)
      {
        command->filter = *filter;
        command->procedure = acuity_filter_procedure_new (plug_in, name);
        command->config = gimp_procedure_create_config (command->procedure);
        command->layer_files = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, g_free);
        return read_options (command, arguments, error)
               && (command->help || check (command, error));
      }

  list = list_filters ();
  if (!g_str_equal (name, "--help") && !g_str_equal (name, "-h"))
    return acuity_refuse (error, _ ("The first argument must be a filter, and not \"%s\".\n%s"),
                          name, list);
  command->help = g_steal_pointer (&list);
  return TRUE;
}

void
acuity_command_clear (AcuityCommand *command)
{
  g_clear_object (&command->config);
  g_clear_object (&command->alignment);
  g_clear_object (&command->procedure);
  g_clear_pointer (&command->layer_files, g_hash_table_unref);
  g_strfreev (command->inputs);
  g_free (command->output);
  g_free (command->frames);
  g_free (command->format);
  g_free (command->help);
}
