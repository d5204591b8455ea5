#include "plugin/render/guides.h"

#include "plugin/layers.h"

void
acuity_guides_find (GimpDrawable *source, GimpLayer *found[ACUITY_N_GUIDES])
{
  g_autoptr (GPtrArray) layers = acuity_list_layers (gimp_item_get_image (GIMP_ITEM (source)));
  g_autofree char *source_name = gimp_item_get_name (GIMP_ITEM (source));
  g_auto (GStrv) names = g_new0 (char *, layers->len + 1);

  for (guint i = 0; i < layers->len; i++)
    names[i] = gimp_item_get_name (layers->pdata[i]);
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    {
      int index = acuity_find_guide ((const char *const *)names, source_name, role);

      found[role] = index < 0 ? NULL : layers->pdata[index];
    }
}
