/* One piece of a preview, made on another thread: read or filtered at full size, and then cut into
 * blocks for the screen. */
#pragma once

#include "ui/preview/blocks.h"
#include "ui/view.h"

/* It counts references, and is for the main loop to make and to release. */
AcuityScene *acuity_scene_new (const AcuityView *view);
void acuity_scene_release (AcuityScene *scene);
/* Whether they agree in all but the values of their pixels. */
gboolean acuity_scenes_are_alike (const AcuityScene *one, const AcuityScene *other);

/* The settings and inputs of one moment, and what its pieces learn for the later ones. It is
 * counted in the same way. */
typedef struct
{
  AcuitySnapshot snapshot;
  AcuityMerge merge; /* It has no format unless the filter makes one layer of many. */
  int level;         /* By how many halvings the inputs are reduced. */
  guint8 *whole;     /* The result of a merge that has no local one, in the screen's format. */
} AcuityMoment;

AcuityMoment *acuity_moment_new (const AcuityView *view, GBytes *facts);
void acuity_moment_release (AcuityMoment *moment);

typedef struct
{
  AcuityScene *scene;
  AcuityMoment *moment; /* NULL for the original. */
  AcuityRect rect;      /* Whole blocks of the picture. */
  int threads;

  int progress; /* In thousandths; atomic. */
  GPtrArray *blocks;
  GError *error;
} AcuityPiecework;

/* For an AcuityBackground. */
void acuity_piecework_run (gpointer piecework, GCancellable *cancellable);
void acuity_piecework_free (gpointer piecework);
