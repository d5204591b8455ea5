/* A back end is a device with an instruction set: its memory, its lanes, and the way there and back
 * for pixels. What is computed on it belongs to the filters; see stages.h. */
#pragma once

#include "core/format.h"
#include "core/stages.h"

typedef enum
{
  ACUITY_BACKEND_ABSENT,
  ACUITY_BACKEND_COLD, /* The first lane will pay for starting it, and may find that it cannot. */
  ACUITY_BACKEND_READY,
} AcuityBackendState;

typedef struct
{
  double arithmetic; /* In cores or in cards of the kind that AcuityCost is given for. */
  double bus;        /* Bytes a second, to a card. */
} AcuitySpeed;

struct AcuityBackend
{
  const char *name;
  AcuityBackendKind kind;
  gboolean is_gpu;

  AcuityBackendState (*get_state) (void);
  /* A line for users, such as the card's name. Starts a cold back end. */
  char *(*describe) (GError **error);
  /* Times a few milliseconds of work, on all of the lane's threads. */
  AcuitySpeed (*measure) (AcuityLane *lane);
  /* Makes it cold again, unless a lane or any memory of it is left. NULL for the processor. */
  void (*stop) (void);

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
  /* Takes interleaved floats into a space by the sRGB curve, in place. Only the processor's. */
  void (*apply_srgb) (float *pixels, gsize count, int channels, AcuitySpace to);
};

/* The processor's: those that it can run, plainest first, ending with NULL. */
const AcuityBackend *const *acuity_cpu_backends (void);
/* The fastest of them, or the one that the variable ACUITY_CPU names. */
const AcuityBackend *acuity_cpu_backend (void);

/* Never NULL, and starts nothing. It loads the driver at run time, and without a usable card its
 * lanes fail with ACUITY_ERROR_NO_GPU. */
const AcuityBackend *acuity_cuda_backend (void);
