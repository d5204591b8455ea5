#include "plugin/batch/guides.h"

#include "core/error.h"
#include "plugin/batch/inputs.h"
#include "plugin/batch/picture.h"

static void
picture_free (gpointer picture)
{
  acuity_picture_clear (picture);
  g_free (picture);
}

/* Each stays in an image of its own, so that its values stay as they are stored. */
GPtrArray *
acuity_batch_load_guides (const AcuityCommand *command, const char *input, GError **error)
{
  g_autoptr (GPtrArray) pictures = g_ptr_array_new_with_free_func (picture_free);
  GHashTableIter iter;
  gpointer argument;
  gpointer name;

  g_hash_table_iter_init (&iter, command->layer_files);
  while (g_hash_table_iter_next (&iter, &argument, &name))
    {
      g_autofree char *path = acuity_frame_beside (name, input, error);
      g_autofree char *shown = path ? g_filename_display_name (path) : NULL;
      AcuityPicture *picture = g_new0 (AcuityPicture, 1);

      g_ptr_array_add (pictures, picture);
      if (!path)
        return NULL;
      if (!acuity_picture_load (picture, path, ACUITY_LOAD_UPRIGHT, 0, error))
        {
          g_prefix_error (error, _ ("Cannot open \"%s\": "), shown);
          return NULL;
        }
      gimp_item_set_name (GIMP_ITEM (picture->layer), shown);
      g_object_set (command->config, argument, picture->layer, NULL);
    }
  return g_steal_pointer (&pictures);
}
