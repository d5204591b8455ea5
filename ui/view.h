/* What the plug-in tells a filter's dialog, and the filter's tasks in the plug-in's own process. */
#pragma once

#include "core/run.h"

#include <libgimp/gimp.h>

/* What a preview shows, whatever the settings. */
typedef struct
{
  GArray *layers;       /* AcuityLayer: the original, and the selection or none. */
  AcuityRect place;     /* Of the picture, in the image. */
  AcuityRect area;      /* The part of the picture that is filtered. */
  gboolean keeps_alpha; /* The result will have the original's. */
} AcuityScene;

static inline const AcuityLayer *
acuity_scene_original (const AcuityScene *scene)
{
  return &g_array_index (scene->layers, AcuityLayer, 0);
}

static inline const AcuityLayer *
acuity_scene_selection (const AcuityScene *scene)
{
  const AcuityLayer *selection = acuity_scene_original (scene) + 1;

  return selection->surface ? selection : NULL;
}

/* The layer that a filter makes of many. */
typedef struct
{
  AcuityRect place;
  const Babl *format;
  gboolean is_global; /* Each pixel depends on the whole picture, so it is not made in pieces. */
} AcuityMerge;

typedef struct AcuityView AcuityView;
struct AcuityView
{
  const AcuityFilter *filter;
  GimpProcedureConfig *config;
  GimpDrawable *drawable; /* To preview. */
  int threads;
  /* The filter's inputs under the present settings, as AcuityLayer for the main loop to read. */
  GArray *(*open_inputs) (const AcuityView *view, GError **error);
  AcuityScene (*open_scene) (const AcuityView *view);
  gconstpointer data;
  guint outputs;      /* The choices of `output` that are open, one bit each. */
  gboolean is_unread; /* The drawable's pixels are not needed, so its live filters are not drawn. */

  /* For a filter that makes one layer of many: that layer under the present `settings`, whose
   * fields that are no parameters it may set; and a view
   * of small copies, which give a first impression, or NULL. They are halved `level` times, about
   * the corner of the scene. */
  AcuityMerge (*describe_merge) (const AcuityView *view, gpointer settings);
  const AcuityView *sketch;
  int level;
};

/* The filter's facts under the present settings, or NULL. For the main loop. */
GBytes *acuity_view_measure (const AcuityView *view, GError **error);

/* A surface that any thread may read: the main loop does it, since only that may talk to GIMP. Once
 * cancelled, it leaves the pixels as they are. */
typedef struct
{
  AcuitySurface surface;
  const AcuitySurface *source;
  GCancellable *cancellable;
} AcuityRelay;

const AcuitySurface *acuity_relay_init (AcuityRelay *relay, const AcuitySurface *source,
                                        GCancellable *cancellable);

/* The present settings and inputs, to be run on another thread. */
typedef struct
{
  AcuityTask task; /* Its sink and its area are left to be set. */
  int threads;
  GArray *inputs;
  GError *error;                                     /* Why there are no inputs. */
  void (*progress) (double fraction, gpointer data); /* Or NULL. Called on the run's thread. */
  gpointer progress_data;

  char *status; /* After a run that succeeded, for the user: the device, or a notice. */
  int margin;   /* How far past its area that run read. */
} AcuitySnapshot;

/* These two are for the main loop. `facts` may be NULL. */
void acuity_snapshot_init (AcuitySnapshot *snapshot, const AcuityView *view, GBytes *facts);
void acuity_snapshot_clear (AcuitySnapshot *snapshot);

/* For any other thread, as often as need be. The facts of one run are kept for the next. */
gboolean acuity_snapshot_run (AcuitySnapshot *snapshot, GCancellable *cancellable, GError **error);
