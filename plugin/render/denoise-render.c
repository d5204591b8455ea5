/* plug-in-acuity-denoise-render */
#include "core/error.h"
#include "core/filters/render/denoise.h"
#include "plugin/filter.h"
#include "plugin/render/guides.h"
#include "plugin/shown.h"
#include "ui/render/dialog.h"

static gboolean
check_size (GimpDrawable *guide, GimpDrawable *source, GError **error)
{
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (guide));
  g_autofree char *source_name = gimp_item_get_name (GIMP_ITEM (source));
  int size[] = { gimp_drawable_get_width (guide), gimp_drawable_get_height (guide) };
  int needed[] = { gimp_drawable_get_width (source), gimp_drawable_get_height (source) };

  return memcmp (size, needed, sizeof size) == 0
         || acuity_refuse (error,
                           _ ("The guide \"%s\" is %d × %d pixels, but \"%s\" is %d × %d. A guide "
                              "must have the size of the render."),
                           name, size[0], size[1], source_name, needed[0], needed[1]);
}

/* Those that the call gives, and those that it leaves to be found. */
static gboolean
add_guides (const AcuityCall *call, GPtrArray *inputs, GError **error)
{
  GimpDrawable *source = inputs->pdata[0];
  GimpLayer *found[ACUITY_N_GUIDES] = { NULL };
  gboolean may_find;

  g_object_get (call->config, "find-guides", &may_find, NULL);
  if (may_find)
    acuity_guides_find (source, found);
  for (int role = 0; role < ACUITY_N_GUIDES; role++)
    {
      g_autoptr (GimpLayer) given = NULL;
      GimpDrawable *guide;

      g_object_get (call->config, acuity_render_params[role].name, &given, NULL);
      guide = GIMP_DRAWABLE (given ? given : found[role]);
      if (guide && !check_size (guide, acuity_shown_get (call->shown, source, TRUE), error))
        return FALSE;
      g_ptr_array_add (inputs, guide);
    }
  return TRUE;
}

static gboolean
ask (const AcuityView *view)
{
  g_autoptr (GPtrArray) layers
      = acuity_list_layers (gimp_item_get_image (GIMP_ITEM (view->drawable)));
  AcuityRenderDialog dialog = { view, layers };

  acuity_guides_find (view->drawable, dialog.found);
  return acuity_render_dialog_run (&dialog);
}

const AcuityFront acuity_render_front
    = { ACUITY_FILTER_FRONT (&acuity_render_filter), .add_inputs = add_guides, .ask = ask };
