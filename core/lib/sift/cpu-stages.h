/* The groups of SIFT's stages on the processor, for one instruction set. */
#pragma once

#include "core/cpu/stages.h"
#include "core/lib/sift/stages.h"

#define acuity_add_sift_blur_stage ACUITY_FOR_ISA (acuity_add_sift_blur_stage)
#define acuity_add_sift_detect_stage ACUITY_FOR_ISA (acuity_add_sift_detect_stage)
#define acuity_add_sift_histogram_stages ACUITY_FOR_ISA (acuity_add_sift_histogram_stages)

void acuity_add_sift_blur_stage (AcuitySiftStages *stages);
void acuity_add_sift_detect_stage (AcuitySiftStages *stages);
void acuity_add_sift_histogram_stages (AcuitySiftStages *stages);

/* Counts a spot, and stores it if there is room. For any thread. */
static inline void
acuity_sift_append (AcuitySiftList room, int *count, const AcuitySiftSpot *spot)
{
  int index = g_atomic_int_add (count, 1);

  if (index < room.count)
    room.spots[index] = *spot;
}
