/* The stages that SIFT asks of a back end. Images may be views into larger ones. */
#pragma once

#include "core/lib/sift/histograms.h"
#include "core/stages.h"

#include <glib.h>

/* From one plane of `levels` to another. The source is mirrored at the edges of `known`, and
 * nothing outside that is used. What lies beside `wanted` in its rows may be overwritten. */
typedef struct
{
  AcuityImage levels;
  int from, to;
  AcuityRect known, wanted;
} AcuitySiftBlur;

/* Spots in the back end's memory, in no particular order. */
typedef struct
{
  AcuitySiftSpot *spots;
  int count;
} AcuitySiftList;

typedef struct
{
  /* From unpacked pixels to one plane of the same size. */
  void (*grey) (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to);
  /* One bit in host memory for each pixel, set where it is hidden. The lowest bit is leftmost. */
  void (*mark_hidden) (AcuityLane *lane, const AcuityImage *from, guint32 *words, gsize pitch);

  /* `to` (x, y) is `from` at (x / 2, y / 2), interpolated, or at (2 x, 2 y). */
  void (*enlarge) (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to);
  void (*halve) (AcuityLane *lane, const AcuityImage *from, const AcuityImage *to);
  void (*blur) (AcuityLane *lane, const AcuitySiftBlur *blur, const AcuitySiftGaussian *gaussian);

  /* These two return how many spots there are, and store as many as `room` holds. */
  int (*detect) (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList room);
  int (*orient) (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList from,
                 AcuitySiftList room);

  /* Writes to the back end's memory. */
  void (*describe) (AcuityLane *lane, const AcuitySiftPyramid *pyramid, AcuitySiftList list,
                    AcuityDescriptor kind, guint8 *descriptors);
  /* From there to the host's, which is complete on return. */
  void (*fetch) (AcuityLane *lane, const void *from, void *to, gsize bytes);
} AcuitySiftStages;

ACUITY_DECLARE_STAGES (AcuitySiftStages, sift);
