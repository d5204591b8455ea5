#include "core/lib/exr/outline.h"

#include "core/filters/render/roles.h"
#include "core/rect.h"

static void
channel_clear (gpointer channel)
{
  g_free (((AcuityExrChannel *)channel)->name);
}

static void
outline_clear (gpointer outline)
{
  g_array_unref (((AcuityExrOutline *)outline)->channels);
}

static AcuityExrOutline *
add_outline (GArray *outlines, int like, const char *name)
{
  AcuityExrOutline outline
      = { like, name, .channels = g_array_new (FALSE, FALSE, sizeof (AcuityExrChannel)) };

  g_array_set_clear_func (outline.channels, channel_clear);
  g_array_append_val (outlines, outline);
  return &g_array_index (outlines, AcuityExrOutline, outlines->len - 1);
}

static gboolean
has_alpha (const AcuityExrLayer *layer)
{
  return layer->source->pixel_bytes == 4 * sizeof (float);
}

static exr_pixel_type_t
type_for (const AcuityExrPicture *picture, exr_pixel_type_t own)
{
  if (picture->bits == 0)
    return own;
  return picture->bits == 16 ? EXR_PIXEL_HALF : EXR_PIXEL_FLOAT;
}

static void
cover (AcuityExrOutline *outline, AcuityRect place)
{
  outline->window = outline->window.width > 0 ? acuity_rect_unite (outline->window, place) : place;
}

static void
add_new_pass (const AcuityExrPicture *picture, const AcuityExrLayer *layer,
              AcuityExrOutline *outline)
{
  static const char *const endings[] = { "R", "G", "B", "A", "Y" };
  AcuityExrChannel channel = {
    NULL, type_for (picture, EXR_PIXEL_FLOAT), EXR_PERCEPTUALLY_LOGARITHMIC, 1, 1, layer,
  };

  for (; channel.component <= ACUITY_EXR_LUMINANCE; channel.component++)
    if (channel.component == ACUITY_EXR_ALPHA
            ? has_alpha (layer)
            : layer->is_grey == (channel.component == ACUITY_EXR_LUMINANCE))
      {
        channel.name
            = g_strconcat (layer->name, *layer->name ? "." : "", endings[channel.component], NULL);
        g_array_append_val (outline->channels, channel);
      }
  cover (outline, layer->place);
}

static AcuityExrComponent
component_of (const AcuityExrPass *pass, int c)
{
  static const AcuityExrComponent luma_chroma[]
      = { ACUITY_EXR_RED_CHROMA, ACUITY_EXR_LUMINANCE, ACUITY_EXR_BLUE_CHROMA };

  if (c < 3 && pass->is_luma_chroma)
    return luma_chroma[c];
  return c < 3 && pass->channels[0] == pass->channels[2] ? ACUITY_EXR_LUMINANCE : c;
}

/* Alpha that a layer has gained goes beside the colour, unless another pass has that name. */
static void
add_alpha (const AcuityExrPass *pass, GArray *channels)
{
  AcuityExrChannel alpha = g_array_index (channels, AcuityExrChannel, MAX (pass->channels[1], 0));
  const char *dot = strrchr (alpha.name, '.');
  const char *ending = dot ? dot + 1 : alpha.name;
  g_autofree char *name = g_strdup_printf ("%.*sA", (int)(ending - alpha.name), alpha.name);

  if (pass->channels[1] < 0 || acuity_holds_numbers (pass->name)
      || !g_strv_contains ((const char *[]){ "G", "g", "green", "Y", "y", NULL }, ending))
    return;
  for (guint i = 0; i < channels->len; i++)
    if (g_str_equal (g_array_index (channels, AcuityExrChannel, i).name, name))
      return;
  alpha.name = g_steal_pointer (&name);
  alpha.component = ACUITY_EXR_ALPHA;
  g_array_append_val (channels, alpha);
}

static gboolean
copies (const AcuityExrPicture *picture)
{
  return picture->like && !picture->like->reader->recalled;
}

static void
replace_pass (const AcuityExrPicture *picture, const AcuityExrLayer *layer,
              AcuityExrOutline *outline)
{
  const AcuityExr *like = picture->like;
  const AcuityExrPass *pass = &g_array_index (like->passes, AcuityExrPass, layer->pass);
  gboolean has_moved
      = !copies (picture) && memcmp (&layer->place, &like->window, sizeof like->window) != 0;

  for (int c = 0; c < 4; c++)
    if (pass->channels[c] >= 0 && (c < 3 || has_alpha (layer) || !copies (picture)))
      {
        AcuityExrChannel *channel
            = &g_array_index (outline->channels, AcuityExrChannel, pass->channels[c]);

        channel->layer = layer;
        channel->component = component_of (pass, c);
        channel->type = type_for (picture, channel->type);
      }
  if (has_alpha (layer) && !acuity_exr_pass_has_alpha (pass) && !copies (picture))
    add_alpha (pass, outline->channels);
  cover (outline, has_moved ? layer->place : pass->window);
}

static void
add_part_like (const AcuityExrPicture *picture, int part, GArray *outlines)
{
  AcuityExrOutline *outline = add_outline (outlines, part, NULL);
  const exr_attr_chlist_t *own = NULL;

  for (int i = 0; i < picture->n_layers; i++)
    {
      const AcuityExrLayer *layer = &picture->layers[i];

      if (layer->pass < 0
          || g_array_index (picture->like->passes, AcuityExrPass, layer->pass).part != part)
        continue;
      exr_get_channels (picture->like->reader->context, part, &own);
      for (int c = (int)outline->channels->len; c < own->num_channels; c++)
        {
          const exr_attr_chlist_entry_t *entry = &own->entries[c];
          AcuityExrChannel channel = { g_strdup (entry->name.str), entry->pixel_type,
                                       entry->p_linear, entry->x_sampling, entry->y_sampling };

          g_array_append_val (outline->channels, channel);
        }
      replace_pass (picture, layer, outline);
    }
  for (guint c = outline->channels->len; !copies (picture) && c-- > 0;)
    if (!g_array_index (outline->channels, AcuityExrChannel, c).layer)
      g_array_remove_index (outline->channels, c);
}

static int
compare_names (gconstpointer a, gconstpointer b)
{
  return strcmp (((const AcuityExrChannel *)a)->name, ((const AcuityExrChannel *)b)->name);
}

exr_attr_box2i_t
acuity_exr_box_of (const AcuityExrPicture *picture, AcuityRect rect)
{
  rect.x += picture->like ? picture->like->reader->frame_x : 0;
  rect.y += picture->like ? picture->like->reader->frame_y : 0;
  return (exr_attr_box2i_t){ { .x = rect.x, .y = rect.y },
                             { .x = rect.x + rect.width - 1, .y = rect.y + rect.height - 1 } };
}

/* The format allows subsampling only where it divides the window, which a crop may have changed. */
static void
settle_channels (const AcuityExrPicture *picture, AcuityExrOutline *outline)
{
  exr_attr_box2i_t box = acuity_exr_box_of (picture, outline->window);

  g_array_sort (outline->channels, compare_names);
  for (guint c = 0; c < outline->channels->len; c++)
    {
      AcuityExrChannel *channel = &g_array_index (outline->channels, AcuityExrChannel, c);

      if (box.min.x % channel->x_sampling || outline->window.width % channel->x_sampling
          || box.min.y % channel->y_sampling || outline->window.height % channel->y_sampling)
        channel->x_sampling = channel->y_sampling = 1;
    }
}

GArray *
acuity_exr_outline (const AcuityExrPicture *picture)
{
  GArray *outlines = g_array_new (FALSE, FALSE, sizeof (AcuityExrOutline));
  int parts = 0;

  g_array_set_clear_func (outlines, outline_clear);
  if (picture->like)
    exr_get_count (picture->like->reader->context, &parts);
  else
    add_outline (outlines, -1, NULL);
  for (int part = 0; part < parts; part++)
    add_part_like (picture, part, outlines);
  for (const AcuityExrLayer *layer = picture->layers; layer < picture->layers + picture->n_layers;
       layer++)
    if (layer->pass < 0)
      add_new_pass (picture, layer,
                    parts > 1
                        ? add_outline (outlines,
                                       g_array_index (picture->like->passes, AcuityExrPass, 0).part,
                                       layer->name)
                        : &g_array_index (outlines, AcuityExrOutline, 0));
  for (guint i = outlines->len; i-- > 0;)
    if (g_array_index (outlines, AcuityExrOutline, i).channels->len > 0)
      settle_channels (picture, &g_array_index (outlines, AcuityExrOutline, i));
    else if (!copies (picture))
      g_array_remove_index (outlines, i);
  return outlines;
}
