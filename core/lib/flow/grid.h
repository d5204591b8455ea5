/* The flow at one size of the pictures: a grid of nodes, each the centre of a patch. */
#pragma once

#include "core/lib/flow/patch.h"
#include "core/parallel.h"

#define ACUITY_FLOW_STRIDE 6

typedef struct
{
  float xx, xy, yy; /* An inverse covariance. */
} AcuityCertainty;

typedef struct
{
  AcuityLikeness likeness;
  AcuityCertainty certainty; /* Of what the patch has measured. */
  AcuityOffset aim;          /* That times the displacement that it has measured. */
  AcuityOffset old_flow;     /* At the coarser size. */
  /* In pixels: how much more the moving picture is out of focus, here and as the coarser size saw
   * it. */
  float haze, old_haze;
  float focus;       /* The logarithm of its slope's sharpness, or NaN. */
  float ties[2];     /* To the next node of its row, and of its column. */
  gboolean was_lost; /* At the coarser size. */
  gboolean is_lost;  /* What the fixed picture shows here was not found in the moving one. */
  gboolean is_found; /* Where neither holds, the patch says too little. */
} AcuityNode;

typedef struct
{
  const AcuityPlane *pictures; /* The fixed and the moving one. */
  int width, height, threads;
  int level; /* How often the pictures were halved. */
  AcuityNode *nodes;
  AcuityOffset *flow, *spare;
  int *labels;      /* Scratch: two for each node. */
  float noise;      /* A usual residual. */
  float contrast;   /* The variance of the nodes' levels. */
  gboolean is_calm; /* The flow has no edges. */
} AcuityNodes;

/* Starts from the flow at half the size, or from none if `coarser` is NULL. */
gboolean acuity_nodes_init (AcuityNodes *grid, const AcuityPlane pictures[2],
                            const AcuityNodes *coarser, int level, int threads, GError **error);
void acuity_nodes_clear (AcuityNodes *grid);

/* The steps, in their order. */
void acuity_nodes_estimate_noise (AcuityNodes *grid);
/* Nodes try their neighbours' displacements, and those within `radius` pixels of their own. */
void acuity_nodes_search (AcuityNodes *grid, int radius);
/* Each patch says where it would go, how sure that is, and whether it is lost. */
void acuity_nodes_measure (AcuityNodes *grid);
/* Loses the nodes that contradict others, and gives all lost ones the flow around them. */
gboolean acuity_nodes_sieve (AcuityNodes *grid, GError **error);
/* The flow that best joins the patches' say with being smooth, except at edges. */
void acuity_nodes_smooth (AcuityNodes *grid);
/* Large in a focus series, and small where a whole frame is shaken. */
float acuity_nodes_haze_deviation (const AcuityNodes *grid);
/* Whether the pictures have their focus in different places. */
gboolean acuity_nodes_are_refocused (const AcuityNodes *grid);
/* For such pictures: keeps only the flow of large parts. */
void acuity_nodes_calm (AcuityNodes *grid);
/* Lost nodes between two motions take one of them. */
void acuity_nodes_take_sides (AcuityNodes *grid);
/* The flow of each pixel of `pictures`, which have the grid's size halved `halvings` times. */
void acuity_nodes_densify (const AcuityNodes *grid, const AcuityPlane pictures[2], int halvings,
                           AcuityOffset *offsets);

/* A displacement near `from` that fits the node better. */
AcuityOffset acuity_nodes_step (const AcuityNodes *grid, int x, int y, AcuityOffset from);

/* Between the nodes, whose centres are whole numbers. */
AcuityOffset acuity_offsets_between (const AcuityOffset *offsets, int width, int height, float x,
                                     float y);

static inline AcuityLikeness
acuity_nodes_compare (const AcuityNodes *grid, int x, int y, AcuityOffset by, AcuitySlope *slope)
{
  const int rim = (ACUITY_FLOW_PATCH - ACUITY_FLOW_STRIDE) / 2;

  return acuity_patch_compare (grid->pictures, x * ACUITY_FLOW_STRIDE - rim,
                               y * ACUITY_FLOW_STRIDE - rim, by, slope);
}

/* What is left between two patches. Their levels count a little, since exposures differ. */
static inline float
acuity_likeness_cost (const AcuityLikeness *likeness)
{
  return likeness->residual + 0.1F * likeness->excess * likeness->excess;
}

static inline gboolean
acuity_nodes_hold (const AcuityNodes *grid, int x, int y)
{
  return x >= 0 && x < grid->width && y >= 0 && y < grid->height;
}

/* For work of about a patch for each node. */
static inline void
acuity_nodes_share_rows (const AcuityNodes *grid, AcuityRangeFunc func, gpointer data)
{
  acuity_parallel (MIN (grid->threads, grid->width * grid->height / 256), grid->height, func, data);
}

/* After a pass that has written the new flow there. */
static inline void
acuity_nodes_take_spare (AcuityNodes *grid)
{
  AcuityOffset *last = grid->flow;

  grid->flow = grid->spare;
  grid->spare = last;
}

/* Squared. */
static inline float
acuity_offsets_apart (AcuityOffset a, AcuityOffset b)
{
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityNodes, acuity_nodes_clear)
