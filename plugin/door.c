#include "plugin/door.h"

#include "core/error.h"
#include "plugin/shared/channel.h"
#include "plugin/shared/listener.h"

#define POLL_MICROSECONDS 50000

struct AcuityDoor
{
  char *name; /* Of the session. It outlasts the listener that had it. */
  GSocket *socket;
};

GimpDrawableFilter *
acuity_try_filter (GimpDrawable *drawable, const char *operation, const char *title)
{
  GimpPlugIn *plug_in = gimp_get_plug_in ();
  GimpPDBErrorHandler usual = gimp_plug_in_get_pdb_error_handler (plug_in);
  GimpDrawableFilter *filter;

  gimp_plug_in_set_pdb_error_handler (plug_in, GIMP_PDB_ERROR_HANDLER_PLUGIN);
  filter = gimp_drawable_filter_new (drawable, operation, title);
  gimp_plug_in_set_pdb_error_handler (plug_in, usual);
  return filter;
}

/* ---- Requests ---- */

/* GIMP sets a filter's properties before it connects its inputs, so the request follows those. */
static GimpDrawableFilter *
knock (const AcuityDoor *door, AcuityDoorVerb verb, int slot, GimpDrawable **drawables, int count)
{
  GimpDrawableFilter *filter = acuity_try_filter (drawables[0], ACUITY_DOOR, NULL);
  g_autofree char *request = g_strdup_printf (ACUITY_DOOR_REQUEST, verb, slot, count, door->name);

  if (!filter)
    return NULL;
  for (int i = 0; i < count; i++)
    gimp_drawable_filter_set_aux_input (filter, acuity_door_pad (i), drawables[i]);
  gimp_drawable_filter_update (filter);
  g_object_set (gimp_drawable_filter_get_config (filter), "request", request, NULL);
  gimp_drawable_filter_update (filter);
  return filter;
}

/* The module answers within GIMP's call, or not at all. */
static gboolean
was_answered (const AcuityDoor *door)
{
  AcuityMessage type = ACUITY_MESSAGE_ERROR;
  g_autoptr (GBytes) build = acuity_socket_has_news (door->socket)
                                 ? acuity_channel_receive (door->socket, &type, NULL)
                                 : NULL;

  return build && type == ACUITY_MESSAGE_BUILD
         && g_str_equal (g_bytes_get_data (build, NULL), acuity_build);
}

static gboolean
request (const AcuityDoor *door, AcuityDoorVerb verb, int slot, GimpDrawable **drawables, int count)
{
  GimpDrawableFilter *filter = knock (door, verb, slot, drawables, count);

  g_clear_pointer (&filter, gimp_drawable_filter_delete);
  return was_answered (door);
}

/* ---- Opening and closing ---- */

/* It listens only until the module has called. */
AcuityDoor *
acuity_door_open (GimpDrawable *any)
{
  g_auto (AcuityListener) listener = { NULL };
  GimpDrawableFilter *filter;
  AcuityDoor *door;

  if (!acuity_listener_open (&listener))
    return NULL;
  door = g_new0 (AcuityDoor, 1);
  door->name = g_strdup (listener.name);
  filter = knock (door, ACUITY_DOOR_OPEN, 0, &any, 1);
  if (filter)
    door->socket = acuity_listener_accept (&listener);
  g_clear_pointer (&filter, gimp_drawable_filter_delete);

  if (!door->socket || !was_answered (door))
    g_clear_pointer (&door, acuity_door_close);
  return door;
}

void
acuity_door_close (AcuityDoor *door)
{
  char byte;

  if (door->socket && g_socket_shutdown (door->socket, FALSE, TRUE, NULL))
    while (g_socket_receive (door->socket, &byte, 1, NULL, NULL) > 0)
      ;
  g_clear_object (&door->socket);
  g_free (door->name);
  g_free (door);
}

/* ---- Pixels ---- */

/* A group's buffer renders itself when it is read, which only GIMP's own thread may cause. */
gboolean
acuity_door_hand_over (AcuityDoor *door, GimpDrawable **drawables, int count, int first,
                       GError **error)
{
  for (int done = 0, run; done < count; done += run)
    {
      const gboolean are_groups = GIMP_IS_GROUP_LAYER (drawables[done]);

      for (run = 1; run < MIN (count - done, ACUITY_DOOR_PADS)
                    && GIMP_IS_GROUP_LAYER (drawables[done + run]) == are_groups;)
        run++;
      if (!request (door, are_groups ? ACUITY_DOOR_COPY : ACUITY_DOOR_TAKE, first + done,
                    drawables + done, run))
        return acuity_refuse (error, _ ("GIMP did not hand over the layers' pixels."));
    }
  return TRUE;
}

void
acuity_door_put (AcuityDoor *door, int slot, GimpDrawable *to)
{
  g_warn_if_fail (request (door, ACUITY_DOOR_PUT, slot, &to, 1));
}

void
acuity_door_merge (AcuityDoor *door, int slot, GimpDrawable *to)
{
  GimpDrawableFilter *filter = knock (door, ACUITY_DOOR_SHOW, slot, &to, 1);

  g_return_if_fail (filter && was_answered (door));
  gimp_drawable_merge_filter (to, filter);
}

/* ---- Orders ---- */

static GBytes *
wait_for_message (const AcuityDoor *door, const AcuityJob *job, double fraction,
                  gboolean *is_cancelled, AcuityMessage *type, GError **error)
{
  do
    {
      acuity_job_report (job, fraction);
      if (!*is_cancelled && (*is_cancelled = g_cancellable_is_cancelled (job->cancellable)))
        acuity_channel_send (door->socket, ACUITY_MESSAGE_CANCEL, NULL, 0, NULL);
    }
  while (!g_socket_condition_timed_wait (door->socket, G_IO_IN, POLL_MICROSECONDS, NULL, NULL));
  return acuity_channel_receive (door->socket, type, error);
}

GPtrArray *
acuity_door_run (AcuityDoor *door, GBytes *order, AcuityJob *job, GError **error)
{
  g_autoptr (GPtrArray) reports = g_ptr_array_new_with_free_func ((GDestroyNotify)g_bytes_unref);
  AcuityMessage type = ACUITY_MESSAGE_ORDER;
  gboolean is_cancelled = FALSE;
  double fraction = 0;

  if (!acuity_channel_send (door->socket, type, g_bytes_get_data (order, NULL),
                            g_bytes_get_size (order), error))
    return NULL;
  while (type != ACUITY_MESSAGE_DONE)
    {
      g_autoptr (GBytes) message
          = wait_for_message (door, job, fraction, &is_cancelled, &type, error);
      const char *data = message ? g_bytes_get_data (message, NULL) : NULL;

      if (message && type == ACUITY_MESSAGE_ERROR)
        g_set_error_literal (error, ACUITY_ERROR, data[0] - '0', data + 1);
      if (!message || type == ACUITY_MESSAGE_ERROR)
        return NULL;
      if (type == ACUITY_MESSAGE_PROGRESS)
        memcpy (&fraction, data, sizeof fraction);
      else if (type == ACUITY_MESSAGE_NOTICE && !job->notice)
        job->notice = g_strdup (data);
      else if (type == ACUITY_MESSAGE_REPORT)
        g_ptr_array_add (reports, g_steal_pointer (&message));
    }
  return g_steal_pointer (&reports);
}
