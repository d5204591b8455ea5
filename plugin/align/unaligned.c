#include "plugin/align/unaligned.h"

#define PARASITE "acuity-unaligned"

gboolean
acuity_layer_is_unaligned (GimpLayer *layer)
{
  g_auto (GStrv) names = gimp_item_get_parasite_list (GIMP_ITEM (layer));

  return names && g_strv_contains ((const char *const *)names, PARASITE);
}

void
acuity_layer_set_unaligned (GimpLayer *layer, gboolean is_unaligned)
{
  GimpParasite *parasite;

  if (is_unaligned == acuity_layer_is_unaligned (layer))
    return;
  if (!is_unaligned)
    {
      gimp_item_detach_parasite (GIMP_ITEM (layer), PARASITE);
      return;
    }
  parasite = gimp_parasite_new (PARASITE, GIMP_PARASITE_PERSISTENT | GIMP_PARASITE_UNDOABLE, 1, "");
  gimp_item_attach_parasite (GIMP_ITEM (layer), parasite);
  gimp_parasite_free (parasite);
}
