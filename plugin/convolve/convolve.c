/* plug-in-acuity-convolve */
#include "core/filters/convolve/convolve.h"

#include "core/error.h"
#include "cuda/cuda.h"
#include "plugin/filter.h"
#include "ui/convolve/dialog.h"

#define OPERATION "acuity:convolve"

/* GIMP refuses to load an XCF file with a string of 16 MiB. */
#define MAX_LIVE_TEXT_BYTES ((gsize)15 << 20)

typedef struct
{
  AcuityConvolveSettings settings;
  AcuityKernel *kernel;
} Request;

/* Brightness times alpha, in the space that the picture is filtered in. */
static AcuityKernel *
read_layer_kernel (GimpLayer *layer, AcuitySpace space, GError **error)
{
  g_autoptr (GeglBuffer) buffer = gimp_drawable_get_buffer (GIMP_DRAWABLE (layer));
  g_autofree char *name = gimp_item_get_name (GIMP_ITEM (layer));
  g_autoptr (AcuityKernel) kernel
      = acuity_kernel_new (gegl_buffer_get_width (buffer), gegl_buffer_get_height (buffer), error);
  const Babl *format = babl_format_with_space (
      space == ACUITY_SPACE_LINEAR ? "YA float" : "Y'A float", gegl_buffer_get_format (buffer));
  g_autofree float *pixels = kernel ? g_new (float, 2 * acuity_kernel_count (kernel)) : NULL;

  if (kernel)
    {
      gegl_buffer_get (buffer, NULL, 1.0, format, pixels, GEGL_AUTO_ROWSTRIDE, GEGL_ABYSS_NONE);
      for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
        kernel->values[i] = acuity_premultiply (pixels[2 * i], pixels[2 * i + 1]);
      if (isnormal (acuity_kernel_mass (kernel)))
        return g_steal_pointer (&kernel);
      acuity_refuse (error, _ ("It is all black or transparent, or holds NaN or Inf."));
    }
  g_prefix_error (error, _ ("The kernel layer \"%s\": "), name);
  return NULL;
}

static AcuityKernel *
make_kernel (GimpProcedureConfig *config, const AcuityConvolveSettings *settings, GError **error)
{
  g_autoptr (GimpLayer) layer = NULL;

  g_object_get (config, "kernel-layer", &layer, NULL);
  if (settings->shape == ACUITY_SHAPE_LAYER && layer)
    return read_layer_kernel (layer, settings->space, error);
  return acuity_convolve_settings_kernel (settings, error);
}

static gboolean
filter_canvas (const AcuityCanvas *canvas, const AcuityKernel *kernel,
               const AcuityConvolveSettings *settings, AcuityJob *job, GError **error)
{
  AcuityConvolveTarget target = {
    .format = canvas->format,
    .width = canvas->source->width,
    .height = canvas->source->height,
    .area = canvas->area,
    .is_coverage = canvas->is_coverage,
    .gpu = acuity_cuda_backend (),
    .threads = job->threads,
  };
  g_autoptr (AcuityConvolution) convolution
      = acuity_convolution_new (kernel, settings, &target, error);

  return convolution
         && acuity_convolution_run (convolution, canvas->source, canvas->sink, &canvas->area, 1,
                                    job, error);
}

static gboolean
filter (GimpDrawable *source, const AcuityCanvas *canvas, AcuityJob *job, gpointer data,
        GError **error)
{
  const Request *request = data;

  return filter_canvas (canvas, request->kernel, &request->settings, job, error);
}

/* A live filter stores values, so a file or a layer becomes a typed matrix. */
static gboolean
add_live_filter (const AcuityCall *call, const Request *request, GError **error)
{
  g_autoptr (GObject) values = NULL;
  gboolean stored = request->settings.shape == ACUITY_SHAPE_FILE
                    || request->settings.shape == ACUITY_SHAPE_LAYER;
  g_autofree char *text
      = stored ? acuity_kernel_to_text (request->kernel) : g_strdup (request->settings.kernel);

  if (strlen (text) > MAX_LIVE_TEXT_BYTES)
    return acuity_refuse (
        error,
        _ ("A live filter holds a kernel of up to %d MiB of text. Put the result on a layer."),
        (int)(MAX_LIVE_TEXT_BYTES >> 20));
  values = gimp_config_duplicate (GIMP_CONFIG (call->config));
  if (stored)
    g_object_set (values, "shape", "matrix", "kernel", text, NULL);
  return acuity_edit_add_live_filter (call->image, call->drawables, OPERATION, _ ("Convolve"),
                                      values, error);
}

static GimpDrawable **
convolve (const AcuityCall *call, AcuityOutput output, GError **error)
{
  GimpDrawable **results = NULL;
  Request request;

  acuity_params_read (acuity_convolve_params, G_OBJECT (call->config), &request.settings);
  request.kernel = make_kernel (call->config, &request.settings, error);

  if (request.kernel && output != ACUITY_OUTPUT_LIVE_FILTER)
    results = acuity_edit_apply (call->image, call->drawables, output, _ ("Convolve"), filter,
                                 &request, error);
  else if (request.kernel && add_live_filter (call, &request, error))
    results = g_memdup2 ((gconstpointer)call->drawables,
                         (gimp_core_object_array_get_length ((GObject **)call->drawables) + 1)
                             * sizeof (gpointer));

  g_clear_pointer (&request.kernel, acuity_kernel_free);
  acuity_convolve_settings_clear (&request.settings);
  return results;
}

static gboolean
ask (GimpProcedureConfig *config, const AcuityView *view)
{
  return acuity_convolve_dialog_run (
      &(AcuityConvolveDialog){ config, *view, filter_canvas, read_layer_kernel });
}

GimpProcedure *
acuity_convolve_procedure (GimpPlugIn *plug_in, const char *name)
{
  static const AcuityFilter convolution
      = { ACUITY_FILTER_WORK (acuity_convolve_params, acuity_live_output_params), OPERATION, ask,
          convolve };

  return acuity_filter_procedure_new (
      plug_in, name, &convolution, _ ("_Convolve..."),
      _ ("Convolve with any kernel, up to 4095 × 4095"),
      _ ("Blurs, sharpens or finds edges with a ready-made kernel, a typed matrix, a file or a "
         "layer, on the GPU or the processor."));
}
