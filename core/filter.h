/* A filter is one description. Its procedure, its live filter and the batch's command are made from
 * that, and acuity_run() does its work in GIMP's process and in the plug-in's alike. */
#pragma once

#include "core/device.h"
#include "core/tiler.h"

typedef struct AcuityFilter AcuityFilter;

/* What a filter is to do. */
typedef struct
{
  const AcuityFilter *filter;
  gconstpointer settings;
  const AcuityLayer *inputs; /* The filter says which. One that is missing has no surface. */
  int n_inputs;
  AcuityLayer sink; /* None of the inputs. After a failure, any part of it may have been written. */
  AcuityRect area;  /* What to compute, in the sink's own pixels. */

  GBytes *facts;      /* What `measure` gives. A run sets it, unless it is known already. */
  GPtrArray *reports; /* Set by a run: GBytes, with results that are no pixels. Or NULL. */
} AcuityTask;

void acuity_task_clear (AcuityTask *task);
/* Takes `report`. */
void acuity_task_report (AcuityTask *task, GBytes *report);

/* A task that is ready to run. The filter's own state follows it in memory. */
typedef struct
{
  AcuityPlan plan; /* First, so that the tiler's callbacks can cast it back. */
  AcuityTask *task;
  AcuityCost cost;
  GPtrArray *formats;
} AcuityWork;

/* What a filter makes of its layers. */
typedef enum
{
  ACUITY_MAKES_PIXELS,        /* New ones for each. Further inputs are its layer parameters. */
  ACUITY_MAKES_GUIDED_PIXELS, /* The same, where the image's other layers are those inputs. */
  ACUITY_MAKES_POINTS,
  ACUITY_MAKES_MOVES,
  ACUITY_MAKES_ONE_LAYER,
} AcuityProduct;

struct AcuityFilter
{
  const char *name; /* As in plug-in-acuity-NAME, acuity:NAME and acuity-batch NAME. */
  const char *title, *label, *summary, *help; /* Untranslated. The label is the menu's. */
  AcuityProduct product;
  /* For a filter that can be live: its label in the menu, its summary, and GEGL's categories. */
  const char *live_label, *live_summary, *live_categories;
  const AcuityFilter *second_step; /* That its procedure runs too, or NULL. */

  const AcuityParam *params; /* With `device`. */
  gsize settings_size;       /* Fields that are no parameters are plain values, and 0 at first. */

  /* NULL, or facts that hold for the whole picture, whatever the area. They last until a parameter
   * with `measures_again` changes, or pixels of the first input for which `measures_at` holds,
   * given those facts or NULL. */
  GBytes *(*measure) (const AcuityTask *task, const AcuityJob *job, GError **error);
  gboolean (*measures_at) (GBytes *facts, int width, int height, AcuityRect changed);

  gsize work_size;
  /* Checks the task and sets the cost, with no work on any device. */
  gboolean (*prepare) (AcuityWork *work, GError **error);
  /* One of these two. `plan` completes the work's plan for the back end in it, and may be asked
   * again for another. `compute` makes its own passes on that back end, and changes no input. */
  void (*plan) (AcuityWork *work, const AcuityJob *job);
  gboolean (*compute) (AcuityWork *work, const AcuityJob *job, GError **error);
  /* NULL, or what is left to do on the processor afterwards. */
  gboolean (*finish) (AcuityWork *work, const AcuityJob *job, GError **error);
  void (*clear) (AcuityWork *work); /* Or NULL. It is called even if `prepare` failed. */
};

/* Ends with NULL. The build makes it from its list of folders. */
extern const AcuityFilter *const acuity_filters[];

/* Among those and their second steps; or NULL. */
const AcuityFilter *acuity_filter_find (const char *name);

/* The defaults, and over them the properties that `source` has, unless it is NULL. */
gpointer acuity_settings_new (const AcuityFilter *filter, GObject *source);
gpointer acuity_settings_copy (const AcuityFilter *filter, gconstpointer settings);
void acuity_settings_free (const AcuityFilter *filter, gpointer settings);

/* The format of a layer, in `space` if it holds colours. It lasts as long as the work. */
const AcuityFormat *acuity_work_format (AcuityWork *work, const Babl *stored, gboolean is_color,
                                        AcuitySpace space);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityTask, acuity_task_clear)
