#include "plugin/session.h"

#include "plugin/door.h"
#include "plugin/layers.h"
#include "plugin/shared/workshop.h"

#define COPIED_BAND_BYTES ((gsize)8 << 20)

struct AcuitySession
{
  GimpImage *image;
  GHashTable *slots; /* For each drawable that was handed over, its slot plus one. */
  int n_slots;

  /* One of these, from the first run on. */
  AcuityDoor *door;
  AcuityWorkshop *workshop;
};

AcuitySession *
acuity_session_new (GimpImage *image)
{
  return g_memdup2 (&(AcuitySession){ image, g_hash_table_new (NULL, NULL) },
                    sizeof (AcuitySession));
}

void
acuity_session_free (AcuitySession *session)
{
  g_clear_pointer (&session->door, acuity_door_close);
  g_clear_pointer (&session->workshop, acuity_workshop_free);
  g_hash_table_unref (session->slots);
  g_free (session);
}

/* GIMP keeps a floating selection among the filters of the drawable under it, and then takes it for
 * one when another is merged. */
static void
open_session (AcuitySession *session, GimpDrawable *any, const AcuityResult *result)
{
  if (session->door || session->workshop)
    return;
  if (!result || result->into != ACUITY_INTO_MERGE || !gimp_image_get_floating_sel (session->image))
    session->door = acuity_door_open (any);
  if (session->door)
    return;
  gegl_init (NULL, NULL);
  session->workshop = acuity_workshop_new ();
}

gboolean
acuity_session_is_in_gimp (const AcuitySession *session)
{
  return session->door != NULL;
}

/* ---- Handing drawables over ---- */

static int
slot_of (const AcuitySession *session, GimpDrawable *drawable)
{
  return GPOINTER_TO_INT (g_hash_table_lookup (session->slots, drawable)) - 1;
}

static gboolean
hand_over (AcuitySession *session, GimpDrawable *const *drawables, int count, GError **error)
{
  g_autoptr (GPtrArray) fresh = g_ptr_array_new ();
  const int first = session->n_slots;

  for (int i = 0; i < count; i++)
    if (drawables[i] && slot_of (session, drawables[i]) == ACUITY_NO_SLOT)
      {
        g_hash_table_insert (session->slots, drawables[i], GINT_TO_POINTER (++session->n_slots));
        g_ptr_array_add (fresh, drawables[i]);
      }
  if (session->door)
    return acuity_door_hand_over (session->door, (GimpDrawable **)fresh->pdata, (int)fresh->len,
                                  first, error);
  for (guint i = 0; i < fresh->len; i++)
    acuity_workshop_put (session->workshop, first + (int)i,
                         gimp_drawable_get_buffer (fresh->pdata[i]), FALSE);
  return TRUE;
}

static AcuityOrderInput
describe_input (const AcuitySession *session, GimpDrawable *drawable)
{
  AcuityOrderInput input = { slot_of (session, drawable) };
  g_autofree char *name = drawable ? gimp_item_get_name (GIMP_ITEM (drawable)) : NULL;

  if (!drawable)
    return input;
  gimp_drawable_get_offsets (drawable, &input.x, &input.y);
  input.is_coverage = !GIMP_IS_LAYER (drawable);
  g_utf8_strncpy (input.name, name ? name : "", sizeof input.name / 4 - 1);
  return input;
}

/* The plug-in's own results go to GIMP while others are computed, where they have a place there. */
static gboolean
describe_sink (AcuitySession *session, AcuityResult *result, AcuityOrderSink *sink, GError **error)
{
  const AcuityRect place = result->place;
  AcuityRect own
      = result->into == ACUITY_INTO_RENEWED ? place : acuity_drawable_place (result->drawable);

  if (!hand_over (session, &result->drawable, 1, error))
    return FALSE;
  result->slot = session->n_slots++;
  *sink = (AcuityOrderSink){ result->slot,
                             slot_of (session, result->drawable),
                             { place.x - own.x, place.y - own.y, place.width, place.height },
                             place.x,
                             place.y,
                             result->is_widened,
                             result->is_light };
  if (session->workshop && result->into != ACUITY_INTO_RENEWED)
    acuity_workshop_put (session->workshop, result->slot,
                         result->into == ACUITY_INTO_MERGE
                             ? gimp_drawable_get_shadow_buffer (result->drawable)
                             : gimp_drawable_get_buffer (result->drawable),
                         FALSE);
  return TRUE;
}

/* ---- Running ---- */

/* A plug-in inherits the size of GIMP's own tile cache, and would keep a second copy of each layer.
 * A tile is needed again only by the next row of work, or for many layers by the next piece.
 * Aligning returns to whole layers, and its results wait there too, or else in the swap file. */
static void
limit_tile_cache (const AcuitySession *session, const AcuityOrder *order,
                  const AcuityResult *result)
{
  const guint64 mib = 1 << 20;
  GeglBuffer *first = acuity_workshop_get (session->workshop, slot_of (session, order->inputs[0]));
  guint64 pixels = MAX ((guint64)gegl_buffer_get_width (first) * 4096, order->n_inputs * mib / 2);
  guint64 bytes = pixels * babl_format_get_bytes_per_pixel (gegl_buffer_get_format (first));

  if (result && result->into == ACUITY_INTO_RENEWED
      && order->filter->product != ACUITY_MAKES_ONE_LAYER)
    bytes = 1024 * mib;
  else if (order->filter->product == ACUITY_MAKES_MOVES)
    bytes = 384 * mib;
  else
    bytes = CLAMP (bytes, 16 * mib, 192 * mib);
  acuity_set_tile_cache (bytes);
}

GPtrArray *
acuity_session_run (AcuitySession *session, const AcuityOrder *order, AcuityResult *result,
                    AcuityJob *job, GError **error)
{
  g_autofree AcuityOrderInput *inputs = g_new (AcuityOrderInput, order->n_inputs);
  AcuityOrderHead head = { { ACUITY_NO_SLOT }, order->area, order->keeps_facts };
  g_autoptr (GBytes) bytes = NULL;
  GPtrArray *reports;

  open_session (session, order->inputs[0], result);
  if (!hand_over (session, order->inputs, order->n_inputs, error)
      || (result && !describe_sink (session, result, &head.sink, error)))
    return NULL;
  for (int i = 0; i < order->n_inputs; i++)
    inputs[i] = describe_input (session, order->inputs[i]);
  bytes = acuity_order_new (order->filter, order->settings, &head, inputs, order->n_inputs);
  if (session->door)
    return acuity_door_run (session->door, bytes, job, error);

  limit_tile_cache (session, order, result);
  reports = acuity_workshop_run (session->workshop, bytes, job, error);
  /* Dropping a buffer sends its last tiles to GIMP. */
  if (result && result->into != ACUITY_INTO_RENEWED)
    acuity_workshop_put (session->workshop, result->slot, NULL, FALSE);
  if (result && result->into == ACUITY_INTO_MERGE && !reports)
    gimp_drawable_free_shadow (result->drawable);
  return reports;
}

/* ---- Delivering ---- */

/* In bands of whole tiles, so that the tile cache need not hold it twice. */
static void
send_buffer (GeglBuffer *from, GimpDrawable *drawable)
{
  g_autoptr (GeglBuffer) to = gimp_drawable_get_buffer (drawable);
  const GeglRectangle *all = gegl_buffer_get_extent (from);
  gsize stride = (gsize)all->width * babl_format_get_bytes_per_pixel (gegl_buffer_get_format (to));
  int rows = acuity_round_up ((int)(COPIED_BAND_BYTES / stride) + 1, (int)gimp_tile_height ());

  for (int y = 0; y < all->height; y += rows)
    {
      GeglRectangle band = { 0, y, all->width, MIN (rows, all->height - y) };

      gegl_buffer_copy (from, &band, GEGL_ABYSS_NONE, to, &band);
      gegl_buffer_flush (to);
    }
}

void
acuity_session_deliver (AcuitySession *session, const AcuityResult *result, GimpDrawable *to)
{
  if (session->door && result->into == ACUITY_INTO_MERGE)
    acuity_door_merge (session->door, result->slot, to);
  else if (session->door)
    acuity_door_put (session->door, result->slot, to);
  else if (result->into == ACUITY_INTO_RENEWED)
    {
      send_buffer (acuity_workshop_get (session->workshop, result->slot), to);
      acuity_workshop_put (session->workshop, result->slot, NULL, FALSE);
    }
  else if (result->into == ACUITY_INTO_MERGE)
    {
      gimp_drawable_merge_shadow (to, TRUE);
      gimp_drawable_free_shadow (to);
    }
  gimp_drawable_update (to, 0, 0, gimp_drawable_get_width (to), gimp_drawable_get_height (to));
}
