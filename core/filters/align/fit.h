/* Fitting the five models to pairs of points. */
#pragma once

#include "core/filters/align/matrix.h"
#include "core/filters/align/settings.h"

typedef struct
{
  double xx, xy, yy;
} AcuitySymmetric;

/* The weight is the inverse of the covariance at `to`. */
typedef struct
{
  AcuityPoint from, to;
  AcuitySymmetric weight;
} AcuityPair;

#define ACUITY_MAX_SAMPLE 4

/* How many numbers fix the model, and how many pairs. */
int acuity_fit_freedom (AcuityModel model);
int acuity_fit_sample_size (AcuityModel model);
/* The map through that many. Not finite, or not plausible, where they are degenerate. */
AcuityMatrix acuity_fit_sample (AcuityModel model, const AcuityPair *pairs);

/* One Gauss-Newton step towards the weighted least squares. FALSE, with `matrix` as it was, where
 * the pairs do not fix the model. */
gboolean acuity_fit_improve (AcuityModel model, const AcuityPair *pairs, int count,
                             AcuityMatrix *matrix);

/* The largest standard error of such a fit at the corners of `rect`, which lies among the `to`
 * points; or infinity. */
double acuity_fit_uncertainty (AcuityModel model, const AcuityPair *pairs, int count,
                               const AcuityMatrix *matrix, AcuityRect rect);
