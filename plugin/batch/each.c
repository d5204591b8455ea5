#include "plugin/batch/each.h"

#include "core/error.h"
#include "plugin/batch/call.h"
#include "plugin/batch/film.h"
#include "plugin/batch/guides.h"
#include "plugin/batch/inputs.h"
#include "plugin/batch/save.h"

static gboolean
run (const AcuityCommand *command, const AcuityPicture *picture, GError **error)
{
  g_autofree GimpLayer **pages = acuity_picture_list_pages (picture);

  for (GimpLayer **page = pages; *page; page++)
    {
      g_autoptr (GimpValueArray) results = NULL;

      g_object_set (command->config, "image", picture->image, "drawables",
                    (GimpLayer *[]){ *page, NULL }, NULL);
      results = acuity_run_quietly (command->procedure, command->config, error);
      if (!results)
        return FALSE;
    }
  return TRUE;
}

static gboolean
load_to_filter (const AcuityCommand *command, AcuityPicture *picture, const char *input,
                GError **error)
{
  return acuity_picture_load (
      picture, input,
      ACUITY_LOAD_UPRIGHT | ACUITY_LOAD_PAGES
          | (command->filter->product == ACUITY_MAKES_GUIDED_PIXELS ? ACUITY_LOAD_GUIDES : 0),
      command->bits, error);
}

static gboolean
is_exr (const char *path)
{
  g_autofree char *extension = acuity_extension (path);

  return g_str_equal (extension, "exr");
}

static gboolean
filter_pixels (const AcuityCommand *command, AcuityFilm *film, const char *input,
               const char *output, GError **error)
{
  g_autoptr (GPtrArray) guides = NULL;
  g_autoptr (GFile) file = g_file_new_for_path (output);
  g_auto (AcuityPicture) picture = { NULL };
  g_auto (AcuityDraft) draft = { NULL };

  g_object_set (command->config, "output", "replace", NULL);
  if (!acuity_check_file (input, error))
    return FALSE;
  if (is_exr (input) && is_exr (output))
    return acuity_file_format_check_bits ("exr", command->bits, error)
           && acuity_draft_open (&draft, file, error)
           && acuity_film_filter (film, input, draft.stream, error)
           && acuity_draft_close (&draft, error) && acuity_draft_publish (&draft, error);
  if (command->light_passes)
    return acuity_refuse (error, _ ("--light-passes needs EXR files, as input and as output."));
  guides = acuity_batch_load_guides (command, input, error);
  return guides && load_to_filter (command, &picture, input, error)
         && acuity_picture_check (&picture, output, error) && run (command, &picture, error)
         && acuity_picture_save (&picture, output, error);
}

/* Coordinates are those of the stored pixels, as COLMAP reads them, whatever the Exif data says. */
static gboolean
export_points (const AcuityCommand *command, const char *input, const char *output, GError **error)
{
  g_autoptr (GFile) file = g_file_new_for_path (output);
  g_auto (AcuityPicture) picture = { NULL };

  g_object_set (command->config, "overlay", "none",
                acuity_points_format (command->format) ? "export-file" : "patches-file", file,
                NULL);
  return acuity_picture_load (&picture, input, 0, 0, error) && run (command, &picture, error);
}

static gboolean
draw_points (const AcuityCommand *command, const char *input, const char *output, GError **error)
{
  g_auto (AcuityPicture) picture = { NULL };

  if (!acuity_picture_load (&picture, input, ACUITY_LOAD_UPRIGHT, command->bits, error)
      || !acuity_picture_check (&picture, output, error) || !run (command, &picture, error))
    return FALSE;
  picture.layer = gimp_image_merge_visible_layers (picture.image, GIMP_CLIP_TO_IMAGE);
  return acuity_picture_save (&picture, output, error);
}

static gboolean
make (const AcuityCommand *command, AcuityFilm *film, const char *input, const char *output,
      GError **error)
{
  if (command->filter->product != ACUITY_MAKES_POINTS)
    return filter_pixels (command, film, input, output, error);
  if (acuity_is_picture_name (output))
    return draw_points (command, input, output, error);
  return export_points (command, input, output, error);
}

void
acuity_batch_each (AcuityLedger *ledger)
{
  g_autoptr (AcuityFilm) film = acuity_film_new (ledger->command);

  for (guint i = 0; i < ledger->inputs->len; i++)
    {
      const char *input = ledger->inputs->pdata[i];
      g_autofree char *output = acuity_ledger_claim (ledger, input);
      GError *error = NULL;

      if (output && make (ledger->command, film, input, output, &error))
        acuity_ledger_done (ledger, output);
      else if (output)
        acuity_ledger_fail (ledger, input, error);
    }
}
