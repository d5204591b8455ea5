#include "plugin/batch/options.h"

#include "core/error.h"

#include <math.h>

#define NOT_GIVEN (-1)

typedef struct
{
  GParamSpec *spec;
  char *text;    /* As it was typed, or NULL. */
  gboolean flag; /* Or NOT_GIVEN. */
  char *help, *negation;
} Option;

struct AcuityOptions
{
  int count;
  Option all[];
};

/* The default comes first. */
static char *
list_choices (GParamSpec *spec)
{
  const char *initial = gimp_param_spec_choice_get_default (spec);
  GString *list = g_string_new (initial);

  for (GList *nick = gimp_choice_list_nicks (gimp_param_spec_choice_get_choice (spec)); nick;
       nick = nick->next)
    if (!g_str_equal (nick->data, initial))
      g_string_append_printf (list, ", %s", (const char *)nick->data);
  return g_string_free (list, FALSE);
}

/* ---- Declaring ---- */

/* The default is in brackets, and is the first of any choices. */
static char *
describe (GParamSpec *spec)
{
  const GValue *initial = g_param_spec_get_default_value (spec);
  char number[G_ASCII_DTOSTR_BUF_SIZE];
  g_autofree char *value = NULL;

  if (GIMP_IS_PARAM_SPEC_CHOICE (spec))
    value = list_choices (spec);
  else if (G_IS_PARAM_SPEC_INT (spec))
    value = g_strdup_printf ("%d", g_value_get_int (initial));
  else if (G_IS_PARAM_SPEC_DOUBLE (spec))
    value = g_strdup (g_ascii_formatd (number, sizeof number, "%g", g_value_get_double (initial)));
  else if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    value = g_strconcat (g_value_get_boolean (initial) ? "--" : "--no-", spec->name, NULL);
  return value ? g_strdup_printf ("%s [%s]", g_param_spec_get_blurb (spec), value)
               : g_strdup (g_param_spec_get_blurb (spec));
}

static void
declare (Option *option, GParamSpec *spec, GOptionGroup *group)
{
  GOptionEntry entries[3] = { G_OPTION_ENTRY_NULL };

  *option
      = (Option){ spec, NULL, NOT_GIVEN, describe (spec), g_strconcat ("no-", spec->name, NULL) };
  /* A file's name is the one kind of value that GLib leaves as it was typed. */
  entries[0] = (GOptionEntry){ spec->name, .arg = G_OPTION_ARG_FILENAME,
                               .arg_data = (gpointer)&option->text, option->help,
                               G_IS_PARAM_SPEC_OBJECT (spec) ? _ ("FILE") : _ ("VALUE") };
  if (G_IS_PARAM_SPEC_BOOLEAN (spec))
    {
      entries[0] = (GOptionEntry){ spec->name, .arg_data = &option->flag, option->help };
      entries[1] = (GOptionEntry){ option->negation, .arg_data = &option->flag,
                                   .flags = G_OPTION_FLAG_REVERSE | G_OPTION_FLAG_HIDDEN };
    }
  g_option_group_add_entries (group, entries);
}

AcuityOptions *
acuity_options_new (GimpProcedure *procedure, const char *const *hidden, GOptionGroup *group)
{
  int count = 0;
  GParamSpec **specs = gimp_procedure_get_arguments (procedure, &count);
  AcuityOptions *options = g_malloc0 (sizeof (AcuityOptions) + count * sizeof (Option));

  for (int i = 0; i < count; i++)
    if (!g_strv_contains (hidden, specs[i]->name))
      declare (&options->all[options->count++], specs[i], group);
  return options;
}

void
acuity_options_free (AcuityOptions *options)
{
  for (int i = 0; i < options->count; i++)
    {
      g_free (options->all[i].text);
      g_free (options->all[i].help);
      g_free (options->all[i].negation);
    }
  g_free (options);
}

/* ---- Applying ---- */

static gboolean
set_choice (GParamSpec *spec, const char *text, GObject *config, GError **error)
{
  g_autofree char *nick = g_ascii_strdown (text, -1);
  g_autofree char *list = list_choices (spec);

  if (!gimp_choice_is_valid (gimp_param_spec_choice_get_choice (spec), nick))
    return acuity_refuse (error, _ ("\"%s\" is not one of: %s."), text, list);
  g_object_set (config, spec->name, nick, NULL);
  return TRUE;
}

static gboolean
set_number (GParamSpec *spec, const char *text, GObject *config, GError **error)
{
  gboolean is_whole = G_IS_PARAM_SPEC_INT (spec);
  double least = is_whole ? G_PARAM_SPEC_INT (spec)->minimum : G_PARAM_SPEC_DOUBLE (spec)->minimum;
  double most = is_whole ? G_PARAM_SPEC_INT (spec)->maximum : G_PARAM_SPEC_DOUBLE (spec)->maximum;
  g_autofree char *plain = g_strdelimit (g_strstrip (g_strdup (text)), ",", '.');
  char *end = NULL;
  double value = g_ascii_strtod (plain, &end);

  if (g_regex_match_simple (is_whole ? "^[1-9]\\d?\\d?[.,]\\d{3}$" : "^-?[1-9]\\d?\\d?,\\d{3}$",
                            text, 0, 0))
    return acuity_refuse (error,
                          _ ("\"%s\" could be thousands or a fraction. Write it without "
                             "separators, or with a decimal point."),
                          text);
  if (end == plain || *end || !(value >= least && value <= most)
      || (is_whole && value != floor (value)))
    return acuity_refuse (error,
                          is_whole ? _ ("\"%s\" is not a whole number from %.10g to %.10g.")
                                   : _ ("\"%s\" is not a number from %.10g to %.10g."),
                          text, least, most);
  if (is_whole)
    g_object_set (config, spec->name, (int)value, NULL);
  else
    g_object_set (config, spec->name, value, NULL);
  return TRUE;
}

static gboolean
apply (const Option *option, GObject *config, GHashTable *layer_files, GError **error)
{
  GParamSpec *spec = option->spec;
  g_autofree char *text = g_utf8_make_valid (option->text, -1);
  g_autoptr (GFile) file = g_file_new_for_path (option->text);

  if (GIMP_IS_PARAM_SPEC_CHOICE (spec))
    return set_choice (spec, text, config, error);
  if (GIMP_IS_PARAM_SPEC_LAYER (spec))
    g_hash_table_insert (layer_files, (gpointer)spec->name, g_strdup (option->text));
  else if (G_IS_PARAM_SPEC_OBJECT (spec))
    g_object_set (config, spec->name, file, NULL);
  else if (G_IS_PARAM_SPEC_STRING (spec))
    g_object_set (config, spec->name, text, NULL);
  else
    return set_number (spec, text, config, error);
  return TRUE;
}

gboolean
acuity_options_apply (const AcuityOptions *options, GimpProcedureConfig *config,
                      GHashTable *layer_files, GError **error)
{
  for (const Option *option = options->all; option < options->all + options->count; option++)
    if (option->flag != NOT_GIVEN)
      g_object_set (config, option->spec->name, option->flag, NULL);
    else if (option->text && !apply (option, G_OBJECT (config), layer_files, error))
      {
        g_prefix_error (error, "--%s: ", option->spec->name);
        return FALSE;
      }
  return TRUE;
}

gboolean
acuity_options_has (const AcuityOptions *options, const char *name)
{
  for (int i = 0; i < options->count; i++)
    if (g_str_equal (options->all[i].spec->name, name))
      return options->all[i].text != NULL;
  return FALSE;
}
