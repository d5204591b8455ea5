/* A back end is a table of whole stages on buffers that stay on their device. Algorithms are
 * written once, as sequences of these. */
#pragma once

#include "core/filters/align/stages.h"
#include "core/filters/convolve/stages.h"
#include "core/filters/photo/stages.h"
#include "core/filters/render/stages.h"
#include "core/filters/stack/stages.h"
#include "core/format.h"
#include "core/lib/sift/stages.h"

typedef enum
{
  ACUITY_BACKEND_ABSENT,
  ACUITY_BACKEND_COLD, /* The first lane will pay for starting it, and may find that it cannot. */
  ACUITY_BACKEND_READY,
} AcuityBackendState;

/* Stages return nothing. A failure is kept in the lane, and later stages on it do no harm. */
typedef struct
{
  const char *name;
  gboolean is_gpu;

  AcuityBackendState (*get_state) (void);
  /* A line for users, such as the card's name. Starts a cold back end. */
  char *(*describe) (GError **error);

  void (*open_lane) (AcuityLane *lane);
  void (*close_lane) (AcuityLane *lane);
  /* Returns once all of the lane's stages have run. */
  void (*wait) (AcuityLane *lane);
  gpointer (*allocate) (AcuityLane *lane, gsize bytes);
  void (*release) (gpointer memory);

  /* Host pixels to planes, with colour multiplied by alpha. */
  void (*unpack) (AcuityLane *lane, AcuityPixels from, const AcuityFormat *format,
                  const AcuityImage *to);
  /* Planes of straight colour to host pixels, which are complete on return. */
  void (*pack) (AcuityLane *lane, const AcuityImage *from, const AcuityFormat *format,
                AcuityPixels to);

  AcuityRenderStages render;
  AcuityConvolveStages convolve;
  AcuitySiftStages sift;
  AcuityAlignStages align;
  AcuityStackStages stack;
  AcuityPhotoStages photo;
} AcuityBackend;
