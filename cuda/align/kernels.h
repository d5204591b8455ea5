#pragma once

#include "core/filters/align/formulas.h"
#include "cuda/kernel.h"

/* A block compares its queries, one a thread, with this many candidates. */
#define ACUITY_ALIGN_CHUNK 128

typedef struct
{
  const uint32_t *queries, *candidates;
  int n_queries, n_candidates;
  AcuityNearest *nearest; /* A row of all queries for each chunk. The first takes the result. */
} AcuityNearestArgs;
