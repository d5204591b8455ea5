/* How the module's socket finds the plug-in's, and no other program's does. */
#pragma once

#include <gio/gio.h>

typedef struct
{
  GSocket *socket;
  char *name; /* In UTF-8. No other listener has it. */
} AcuityListener;

/* `listener` must be zeroed. */
gboolean acuity_listener_open (AcuityListener *listener);
/* For a call that has been made already. Or NULL. */
GSocket *acuity_listener_accept (const AcuityListener *listener);
void acuity_listener_clear (AcuityListener *listener);

/* Or NULL. */
GSocket *acuity_listener_call (const char *name);

/* Whether what has been sent, or called, is there. On Windows it may still be on its way. */
gboolean acuity_socket_has_news (GSocket *socket);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityListener, acuity_listener_clear)
