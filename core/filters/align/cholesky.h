/* Small normal equations. */
#pragma once

#include <glib.h>

#define ACUITY_MOST_UNKNOWNS 21

typedef struct
{
  int size;
  double lower[ACUITY_MOST_UNKNOWNS][ACUITY_MOST_UNKNOWNS];
} AcuityNormal;

/* In place. FALSE for a lost rank, by a test that does not depend on the unknowns' units. */
gboolean acuity_normal_factor (AcuityNormal *normal);
/* Divides by the lower factor, and returns the squared length of the result. */
double acuity_normal_substitute (const AcuityNormal *normal, double *vector);
/* Divides by both factors. */
void acuity_normal_solve (const AcuityNormal *normal, double *vector);
