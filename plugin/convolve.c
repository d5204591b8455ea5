/* plug-in-acuity-convolve */
#include "core/convolve/convolve.h"
#include "core/device.h"
#include "core/error.h"
#include "cuda/cuda.h"
#include "plugin/buffer.h"
#include "plugin/edit.h"
#include "plugin/procedure.h"
#include "ui/convolve-dialog.h"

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
filter (const AcuityCanvas *canvas, AcuityJob *job, gpointer data, GError **error)
{
  const Request *request = data;

  return filter_canvas (canvas, request->kernel, &request->settings, job, error);
}

/* A live filter stores values, so a file or a layer becomes a typed matrix. */
static gboolean
add_live_filter (GimpImage *image, GimpDrawable **drawables, GimpProcedureConfig *config,
                 const Request *request, GError **error)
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
  values = gimp_config_duplicate (GIMP_CONFIG (config));
  if (stored)
    g_object_set (values, "shape", "matrix", "kernel", text, NULL);
  return acuity_edit_add_live_filter (image, drawables, OPERATION, _ ("Convolve"), values, error);
}

static GimpDrawable **
convolve (GimpImage *image, GimpDrawable **drawables, GimpProcedureConfig *config, GError **error)
{
  AcuityOutput output = gimp_procedure_config_get_choice_id (config, "output");
  GimpDrawable **results = NULL;
  Request request;

  if (!acuity_edit_check (drawables, output, error))
    return NULL;
  acuity_params_read (acuity_convolve_params, G_OBJECT (config), &request.settings);
  request.kernel = make_kernel (config, &request.settings, error);

  if (request.kernel && output != ACUITY_OUTPUT_LIVE_FILTER)
    results = acuity_edit_apply (image, drawables, output, _ ("Convolve"), filter, &request, error);
  else if (request.kernel && add_live_filter (image, drawables, config, &request, error))
    results = g_memdup2 ((gconstpointer)drawables,
                         (g_strv_length ((char **)drawables) + 1) * sizeof (gpointer));

  g_clear_pointer (&request.kernel, acuity_kernel_free);
  acuity_convolve_settings_clear (&request.settings);
  return results;
}

static gboolean
ask (GimpProcedureConfig *config, GimpDrawable **drawables, GError **error)
{
  g_autoptr (GeglBuffer) buffer = NULL;
  AcuityBufferSurface source;
  AcuityConvolveDialog dialog
      = { config, .filter = filter_canvas, .read_layer = read_layer_kernel };

  dialog.view.outputs = acuity_edit_open_outputs (drawables, gegl_has_operation (OPERATION), error);
  if (!dialog.view.outputs)
    return FALSE;
  buffer = gimp_drawable_get_buffer (drawables[0]);
  acuity_buffer_surface_init (&source, buffer, gegl_buffer_get_extent (buffer),
                              gegl_buffer_get_format (buffer), FALSE);
  dialog.view.drawable = drawables[0];
  dialog.view.source = &source.surface;
  dialog.view.threads = acuity_thread_count ();

  if (acuity_convolve_dialog_run (&dialog))
    return TRUE;
  g_propagate_error (error, acuity_error_new_cancelled ());
  return FALSE;
}

static GimpValueArray *
run (GimpProcedure *procedure, GimpRunMode run_mode, GimpImage *image, GimpDrawable **drawables,
     GimpProcedureConfig *config, gpointer data)
{
  GimpDrawable **results = NULL;
  GError *error = NULL;
  GThread *start = acuity_device_start_early (
      gimp_procedure_config_get_choice_id (config, "device"), acuity_cuda_backend ());
  GimpValueArray *values;

  gegl_init (NULL, NULL);
  if (run_mode != GIMP_RUN_NONINTERACTIVE)
    acuity_procedure_recall_layers (config, acuity_convolve_params, image);
  if (run_mode != GIMP_RUN_INTERACTIVE || ask (config, drawables, &error))
    results = convolve (image, drawables, config, &error);
  g_clear_pointer (&start, g_thread_join);
  values = acuity_procedure_return (procedure, error);
  if (results)
    g_value_take_boxed (gimp_value_array_index (values, 1), (gconstpointer)results);
  if (results && run_mode != GIMP_RUN_NONINTERACTIVE)
    gimp_displays_flush ();
  return values;
}

GimpProcedure *
acuity_convolve_procedure (GimpPlugIn *plug_in, const char *name)
{
  GimpProcedure *procedure = acuity_procedure_new (
      plug_in, name, run, _ ("_Convolve..."), _ ("Convolve with any kernel, up to 4095 × 4095"),
      _ ("Blurs, sharpens or finds edges with a ready-made kernel, a typed matrix, a file or a "
         "layer, on the GPU or the processor."));

  gimp_procedure_set_image_types (procedure, "RGB*, GRAY*");
  gimp_procedure_set_sensitivity_mask (procedure, GIMP_PROCEDURE_SENSITIVE_DRAWABLE
                                                      | GIMP_PROCEDURE_SENSITIVE_DRAWABLES);
  acuity_procedure_add_params (procedure, acuity_convolve_params);
  acuity_procedure_add_params (procedure, acuity_output_params);
  gimp_procedure_add_core_object_array_return_value (procedure, "results", _ ("Results"),
                                                     _ ("The drawables that hold the results"),
                                                     GIMP_TYPE_DRAWABLE, G_PARAM_READWRITE);
  return procedure;
}
