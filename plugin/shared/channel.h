/* The line between the plug-in and the module in GIMP's process: a local socket, which carries
 * orders and reports but no layer. GIMP cancels a plug-in by killing it, and the line's end tells
 * of that.
 */
#pragma once

#include <gio/gio.h>

/* What the plug-in reaches through GIMP. In 3.2 a plug-in can use no hidden operation, but one
 * whose name starts so is still kept out of GIMP's lists. Its input pads are "aux", "aux2" and so
 * on. */
#define ACUITY_DOOR "gimp-acuity:door"
#define ACUITY_DOOR_PADS 64

/* Its property "request" is a verb, a slot, how many pads are in use, and the listener's name. */
#define ACUITY_DOOR_REQUEST "%c %d %d %s"

typedef enum
{
  ACUITY_DOOR_OPEN = 'o', /* Connects to the socket. */
  ACUITY_DOOR_TAKE = 't', /* The buffers on the pads, into the slots from that one on. */
  ACUITY_DOOR_COPY = 'c', /* The same, but copies of them. */
  ACUITY_DOOR_PUT = 'p',  /* That slot's pixels, into the buffer on the first pad. */
  ACUITY_DOOR_SHOW = 's', /* That slot's pixels are the operation's output. */
} AcuityDoorVerb;

const char *acuity_door_pad (int index);

typedef enum
{
  /* From the plug-in. */
  ACUITY_MESSAGE_ORDER,
  ACUITY_MESSAGE_CANCEL,

  /* From the module. A request is answered with its build; an order ends with DONE or ERROR. */
  ACUITY_MESSAGE_BUILD,
  ACUITY_MESSAGE_PROGRESS, /* A double. */
  ACUITY_MESSAGE_NOTICE,
  ACUITY_MESSAGE_REPORT,
  ACUITY_MESSAGE_DONE,
  ACUITY_MESSAGE_ERROR, /* The AcuityError as a digit, and the text. */
} AcuityMessage;

/* Differs between any two builds that might not understand each other. */
extern const char acuity_build[];

gboolean acuity_channel_send (GSocket *socket, AcuityMessage type, gconstpointer data, gsize size,
                              GError **error);

static inline gboolean
acuity_channel_send_text (GSocket *socket, AcuityMessage type, const char *text, GError **error)
{
  return acuity_channel_send (socket, type, text, strlen (text) + 1, error);
}

/* Waits for a message. The line's end is an error. */
GBytes *acuity_channel_receive (GSocket *socket, AcuityMessage *type, GError **error);
