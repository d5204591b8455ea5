/* Files that the build puts into the binary. */
#pragma once

#include <stdint.h>
#include <string.h>

/* A list ends with an empty one. */
typedef struct
{
  const char *name; /* The file's, without its suffix. */
  const void *data;
} AcuityEmbedded;

/* The data of the one that `name` names, up to any dot; or NULL. */
static inline const void *
acuity_embedded_find (const AcuityEmbedded *list, const char *name)
{
  const size_t length = strcspn (name, ".");

  while (list->name && (strlen (list->name) != length || strncmp (list->name, name, length) != 0))
    list++;
  return list->data;
}
