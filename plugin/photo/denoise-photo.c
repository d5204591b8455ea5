/* plug-in-acuity-denoise-photo */
#include "core/error.h"
#include "core/filters/photo/denoise.h"
#include "cuda/cuda.h"
#include "plugin/filter.h"
#include "ui/photo/dialog.h"

static AcuityPhotoRequest
read_request (GimpProcedureConfig *config, const AcuityPhotoNoise *noise)
{
  AcuityPhotoRequest request = { .noise = noise, .gpu = acuity_cuda_backend () };

  acuity_params_read (acuity_photo_params, G_OBJECT (config), &request.settings);
  return request;
}

static gboolean
filter (GimpDrawable *source, const AcuityCanvas *canvas, AcuityJob *job, gpointer request,
        GError **error)
{
  return acuity_photo_denoise (request, canvas, job, error);
}

static GimpDrawable **
denoise (const AcuityCall *call, AcuityOutput output, GError **error)
{
  AcuityPhotoRequest request = read_request (call->config, NULL);

  return acuity_edit_apply (call->image, call->drawables, output, _ ("Denoise Photo"), filter,
                            &request, error);
}

/* ---- The dialog ---- */

typedef struct
{
  GimpProcedureConfig *config;
  const AcuityPhotoNoise *noise;
} Subject;

static gpointer
take_request (gpointer data)
{
  const Subject *subject = data;
  AcuityPhotoRequest request = read_request (subject->config, subject->noise);

  return g_memdup2 (&request, sizeof request);
}

static gboolean
preview (const AcuityCanvas *canvas, AcuityJob *job, gpointer request, GError **error)
{
  return acuity_photo_denoise (request, canvas, job, error);
}

/* Should the measuring fail here, the preview tries again, and shows why. */
static gboolean
ask (GimpProcedureConfig *config, const AcuityView *view)
{
  const AcuityCanvas whole = { .source = view->source,
                               .format = gimp_drawable_get_format (view->drawable),
                               .is_coverage = !GIMP_IS_LAYER (view->drawable) };
  const AcuityJob job = ACUITY_JOB_INIT (view->threads);
  AcuityPhotoNoise noise = { 0 };
  Subject subject = { config, acuity_photo_measure (&whole, &job, &noise, NULL) ? &noise : NULL };

  return acuity_photo_dialog_run (
      config, view, (AcuityPreviewFuncs){ take_request, preview, g_free, &subject }, &noise);
}

GimpProcedure *
acuity_denoise_photo_procedure (GimpPlugIn *plug_in, const char *name)
{
  static const AcuityFilter denoiser
      = { ACUITY_FILTER_WORK (acuity_photo_params, acuity_output_params), NULL, ask, denoise };

  return acuity_filter_procedure_new (
      plug_in, name, &denoiser, _ ("Denoise _Photo..."),
      _ ("Measure a photo's noise and remove it, keeping the detail"),
      _ ("Measures the noise by channel, brightness and scale, and filters groups of similar "
         "blocks together (BM3D)."));
}
