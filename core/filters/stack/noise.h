/* The noise in the difference of two layers. Whatever moved only adds to that, so the estimates go
 * by its quietest parts. */
#pragma once

#include "core/filters/stack/agree.h"

/* The first level of `agreement` holds the difference itself, for a `guide` of its size. Sets the
 * link's noise for each tone. */
void acuity_stack_fit_noise (const AcuityStackAgreement *agreement, const AcuityImage *guide,
                             AcuityStackLink *link);

/* On the way to lighter layers, the guide keeps the noise that the link `before` has raised. */
void acuity_stack_inherit_noise (const AcuityStackLink *before, int colors, AcuityStackLink *link);

/* Now it holds the difference in units of that noise, and has been weighed. Sets the limits. */
void acuity_stack_fit_limits (const AcuityStackAgreement *agreement, const AcuityImage *guide,
                              AcuityStackLink *link);
