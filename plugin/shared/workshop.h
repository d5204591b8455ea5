/* Runs filters on numbered GEGL buffers. It does so in GIMP's process or in the plug-in's, so what
 * it is told can be sent. */
#pragma once

#include "core/run.h"
#include "plugin/shared/buffer.h"

#define ACUITY_NO_SLOT (-1)

/* A buffer as a layer. */
typedef struct
{
  int slot;
  int x, y;
  gboolean is_coverage;
  char name[256];
} AcuityOrderInput;

typedef struct
{
  int slot; /* If it has no buffer, one is made, in the format of `model`'s. */
  int model;
  AcuityRect extent; /* In that buffer. */
  int x, y;
  gboolean is_widened; /* A new buffer has 16 bits, where the model has 8. */
  gboolean is_light;   /* It has linear floats. */
} AcuityOrderSink;

typedef struct
{
  AcuityOrderSink sink;
  AcuityRect area;
  gboolean keeps_facts; /* Those of the last order hold for this one. */
} AcuityOrderHead;

GBytes *acuity_order_new (const AcuityFilter *filter, gconstpointer settings,
                          const AcuityOrderHead *head, const AcuityOrderInput *inputs, int count);

typedef struct AcuityWorkshop AcuityWorkshop;

AcuityWorkshop *acuity_workshop_new (void);
void acuity_workshop_free (AcuityWorkshop *workshop);

/* Not while an order runs. Takes `buffer`; NULL empties the slot. */
void acuity_workshop_put (AcuityWorkshop *workshop, int slot, GeglBuffer *buffer,
                          gboolean any_thread);
/* Or NULL. */
GeglBuffer *acuity_workshop_get (const AcuityWorkshop *workshop, int slot);

/* Returns the task's reports, which may be none, or NULL after an error. */
GPtrArray *acuity_workshop_run (AcuityWorkshop *workshop, GBytes *order, AcuityJob *job,
                                GError **error);
