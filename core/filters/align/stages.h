/* The stages that alignment asks of a back end. */
#pragma once

#include "core/filters/align/arguments.h"
#include "core/stages.h"

#include <glib.h>

/* In host memory, ACUITY_ALIGN_DESCRIPTOR bytes each. */
typedef struct
{
  const guint8 *bytes;
  int count;
} AcuityDescriptors;

typedef struct
{
  /* From unpacked pixels to one plane of their mean luma, which is `step` times smaller. */
  void (*reduce) (AcuityLane *lane, const AcuityReduction *reduction);
  /* Fills one entry in host memory for each query. Neither list is empty. */
  void (*find_nearest) (AcuityLane *lane, AcuityDescriptors queries, AcuityDescriptors candidates,
                        AcuityNearest *nearest);
  /* The warp's `lanczos`, `field` and `mesh` are in host memory. */
  void (*warp) (AcuityLane *lane, const AcuityWarp *warp);
} AcuityAlignStages;

ACUITY_DECLARE_STAGES (AcuityAlignStages, align);
