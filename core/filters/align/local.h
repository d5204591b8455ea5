/* What is left to do after a frame's matrix. */
#pragma once

#include "core/filters/align/link.h"
#include "core/filters/align/overlay.h"
#include "core/lib/flow/field.h"

typedef struct
{
  const AcuityStudy *reference;
  AcuityPose poses[2]; /* The frame's partner, and the frame. */
  const AcuityLink *link;
  const GArray *matches; /* As the alignment has them. */
  AcuityMatrix ground;   /* And so. */
  gboolean only_if_better;
  int most_nodes;
} AcuityLocalTask;

/* All 0 without a field. */
typedef struct
{
  double reach; /* In pixels: few of the field's displacements are longer. */
  gboolean has_ground;
  /* In the frame's pixels: how far within its matrix's outline it may end, at the start and the end
   * of each side, clockwise from the top; and how far past that outline. */
  double lost[4][2];
  AcuityMargins gained;
} AcuityLocalFit;

/* The field lies in the reference's image coordinates, and may come out without nudges. */
gboolean acuity_local_find (const AcuityLocalTask *task, const AcuityJob *job, AcuityField *field,
                            AcuityLocalFit *fit, GError **error);
