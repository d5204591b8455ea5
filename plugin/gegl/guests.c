/* Each plug-in that has come through the door has a thread that runs its orders, so GIMP's main
 * loop goes on, and its Cancel button works. Results wait in buffers of their own, which no graph
 * hears of, and go when the plug-in does. */
#include "core/error.h"
#include "core/parallel.h"
#include "plugin/gegl/operations.h"
#include "plugin/shared/listener.h"
#include "plugin/shared/workshop.h"

#define PROGRESS_MICROSECONDS 50000

typedef struct
{
  char *name;
  GSocket *socket;
  AcuityWorkshop *workshop;

  /* While an order runs. */
  GCancellable *cancellable, *finished;
  gint64 next_progress;
} Guest;

/* Held during a request, which a plug-in makes only between its orders. */
static GMutex lock;
static GCond left;
static GHashTable *guests;

/* ---- Orders ---- */

static void
send_progress (double fraction, gpointer data)
{
  Guest *guest = data;

  if (g_get_monotonic_time () < guest->next_progress)
    return;
  guest->next_progress = g_get_monotonic_time () + PROGRESS_MICROSECONDS;
  acuity_channel_send (guest->socket, ACUITY_MESSAGE_PROGRESS, &fraction, sizeof fraction, NULL);
}

/* All that can come during an order is a cancel or the line's end. */
static void
watch (int start, int end, gpointer data)
{
  const Guest *guest = data;

  if (g_socket_condition_wait (guest->socket, G_IO_IN, guest->finished, NULL))
    g_cancellable_cancel (guest->cancellable);
}

static GPtrArray *
run_watched (Guest *guest, GBytes *order, AcuityJob *job, GError **error)
{
  g_autoptr (GCancellable) cancellable = guest->cancellable = g_cancellable_new ();
  g_autoptr (GCancellable) finished = guest->finished = g_cancellable_new ();
  AcuityThread *watcher = acuity_thread_start (watch, 0, 1, guest);
  GPtrArray *reports;

  job->cancellable = cancellable;
  job->progress = send_progress;
  job->progress_data = guest;
  reports = acuity_workshop_run (guest->workshop, order, job, error);
  g_cancellable_cancel (finished);
  g_clear_pointer (&watcher, acuity_thread_join);
  return reports;
}

static void
send_error (const Guest *guest, const GError *error)
{
  g_autofree char *text = g_strdup_printf (
      "%d%s", error->domain == ACUITY_ERROR ? error->code : ACUITY_ERROR_INPUT, error->message);

  acuity_channel_send_text (guest->socket, ACUITY_MESSAGE_ERROR, text, NULL);
}

static void
run_order (Guest *guest, GBytes *order)
{
  g_auto (AcuityJob) job = acuity_upkeep_begin ();
  g_autoptr (GError) error = NULL;
  g_autoptr (GPtrArray) reports = run_watched (guest, order, &job, &error);

  acuity_upkeep_end ();
  if (job.notice)
    acuity_channel_send_text (guest->socket, ACUITY_MESSAGE_NOTICE, job.notice, NULL);
  for (guint i = 0; reports && i < reports->len; i++)
    acuity_channel_send (guest->socket, ACUITY_MESSAGE_REPORT,
                         g_bytes_get_data (reports->pdata[i], NULL),
                         g_bytes_get_size (reports->pdata[i]), NULL);
  if (reports)
    acuity_channel_send (guest->socket, ACUITY_MESSAGE_DONE, NULL, 0, NULL);
  else
    send_error (guest, error);
}

/* ---- Coming and going ---- */

/* The plug-in waits for the socket to close. */
static void
guest_free (gpointer data)
{
  Guest *guest = data;

  acuity_workshop_free (guest->workshop);
  g_clear_object (&guest->socket);
  g_free (guest->name);
  g_free (guest);
}

static gpointer
serve (gpointer data)
{
  Guest *guest = data;
  g_autoptr (GError) error = NULL;
  AcuityMessage type;

  for (GBytes *message; (message = acuity_channel_receive (guest->socket, &type, &error));
       g_bytes_unref (message))
    if (type == ACUITY_MESSAGE_ORDER)
      run_order (guest, message);
  if (g_error_matches (error, ACUITY_ERROR, ACUITY_ERROR_MEMORY))
    send_error (guest, error);

  g_mutex_lock (&lock);
  g_hash_table_remove (guests, guest->name);
  g_cond_broadcast (&left);
  g_mutex_unlock (&lock);
  return NULL;
}

static Guest *
admit (const char *name)
{
  g_autoptr (GThread) thread = NULL;
  Guest *guest = g_new0 (Guest, 1);

  *guest = (Guest){ g_strdup (name), acuity_listener_call (name), acuity_workshop_new () };
  if (guest->socket)
    thread = g_thread_try_new ("acuity-guest", serve, guest, NULL);
  if (thread)
    g_hash_table_insert (guests, guest->name, guest);
  else
    g_clear_pointer (&guest, guest_free);
  return guest;
}

void
acuity_guests_dismiss (void)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);
  GHashTableIter iter;
  gpointer guest;

  if (!guests)
    return;
  g_hash_table_iter_init (&iter, guests);
  while (g_hash_table_iter_next (&iter, NULL, &guest))
    g_socket_shutdown (((Guest *)guest)->socket, TRUE, TRUE, NULL);
  while (g_hash_table_size (guests) > 0)
    g_cond_wait (&left, &lock);
}

/* ---- Requests ---- */

GeglBuffer *
acuity_guest_ask (const char *name, AcuityDoorVerb verb, int slot, GeglBuffer **buffers, int count)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);
  g_autoptr (GeglBuffer) result = NULL;
  Guest *guest;

  if (!guests)
    guests = g_hash_table_new_full (g_str_hash, g_str_equal, NULL, guest_free);
  guest = g_hash_table_lookup (guests, name);
  if (!guest && (verb != ACUITY_DOOR_OPEN || !(guest = admit (name))))
    return NULL;

  for (int i = 0; i < count && (verb == ACUITY_DOOR_TAKE || verb == ACUITY_DOOR_COPY); i++)
    acuity_workshop_put (
        guest->workshop, slot + i,
        verb == ACUITY_DOOR_COPY ? gegl_buffer_dup (buffers[i]) : g_object_ref (buffers[i]), TRUE);
  if (verb == ACUITY_DOOR_PUT || verb == ACUITY_DOOR_SHOW)
    {
      if (!g_set_object (&result, acuity_workshop_get (guest->workshop, slot)))
        return NULL;
      acuity_workshop_put (guest->workshop, slot, NULL, FALSE);
    }
  /* Whole tiles change hands without a copy. */
  if (verb == ACUITY_DOOR_PUT)
    gegl_buffer_copy (result, NULL, GEGL_ABYSS_NONE, buffers[0], gegl_buffer_get_extent (result));
  acuity_channel_send_text (guest->socket, ACUITY_MESSAGE_BUILD, acuity_build, NULL);
  return verb == ACUITY_DOOR_SHOW ? g_steal_pointer (&result) : NULL;
}
