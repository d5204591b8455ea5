#include "ui/background.h"

typedef struct
{
  AcuityBackground *background;
  gpointer request;
} Turn;

static void start_waiting (AcuityBackground *background);

static void
work (GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
  Turn *turn = data;

  turn->background->work (turn->request, cancellable);
  g_task_return_boolean (task, TRUE);
}

static void
finish (GObject *source, GAsyncResult *result, gpointer data)
{
  g_autofree Turn *turn = data;
  AcuityBackground *background = turn->background;
  g_autoptr (GCancellable) cancellable = g_steal_pointer (&background->running);

  if (!g_cancellable_is_cancelled (cancellable))
    background->done (turn->request, background->data);
  background->free_request (turn->request);
  start_waiting (background);
}

static void
start_waiting (AcuityBackground *background)
{
  g_autoptr (GTask) task = NULL;
  Turn *turn;

  if (background->running || !background->waiting)
    return;
  turn = g_new (Turn, 1);
  *turn = (Turn){ background, g_steal_pointer (&background->waiting) };
  background->running = g_cancellable_new ();
  task = g_task_new (NULL, background->running, finish, turn);
  g_task_set_task_data (task, turn, NULL);
  g_task_run_in_thread (task, work);
}

void
acuity_background_request (AcuityBackground *background, gpointer request)
{
  g_cancellable_cancel (background->running);
  g_clear_pointer (&background->waiting, background->free_request);
  background->waiting = request;
  start_waiting (background);
}

void
acuity_background_stop (AcuityBackground *background)
{
  acuity_background_request (background, NULL);
  while (background->running)
    g_main_context_iteration (NULL, TRUE);
}
