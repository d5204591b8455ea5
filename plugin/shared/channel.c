#include "plugin/shared/channel.h"

#include "core/error.h"
#include "core/memory.h"

typedef struct
{
  guint64 type, size;
} Header;

const char *
acuity_door_pad (int index)
{
  g_autofree char *name = g_strdup_printf ("aux%d", index + 1);

  return index == 0 ? "aux" : g_intern_string (name);
}

static gboolean
transfer (GSocket *socket, char *data, gsize size, gboolean sends, GError **error)
{
  for (gssize done = 0; size > 0; data += done, size -= done)
    {
      done = sends ? g_socket_send (socket, data, size, NULL, NULL)
                   : g_socket_receive (socket, data, size, NULL, NULL);
      if (done <= 0)
        return acuity_refuse (error, _ ("The connection with Acuity's module in GIMP was lost."));
    }
  return TRUE;
}

gboolean
acuity_channel_send (GSocket *socket, AcuityMessage type, gconstpointer data, gsize size,
                     GError **error)
{
  return transfer (socket, (char *)&(Header){ type, size }, sizeof (Header), TRUE, error)
         && transfer (socket, (char *)data, size, TRUE, error);
}

GBytes *
acuity_channel_receive (GSocket *socket, AcuityMessage *type, GError **error)
{
  acuity_autorelease char *data = NULL;
  Header header;

  if (!transfer (socket, (char *)&header, sizeof header, FALSE, error)
      || !(data = acuity_host_allocate (header.size, error))
      || !transfer (socket, data, header.size, FALSE, error))
    return NULL;
  *type = header.type;
  return acuity_host_bytes (g_steal_pointer (&data), header.size);
}
