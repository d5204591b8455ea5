/* Which back end a piece of work should go to. */
#pragma once

#include "core/job.h"
#include "core/params.h"

/* Saved in XCF files: only append. */
typedef enum
{
  ACUITY_DEVICE_AUTO,
  ACUITY_DEVICE_CPU,
  ACUITY_DEVICE_CUDA,
} AcuityDevice;

extern const AcuityChoice acuity_device_choices[];

/* The `device` row of a filter's parameter table. */
#define ACUITY_PARAM_DEVICE(Settings)                                                              \
  { "device",                                                                                      \
    N_ ("De_vice"),                                                                                \
    N_ ("Where to compute; automatic takes the device that finishes first"),                       \
    ACUITY_PARAM_CHOICE,                                                                           \
    .offset = offsetof (Settings, device),                                                         \
    .choices = acuity_device_choices }

/* What some work takes, in terms that hold for every machine. */
typedef struct
{
  double core_seconds; /* On one Zen 3 core with AVX2. */
  double card_seconds; /* In the kernels, on an H100. */
  double bus_bytes;    /* To the card and back. */
} AcuityCost;

/* The seconds that such a card saves, beside so many cores. */
double acuity_card_saving (AcuityCost cost, double cores, AcuitySpeed card);

/* Resolves `device` by the speeds that both back ends measure here. Where `gpu` would only pay for
 * its start over later jobs, it is started in the background, and this one gets the processor. */
const AcuityBackend *acuity_device_choose (AcuityDevice device, const AcuityBackend *gpu,
                                           AcuityCost cost, const AcuityJob *job);

/* Starts the GPU in the background, if it is cold. */
void acuity_device_start (const AcuityBackend *gpu);
/* Waits for that. The process must, before it ends. */
void acuity_device_settle (void);
