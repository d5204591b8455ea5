/* A port on the loopback interface: the path of a Unix socket is too short for some users' folders.
 * The name is that port and a secret, and a caller first says the whole name. */
#include "plugin/shared/listener.h"

#include <gio/gnetworking.h>

#define LONGEST_WAIT (2 * G_TIME_SPAN_SECOND)

static GSocket *
socket_new (void)
{
  return g_socket_new (G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
}

static GSocketAddress *
address_of (guint port)
{
  return g_inet_socket_address_new_from_string ("127.0.0.1", port);
}

/* Without this, a message would wait behind its own header. */
static gboolean
hasten (GSocket *socket)
{
  return g_socket_set_option (socket, IPPROTO_TCP, TCP_NODELAY, TRUE, NULL);
}

gboolean
acuity_listener_open (AcuityListener *listener)
{
  g_autoptr (GSocketAddress) any = address_of (0);
  g_autoptr (GSocketAddress) bound = NULL;
  g_autofree char *secret = g_uuid_string_random ();

  listener->socket = socket_new ();
  if (!listener->socket || !g_socket_bind (listener->socket, any, FALSE, NULL)
      || !g_socket_listen (listener->socket, NULL)
      || !(bound = g_socket_get_local_address (listener->socket, NULL)))
    return FALSE;
  listener->name = g_strdup_printf (
      "%d:%s", g_inet_socket_address_get_port (G_INET_SOCKET_ADDRESS (bound)), secret);
  return TRUE;
}

GSocket *
acuity_listener_accept (const AcuityListener *listener)
{
  const gsize length = strlen (listener->name);
  g_autofree char *said = g_malloc0 (length + 1);
  g_autoptr (GSocket) socket = acuity_socket_has_news (listener->socket)
                                   ? g_socket_accept (listener->socket, NULL, NULL)
                                   : NULL;

  if (socket && acuity_socket_has_news (socket))
    g_socket_receive (socket, said, length, NULL, NULL);
  return g_str_equal (said, listener->name) && hasten (socket) ? g_steal_pointer (&socket) : NULL;
}

void
acuity_listener_clear (AcuityListener *listener)
{
  g_clear_object (&listener->socket);
  g_clear_pointer (&listener->name, g_free);
}

GSocket *
acuity_listener_call (const char *name)
{
  g_autoptr (GSocketAddress) address = address_of (g_ascii_strtoull (name, NULL, 10));
  g_autoptr (GSocket) socket = socket_new ();

  return socket && hasten (socket) && g_socket_connect (socket, address, NULL, NULL)
                 && g_socket_send (socket, name, strlen (name), NULL, NULL) > 0
             ? g_steal_pointer (&socket)
             : NULL;
}

gboolean
acuity_socket_has_news (GSocket *socket)
{
  return g_socket_condition_timed_wait (socket, G_IO_IN, LONGEST_WAIT, NULL, NULL);
}
