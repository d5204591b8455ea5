/* Keypoints. Its inputs are the layer, and the image's selection unless that is empty. It writes
 * the files that the settings name, and draws the points if it has a sink. */
#pragma once

#include "core/filter.h"
#include "core/filters/keypoints/settings.h"

/* What it reports. */
enum
{
  ACUITY_REPORT_POINTS,  /* AcuityKeypoint, in the layer's own coordinates. */
  ACUITY_REPORT_PATCHES, /* AcuityPatch; only for a contact sheet. */
};

extern const AcuityFilter acuity_keypoints_filter;

/* What to tell a user when no points were found in this area. */
const char *acuity_keypoints_explain_nothing (AcuityRect area);
