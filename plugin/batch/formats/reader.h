/* Steps through a file's bytes. Past the end it gives zeros, and remembers that it was there, so
 * that a walk needs no checks of its own but one in each loop. */
#pragma once

#include <glib.h>

typedef struct
{
  const guint8 *bytes;
  guint64 size, at;
  gboolean is_little_endian;
  gboolean is_cut;
} AcuityReader;

static inline void
acuity_seek (AcuityReader *in, guint64 at)
{
  in->is_cut |= at > in->size;
  in->at = MIN (at, in->size);
}

static inline void
acuity_skip (AcuityReader *in, guint64 count)
{
  acuity_seek (in, count > in->size ? G_MAXUINT64 : in->at + count);
}

/* An unsigned number of `size` bytes. */
static inline guint64
acuity_take (AcuityReader *in, int size)
{
  const guint64 start = in->at;
  guint64 number = 0;

  acuity_skip (in, size);
  for (int i = 0; i < size && !in->is_cut; i++)
    number = number << 8 | in->bytes[start + (in->is_little_endian ? size - 1 - i : i)];
  return number;
}

static inline guint64
acuity_take_at (AcuityReader *in, guint64 at, int size)
{
  acuity_seek (in, at);
  return acuity_take (in, size);
}

static inline gboolean
acuity_has_bytes (const AcuityReader *in, guint64 at, const char *bytes, gsize size)
{
  return at <= in->size && size <= in->size - at && memcmp (in->bytes + at, bytes, size) == 0;
}

/* Whether a string literal, which may hold zeros, is at `at`. */
#define ACUITY_HAS(in, at, literal) acuity_has_bytes (in, at, literal, sizeof (literal) - 1)
