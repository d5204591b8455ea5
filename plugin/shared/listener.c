/* A Unix socket, in a folder that only this user can enter. */
#include "plugin/shared/listener.h"

#include <glib/gstdio.h>

static GSocket *
socket_new (void)
{
  return g_socket_new (G_SOCKET_FAMILY_UNIX, G_SOCKET_TYPE_STREAM, 0, NULL);
}

gboolean
acuity_listener_open (AcuityListener *listener)
{
  g_autofree char *folder = g_dir_make_tmp ("acuity-XXXXXX", NULL);
  g_autoptr (GSocketAddress) address = NULL;

  if (!folder)
    return FALSE;
  *listener = (AcuityListener){ socket_new (), g_build_filename (folder, "socket", NULL) };
  address = g_unix_socket_address_new (listener->name);
  return listener->socket && g_utf8_validate (listener->name, -1, NULL)
         && g_socket_bind (listener->socket, address, FALSE, NULL)
         && g_socket_listen (listener->socket, NULL);
}

GSocket *
acuity_listener_accept (const AcuityListener *listener)
{
  return acuity_socket_has_news (listener->socket) ? g_socket_accept (listener->socket, NULL, NULL)
                                                   : NULL;
}

void
acuity_listener_clear (AcuityListener *listener)
{
  if (listener->name)
    {
      g_autofree char *folder = g_path_get_dirname (listener->name);

      g_unlink (listener->name);
      g_rmdir (folder);
    }
  g_clear_object (&listener->socket);
  g_clear_pointer (&listener->name, g_free);
}

GSocket *
acuity_listener_call (const char *name)
{
  g_autoptr (GSocketAddress) address = g_unix_socket_address_new (name);
  g_autoptr (GSocket) socket = socket_new ();

  return socket && g_socket_connect (socket, address, NULL, NULL) ? g_steal_pointer (&socket)
                                                                  : NULL;
}

gboolean
acuity_socket_has_news (GSocket *socket)
{
  return g_socket_condition_check (socket, G_IO_IN) != 0;
}
