/* The map from one frame to another, and whether to believe it. */
#pragma once

#include "core/filters/align/fit.h"
#include "core/filters/align/study.h"

/* A later failure is one that came further. */
typedef enum
{
  ACUITY_VERDICT_BLANK,
  ACUITY_VERDICT_UNRELATED,
  ACUITY_VERDICT_DEGENERATE,
  ACUITY_VERDICT_WRONG_MODEL,
  ACUITY_VERDICT_ALIGNED,
} AcuityVerdict;

typedef enum
{
  ACUITY_BY_KEYPOINTS,
  ACUITY_BY_STARS,
  ACUITY_BY_BODY,
} AcuityBasis;

typedef struct
{
  AcuityVerdict verdict;
  AcuityMatrix matrix;
  GArray *inliers;   /* AcuityPair */
  gboolean is_rough; /* The model cannot follow the motion, and is the nearest to it. */
  gboolean is_refined;
  double
      sharpness; /* Once refined: the logarithm of the ratio of the first frame's to the other's. */
  AcuityBasis basis;
  /* Under stars: the way of the ground, if there is any; and whether more than stars has moved. */
  AcuityMatrix ground;
  gboolean ground_has_moved, has_texture;
} AcuityLink;

#define ACUITY_FEWEST_INLIERS 10
/* Inliers on less of the frame than this may be a caption or a logo on two different pictures. */
#define ACUITY_SMALL_EXTENT 0.1

/* From the keypoints alone. */
AcuityLink acuity_link_find (AcuityLane *lane, AcuityModel model, const AcuityStudy *from,
                             const AcuityStudy *to);
/* Reads both frames to refine an aligned link, which may lose that verdict. */
void acuity_link_refine (AcuityLink *link, AcuityModel model, const AcuityStudy *from,
                         const AcuityStudy *to, int threads);
void acuity_link_clear (AcuityLink *link);

/* The median of the inliers' distances, in pixels. */
double acuity_link_residual (const AcuityLink *link);

/* The area of the rectangle that has the inliers' covariance, as a share of the frame's. */
double acuity_link_extent (const AcuityLink *link, AcuityRect rect);
/* Refuses an aligned link whose model leaves it too far off. */
void acuity_link_check_model (AcuityLink *link, AcuityRect rect);

/* To follow a layer's name. */
const char *acuity_verdict_explain (AcuityVerdict verdict);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityLink, acuity_link_clear)
