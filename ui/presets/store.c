#include "ui/presets/store.h"

#include "core/draft.h"
#include "core/error.h"

#define SUFFIX ".preset"
#define MOST_STEM 40

static GFile *
folder_of (GimpProcedure *procedure)
{
  return gimp_directory_file ("plug-in-settings", "acuity-presets",
                              gimp_procedure_get_name (procedure), NULL);
}

static void
preset_free (AcuityPreset *preset)
{
  g_free (preset->name);
  g_object_unref (preset->file);
  g_object_unref (preset->config);
  g_free (preset);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityPreset, preset_free)

/* ---- Settings ---- */

static gboolean
is_held (const GParamSpec *spec)
{
  return spec->flags & GIMP_CONFIG_PARAM_SERIALIZE && !(spec->flags & GIMP_PARAM_DONT_SERIALIZE)
         && !g_str_equal (spec->name, "device") && !g_str_equal (spec->name, "output");
}

/* No text is the same as an empty one. */
static gboolean
are_equal (GParamSpec *spec, const GValue *one, const GValue *other)
{
  if (G_VALUE_HOLDS_STRING (one))
    return g_str_equal (g_value_get_string (one) ? g_value_get_string (one) : "",
                        g_value_get_string (other) ? g_value_get_string (other) : "");
  if (G_VALUE_HOLDS (one, G_TYPE_FILE) && g_value_get_object (one) && g_value_get_object (other))
    return g_file_equal (g_value_get_object (one), g_value_get_object (other));
  return g_param_values_cmp (spec, one, other) == 0;
}

/* Returns whether any setting differed. */
static gboolean
compare (const AcuityPreset *preset, GObject *config, gboolean copies)
{
  guint count;
  g_autofree GParamSpec **specs
      = g_object_class_list_properties (G_OBJECT_GET_CLASS (config), &count);
  gboolean differs = FALSE;

  for (guint i = 0; i < count; i++)
    if (is_held (specs[i]))
      {
        g_auto (GValue) saved = G_VALUE_INIT;
        g_auto (GValue) present = G_VALUE_INIT;

        g_object_get_property (G_OBJECT (preset->config), specs[i]->name, &saved);
        g_object_get_property (config, specs[i]->name, &present);
        if (are_equal (specs[i], &saved, &present))
          continue;
        differs = TRUE;
        if (copies)
          g_object_set_property (config, specs[i]->name, &saved);
      }
  return differs;
}

gboolean
acuity_preset_matches (const AcuityPreset *preset, GimpProcedureConfig *config)
{
  return !compare (preset, G_OBJECT (config), FALSE);
}

void
acuity_preset_apply (const AcuityPreset *preset, GimpProcedureConfig *config)
{
  g_object_freeze_notify (G_OBJECT (config));
  compare (preset, G_OBJECT (config), TRUE);
  g_object_thaw_notify (G_OBJECT (config));
}

/* ---- Reading: (name "NAME") (settings (KEY VALUE) ...) ---- */

static gboolean
parse_opening (GimpScanner *scanner, const char *word)
{
  return gimp_scanner_parse_token (scanner, G_TOKEN_LEFT_PAREN)
         && gimp_scanner_parse_identifier (scanner, word);
}

typedef struct
{
  GimpScanner *scanner;
  guint bad_line; /* The first, or 0. */
} Parser;

static void
note_fault (Parser *parser)
{
  if (parser->bad_line == 0)
    parser->bad_line = MAX (g_scanner_cur_line (parser->scanner), 1);
}

static void
note_refusal (const char *domain, GLogLevelFlags level, const char *message, gpointer parser)
{
  note_fault (parser);
}

/* GIMP passes over a value that is out of range, and only GObject's log tells of it. */
static gboolean
parse_settings (Parser *parser, GimpProcedureConfig *config)
{
  const guint handler = g_log_set_handler (
      "GLib-GObject", G_LOG_LEVEL_WARNING | G_LOG_LEVEL_CRITICAL, note_refusal, parser);
  const gboolean ok = gimp_config_deserialize (GIMP_CONFIG (config), parser->scanner, 1, NULL);

  g_log_remove_handler ("GLib-GObject", handler);
  return ok;
}

/* Returns the line of the first fault, or 0. */
static guint
parse (AcuityPreset *preset, const char *text, gsize length)
{
  GimpScanner *scanner = gimp_scanner_new_string (text, (int)MIN (length, G_MAXINT), NULL);
  Parser parser = { scanner };

  if (!parse_opening (scanner, "name") || !gimp_scanner_parse_string (scanner, &preset->name)
      || !preset->name || !gimp_scanner_parse_token (scanner, G_TOKEN_RIGHT_PAREN)
      || !parse_opening (scanner, "settings") || !parse_settings (&parser, preset->config)
      || !gimp_scanner_parse_token (scanner, G_TOKEN_RIGHT_PAREN)
      || !gimp_scanner_parse_token (scanner, G_TOKEN_EOF))
    note_fault (&parser);
  gimp_scanner_unref (scanner);
  return parser.bad_line;
}

static AcuityPreset *
read_preset (GimpProcedure *procedure, GFile *file, GError **error)
{
  g_autoptr (AcuityPreset) preset = g_new (AcuityPreset, 1);
  g_autofree char *path = g_file_get_parse_name (file);
  g_autofree char *text = NULL;
  gsize length;
  guint bad_line;

  *preset = (AcuityPreset){ NULL, g_object_ref (file), gimp_procedure_create_config (procedure) };
  if (!g_file_load_contents (file, NULL, &text, &length, NULL, error))
    return NULL;
  bad_line = parse (preset, text, length);
  if (bad_line == 0)
    return g_steal_pointer (&preset);
  acuity_refuse (error, _ ("The preset file \"%s\" is damaged in line %u. Mend it or delete it."),
                 path, bad_line);
  return NULL;
}

static int
by_name (gconstpointer one, gconstpointer other)
{
  g_autofree char *first = g_utf8_casefold ((*(const AcuityPreset *const *)one)->name, -1);
  g_autofree char *second = g_utf8_casefold ((*(const AcuityPreset *const *)other)->name, -1);

  return g_utf8_collate (first, second);
}

/* Takes the error, if there is one. */
static void
add_problem (GString *problems, GError **error)
{
  if (*error)
    g_string_append_printf (problems, "%s%s", problems->len ? "\n" : "", (*error)->message);
  g_clear_error (error);
}

GPtrArray *
acuity_presets_load (GimpProcedure *procedure, GString *problems)
{
  GPtrArray *presets = g_ptr_array_new_with_free_func ((GDestroyNotify)preset_free);
  g_autoptr (GFile) folder = folder_of (procedure);
  GError *error = NULL;
  g_autoptr (GFileEnumerator) files = g_file_enumerate_children (
      folder, G_FILE_ATTRIBUTE_STANDARD_NAME, G_FILE_QUERY_INFO_NONE, NULL, &error);
  GFile *file;

  if (g_error_matches (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
    g_clear_error (&error);
  while (files && g_file_enumerator_iterate (files, NULL, &file, NULL, &error) && file)
    if (g_str_has_suffix (g_file_peek_path (file), SUFFIX))
      {
        AcuityPreset *preset = read_preset (procedure, file, &error);

        if (preset)
          g_ptr_array_add (presets, preset);
        add_problem (problems, &error);
      }
  add_problem (problems, &error);
  g_ptr_array_sort (presets, by_name);
  return presets;
}

/* ---- Writing ---- */

/* One that does not exist yet. It recalls the name, in letters that every file system takes. */
static GFile *
new_file (GFile *folder, const char *name)
{
  g_autofree char *stem = g_str_to_ascii (name, "C");

  g_strcanon (stem, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS, '_');
  for (int number = 1;; number++)
    {
      g_autofree char *base = g_strdup_printf ("%.*s-%d" SUFFIX, MOST_STEM, stem, number);
      g_autoptr (GFile) file = g_file_get_child (folder, base);

      if (!g_file_query_exists (file, NULL))
        return g_steal_pointer (&file);
    }
}

static GString *
serialize (GimpProcedureConfig *config, const char *name)
{
  GString *text = g_string_new (NULL);
  GimpConfigWriter *writer = gimp_config_writer_new_from_string (text);
  guint count;
  g_autofree GParamSpec **specs
      = g_object_class_list_properties (G_OBJECT_GET_CLASS (config), &count);

  gimp_config_writer_open (writer, "name");
  gimp_config_writer_string (writer, name);
  gimp_config_writer_close (writer);
  gimp_config_writer_open (writer, "settings");
  for (guint i = 0; i < count; i++)
    if (is_held (specs[i]))
      gimp_config_serialize_property (GIMP_CONFIG (config), specs[i], writer);
  gimp_config_writer_close (writer);
  gimp_config_writer_finish (writer, NULL, NULL);
  return text;
}

gboolean
acuity_preset_save (GimpProcedureConfig *config, const char *name, const AcuityPreset *old,
                    GError **error)
{
  g_autoptr (GFile) folder = folder_of (gimp_procedure_config_get_procedure (config));
  g_autoptr (GFile) file = old ? g_object_ref (old->file) : new_file (folder, name);
  g_autoptr (GString) text = serialize (config, name);
  g_auto (AcuityDraft) draft = { NULL };

  return (g_file_query_exists (folder, NULL)
          || g_file_make_directory_with_parents (folder, NULL, error))
         && acuity_draft_open (&draft, file, error)
         && acuity_draft_write (&draft, text->str, text->len, error)
         && acuity_draft_close (&draft, error) && acuity_draft_publish (&draft, error);
}
