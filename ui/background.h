/* Work for a dialog, on another thread, where only the newest request matters. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  void (*work) (gpointer request, GCancellable *cancellable); /* On another thread. */
  void (*done) (gpointer request, gpointer data); /* In the main loop, unless it was overtaken. */
  GDestroyNotify free_request;
  gpointer data;

  GCancellable *running;
  gpointer waiting;
} AcuityBackground;

/* Cancels earlier requests, and takes this one. NULL only cancels. */
void acuity_background_request (AcuityBackground *background, gpointer request);

/* Cancels, and runs the main loop until the thread has stopped. */
void acuity_background_stop (AcuityBackground *background);
