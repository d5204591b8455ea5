#include "plugin/batch/ledger.h"

#include "core/error.h"
#include "plugin/batch/inputs.h"

#include <errno.h>

static void
note (GHashTable *files, const char *path)
{
  char *identity = path ? acuity_file_identity (path) : NULL;

  if (identity)
    g_hash_table_add (files, identity);
}

static void
note_sources (AcuityLedger *ledger)
{
  const AcuityCommand *command = ledger->command;
  g_autoptr (GList) names = g_hash_table_get_values (command->layer_files);
  g_autoptr (GFile) kernel = NULL;

  if (gimp_procedure_find_argument (command->procedure, "kernel-file"))
    g_object_get (command->config, "kernel-file", &kernel, NULL);
  note (ledger->sources, kernel ? g_file_peek_path (kernel) : NULL);
  for (guint i = 0; i < ledger->inputs->len; i++)
    {
      note (ledger->sources, ledger->inputs->pdata[i]);
      for (GList *name = names; name; name = name->next)
        {
          g_autofree char *path = acuity_frame_beside (name->data, ledger->inputs->pdata[i], NULL);

          note (ledger->sources, path);
        }
    }
}

gboolean
acuity_ledger_init (AcuityLedger *ledger, const AcuityCommand *command, GError **error)
{
  g_autofree char *folder = command->filter->product == ACUITY_MAKES_ONE_LAYER
                                ? g_path_get_dirname (command->output)
                                : g_strdup (command->output);
  g_autofree char *shown = g_filename_display_name (folder);

  ledger->command = command;
  ledger->inputs
      = acuity_inputs_list ((const char *const *)command->inputs, command->frames, error);
  if (!ledger->inputs)
    return FALSE;
  ledger->sources = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  ledger->results = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);
  note_sources (ledger);
  return g_mkdir_with_parents (folder, 0777) == 0
         || acuity_refuse (error, _ ("Cannot make the folder \"%s\": %s."), shown,
                           g_strerror (errno));
}

void
acuity_ledger_clear (AcuityLedger *ledger)
{
  g_clear_pointer (&ledger->inputs, g_ptr_array_unref);
  g_clear_pointer (&ledger->sources, g_hash_table_unref);
  g_clear_pointer (&ledger->results, g_hash_table_unref);
}

/* Points get their extension after the picture's, which is where COLMAP looks for them. */
static char *
output_for (const AcuityCommand *command, const char *input)
{
  g_autofree char *base = g_path_get_basename (input);
  g_autofree char *name = NULL;
  char *dot = strrchr (base, '.');

  if (command->filter->product == ACUITY_MAKES_ONE_LAYER)
    return g_strdup (command->output);
  if (command->format && dot && !acuity_points_format (command->format)
      && !g_str_equal (command->format, "npy"))
    *dot = '\0';
  name = g_strjoin (".", base, command->format, NULL);
  return g_build_filename (command->output, name, NULL);
}

char *
acuity_ledger_claim (AcuityLedger *ledger, const char *input)
{
  g_autofree char *output = output_for (ledger->command, input);
  g_autofree char *shown = g_filename_display_name (output);
  g_autofree char *identity = acuity_file_identity (output);
  GError *error = NULL;

  if (!identity)
    return g_steal_pointer (&output);
  if (g_hash_table_contains (ledger->sources, identity))
    acuity_refuse (&error, _ ("\"%s\" is an input, and is never written over."), shown);
  else if (g_hash_table_contains (ledger->results, identity))
    acuity_refuse (&error, _ ("\"%s\" is the result of another input."), shown);
  else if (ledger->command->overwrite)
    return g_steal_pointer (&output);
  else if (!ledger->command->skip_existing)
    acuity_refuse (&error, _ ("\"%s\" exists. Give --overwrite or --skip-existing."), shown);

  if (error)
    acuity_ledger_fail (ledger, input, error);
  else
    {
      note (ledger->results, output);
      ledger->skipped++;
    }
  return NULL;
}

void
acuity_ledger_done (AcuityLedger *ledger, const char *output)
{
  g_autofree char *shown = g_filename_display_name (output);

  note (ledger->results, output);
  ledger->written++;
  g_print ("%s\n", shown);
}

void
acuity_ledger_fail (AcuityLedger *ledger, const char *input, GError *error)
{
  g_autofree char *shown = g_filename_display_name (input);

  ledger->failed++;
  g_printerr ("%s: %s\n", shown, g_strchomp (g_strdelimit (error->message, "\n", ' ')));
  g_error_free (error);
}
