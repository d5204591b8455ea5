/* Normal equations with a few unknowns for each frame, which only ties connect, and a few that all
 * frames share. The frames are numbered breadth first, so that the factor stays in a band. */
#pragma once

#include "core/filters/align/cholesky.h"
#include "core/filters/stitch/scene.h"

typedef struct
{
  int count, each, size;
  int *ranks;     /* Of the frames. */
  int *firsts;    /* For each row, the first column that it holds. */
  gsize *origins; /* Where its diagonal is among the values. */
  double *values, *factor;
  double *right, *solution;
} AcuitySparse;

/* It is all 0. Clear it even after a failure. */
gboolean acuity_sparse_init (AcuitySparse *sparse, const AcuityStitchScene *scene, int each,
                             int shared, GError **error);
void acuity_sparse_clear (AcuitySparse *sparse);
void acuity_sparse_reset (const AcuitySparse *sparse);

static inline int
acuity_sparse_own (const AcuitySparse *sparse, int frame, int unknown)
{
  return sparse->ranks[frame] * sparse->each + unknown;
}

static inline int
acuity_sparse_shared (const AcuitySparse *sparse, int unknown)
{
  return sparse->count * sparse->each + unknown;
}

/* How much has been asked of an unknown. */
static inline double
acuity_sparse_weight (const AcuitySparse *sparse, int unknown)
{
  return sparse->values[sparse->origins[unknown]];
}

/* The equations of one tie, in some of the unknowns, each at most once. */
typedef struct
{
  AcuityNormal normal;
  double right[ACUITY_MOST_UNKNOWNS];
  int unknowns[ACUITY_MOST_UNKNOWNS];
} AcuityBlock;

/* Asks that the unknowns times `slopes` be `wanted`. */
static inline void
acuity_block_observe (AcuityBlock *block, const double *slopes, double wanted, double weight)
{
  for (int i = 0; i < block->normal.size; i++)
    {
      const double own = weight * slopes[i];

      for (int j = 0; j <= i; j++)
        block->normal.lower[i][j] += own * slopes[j];
      block->right[i] += own * wanted;
    }
}

void acuity_sparse_add (const AcuitySparse *sparse, const AcuityBlock *block);
/* Asks that one unknown be `wanted`. */
void acuity_sparse_pull (const AcuitySparse *sparse, int unknown, double wanted, double weight);

/* With the diagonal raised by this share. An unknown that nothing fixes comes out as 0. */
void acuity_sparse_solve (const AcuitySparse *sparse, double damping);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuitySparse, acuity_sparse_clear)
