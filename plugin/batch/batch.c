/* plug-in-acuity-batch */
#include "core/error.h"
#include "plugin/batch/each.h"
#include "plugin/batch/lifeline.h"
#include "plugin/batch/series.h"
#include "plugin/procedure.h"
#include "plugin/progress.h"

/* Each argument in the file ends with a zero byte. */
static gboolean
add_arguments_from (GStrvBuilder *arguments, GFile *file, GError **error)
{
  g_autofree char *text = NULL;
  gsize length = 0;

  if (!g_file_load_contents (file, NULL, &text, &length, NULL, error))
    return FALSE;
  for (const char *word = text; word < text + length; word += strlen (word) + 1)
    g_strv_builder_add (arguments, word);
  return TRUE;
}

static gboolean
read_command (AcuityCommand *command, GimpProcedureConfig *config, GError **error)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) given = NULL;
  g_auto (GStrv) arguments = NULL;
  g_autoptr (GFile) file = NULL;

  acuity_lifeline_watch (builder);
  g_object_get (config, "arguments", &given, "arguments-file", &file, NULL);
  if (given)
    g_strv_builder_addv (builder, (const char **)given);
  if (file && g_file_peek_path (file) && !add_arguments_from (builder, file, error))
    return FALSE;
  arguments = g_strv_builder_end (builder);
  return acuity_command_parse (command, gimp_get_plug_in (), (const char *const *)arguments, error);
}

static void
print_note (const char *text)
{
  g_printerr ("%s\n", text);
}

static gboolean
work (AcuityLedger *ledger, GError **error)
{
  const AcuityProduct kind = ledger->command->filter->product;

  if (kind == ACUITY_MAKES_MOVES)
    return acuity_batch_align (ledger, error);
  if (kind == ACUITY_MAKES_ONE_LAYER)
    return acuity_batch_merge (ledger, error);
  acuity_batch_each (ledger);
  return TRUE;
}

static GimpValueArray *
run (GimpProcedure *procedure, GimpProcedureConfig *config, gpointer data)
{
  g_auto (AcuityCommand) command = { 0 };
  g_auto (AcuityLedger) ledger = { NULL };
  GError *error = NULL;
  GimpValueArray *values;

  gegl_init (NULL, NULL);
  acuity_tell_through (print_note);
  gimp_plug_in_set_pdb_error_handler (gimp_get_plug_in (), GIMP_PDB_ERROR_HANDLER_PLUGIN);
  if (read_command (&command, config, &error))
    {
      if (command.help)
        g_print ("%s", command.help);
      else if (acuity_ledger_init (&ledger, &command, &error) && work (&ledger, &error))
        g_printerr (_ ("Written: %d. Skipped: %d. Failed: %d.\n"), ledger.written, ledger.skipped,
                    ledger.failed);
    }
  acuity_lifeline_end (ledger.failed, error);
  if (error)
    return acuity_procedure_return (procedure, error);

  values = acuity_procedure_return (procedure, NULL);
  GIMP_VALUES_SET_INT (values, 1, ledger.written);
  GIMP_VALUES_SET_INT (values, 2, ledger.failed);
  return values;
}

GimpProcedure *
acuity_batch_procedure (GimpPlugIn *plug_in, const char *name)
{
  GimpProcedure *procedure
      = gimp_procedure_new (plug_in, name, GIMP_PDB_PROC_TYPE_PLUGIN, run, NULL, NULL);

  acuity_procedure_add_run_mode (procedure);
  acuity_procedure_describe (
      procedure, NULL, _ ("Run one of Acuity's filters over many files"),
      _ ("Does what the command acuity-batch does, with the same arguments. A file that fails is "
         "reported and counted, and the rest go on."));
  gimp_procedure_add_string_array_argument (procedure, "arguments", _ ("Arguments"),
                                            _ ("The filter, its options and the inputs"),
                                            G_PARAM_READWRITE);
  gimp_procedure_add_file_argument (procedure, "arguments-file", _ ("Arguments file"),
                                    _ ("Further arguments, each ending with a zero byte"),
                                    GIMP_FILE_CHOOSER_ACTION_ANY, TRUE, NULL, G_PARAM_READWRITE);
  gimp_procedure_add_int_return_value (procedure, "written", _ ("Written"),
                                       _ ("How many files were written"), 0, G_MAXINT, 0,
                                       G_PARAM_READWRITE);
  gimp_procedure_add_int_return_value (procedure, "failed", _ ("Failed"),
                                       _ ("How many inputs failed"), 0, G_MAXINT, 0,
                                       G_PARAM_READWRITE);
  return procedure;
}
