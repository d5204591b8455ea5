#include "core/filters/deblur/facts.h"

#include "core/error.h"
#include "core/filters/deblur/estimate.h"
#include "core/filters/deblur/settings.h"
#include "core/filters/deblur/stars.h"
#include "core/filters/photo/survey.h"

/* Of the sum of the weights' sizes. Under it, no brightness can be told from the rounding. */
#define LEAST_SUM 1e-4
#define ESTIMATE_DOUBT 0.5F

static const AcuityLayer *
input_of (const AcuityTask *task, int index)
{
  return index < task->n_inputs && task->inputs[index].surface ? &task->inputs[index] : NULL;
}

static AcuityKernel *
given_kernel (const AcuityTask *task, GError **error)
{
  AcuityConvolveSettings source = ((const AcuityDeblurSettings *)task->settings)->source;
  g_autoptr (AcuityKernel) kernel = NULL;

  source.shape -= ACUITY_DEBLUR_GIVEN;
  if (!(kernel = acuity_convolve_settings_kernel (&source, input_of (task, 1), error)))
    return NULL;
  if (MAX (kernel->width, kernel->height) > ACUITY_DEBLUR_MAX_SIZE)
    acuity_refuse (error, _ ("The kernel would be %d × %d; the limit is %d a side."), kernel->width,
                   kernel->height, ACUITY_DEBLUR_MAX_SIZE);
  else if (!(fabs (acuity_kernel_sum (kernel)) > LEAST_SUM * acuity_kernel_mass (kernel)))
    acuity_refuse (error, _ ("This kernel cannot be undone: its weights sum to zero, so it leaves "
                             "nothing of the picture's brightness."));
  else
    return g_steal_pointer (&kernel);
  return NULL;
}

static gboolean
find_kernel (AcuityDeblurFacts *facts, const AcuityTask *task, AcuitySpace space,
             const AcuityJob *job, GError **error)
{
  const AcuityDeblurSettings *settings = task->settings;
  const AcuityDeblurSource source
      = { task->inputs, input_of (task, 2), space, facts->noise.exposure };

  facts->is_found = TRUE;
  facts->doubt = settings->source.shape == ACUITY_DEBLUR_AUTO ? ESTIMATE_DOUBT : 0;
  facts->kernel = settings->source.shape == ACUITY_DEBLUR_STARS
                      ? acuity_deblur_measure_stars (&source, job, error)
                      : acuity_deblur_estimate (&source, &facts->noise, job, error);
  return facts->kernel != NULL;
}

static void
facts_free (gpointer data)
{
  AcuityDeblurFacts *facts = data;

  g_clear_pointer (&facts->kernel, acuity_kernel_free);
  g_free (facts);
}

GBytes *
acuity_deblur_measure (const AcuityTask *task, const AcuityJob *job, GError **error)
{
  const AcuityDeblurSettings *settings = task->settings;
  const AcuityLayer *layer = task->inputs;
  const AcuitySpace space = layer->is_coverage ? acuity_stored_space (layer->format)
                                               : (AcuitySpace)settings->source.space;
  AcuityDeblurFacts *facts = g_new0 (AcuityDeblurFacts, 1);
  g_autoptr (GBytes) bytes = g_bytes_new_with_free_func (facts, sizeof *facts, facts_free, facts);

  if (settings->source.shape >= ACUITY_DEBLUR_GIVEN
      && !(facts->kernel = given_kernel (task, error)))
    return NULL;
  if (!acuity_deblur_measure_noise (&facts->noise, layer, space, job, error)
      || (!facts->kernel && !find_kernel (facts, task, space, job, error)))
    return NULL;
  return g_steal_pointer (&bytes);
}

gboolean
acuity_deblur_measures_at (GBytes *facts, int width, int height, AcuityRect changed)
{
  return !facts || acuity_deblur_facts (facts)->is_found
         || acuity_deblur_facts (facts)->noise.is_sparse
         || acuity_photo_survey_reads (width, height, changed);
}
