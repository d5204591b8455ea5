#include "core/filters/convolve/settings.h"

#include "core/device.h"
#include "core/error.h"
#include "core/filters/convolve/parse.h"
#include "core/filters/convolve/presets.h"
#include "core/filters/convolve/sources.h"

static const AcuityChoice shapes[] = {
  ACUITY_SOURCE_CHOICES (0),
  { NULL },
};

static const AcuityChoice borders[] = {
  [ACUITY_BORDER_REPLICATE] = { "replicate", N_ ("Repeat the edge") },
  [ACUITY_BORDER_ZERO] = { "zero", N_ ("Zero") },
  [ACUITY_BORDER_CLEAN] = { "clean", N_ ("Clean (inside only)") },
  [ACUITY_BORDER_MEAN] = { "mean", N_ ("Local mean") },
  [ACUITY_BORDER_MIRROR] = { "mirror", N_ ("Mirror") },
  [ACUITY_BORDER_WRAP] = { "wrap", N_ ("Wrap around") },
  { NULL },
};

static const AcuityChoice responses[] = {
  [ACUITY_RESPONSE_LINEAR] = { "linear", N_ ("Linear") },
  [ACUITY_RESPONSE_ABSOLUTE] = { "absolute", N_ ("Absolute value") },
  [ACUITY_RESPONSE_HMAX] = { "hmax", N_ ("Hmax (pattern match)") },
  { NULL },
};

const AcuityChoice acuity_space_choices[] = {
  [ACUITY_SPACE_LINEAR] = { "linear", N_ ("Linear light") },
  [ACUITY_SPACE_PERCEPTUAL] = { "perceptual", N_ ("Perceptual") },
  { NULL },
};

#define FIELD(type, field) ACUITY_PARAM_##type, .offset = offsetof (AcuityConvolveSettings, field)

/* Numbers are the default, the range, and the slider's range. */
const AcuityParam acuity_convolve_params[] = {
  { "shape", N_ ("_Kernel"), N_ ("A ready-made kernel, or where your own comes from"),
    FIELD (CHOICE, shape), .choices = shapes, .measures_again = TRUE },
  ACUITY_SOURCE_PARAMS (0),
  { "border", N_ ("_Border"), N_ ("What the kernel finds outside the layer"),
    FIELD (CHOICE, border), .choices = borders },
  { "response", N_ ("Respo_nse"),
    N_ ("What becomes of the weighted sum. Hmax divides its size by the energy of the pixels under "
        "the kernel"),
    FIELD (CHOICE, response), .choices = responses },
  { "normalize", N_ ("Normali_ze"), N_ ("Divide by the kernel's sum, unless that is zero"),
    FIELD (BOOLEAN, normalize), TRUE },
  { "flip", N_ ("_Flip the kernel"),
    N_ ("On, a point of light becomes the kernel (convolution). Off, the kernel is laid on the "
        "image as written (correlation)"),
    FIELD (BOOLEAN, flip), TRUE },
  { "gain", N_ ("_Gain"), N_ ("Multiplies the result"), FIELD (DOUBLE, gain), 1, -1e9, 1e9, 0, 10 },
  { "offset", N_ ("Offse_t"), N_ ("Added last; 0.5 shows the negative values of an edge kernel"),
    FIELD (DOUBLE, offset), 0, -1e9, 1e9, -1, 1 },
  { "space", N_ ("_Work in"),
    N_ ("Linear light blurs as a lens does; perceptual uses the encoded values"),
    FIELD (CHOICE, space), .choices = acuity_space_choices },
  ACUITY_PARAM_DEVICE (AcuityConvolveSettings),
  { NULL },
};

static AcuityKernel *
separable_kernel (const AcuityConvolveSettings *settings, GError **error)
{
  g_autoptr (AcuityKernel) row = acuity_kernel_parse_row (settings->kernel_x, error);
  g_autoptr (AcuityKernel) column
      = row ? acuity_kernel_parse_row (settings->kernel_y, error) : NULL;

  if (column)
    return acuity_kernel_new_product (row->values, row->width, column->values, column->width,
                                      error);
  g_prefix_error (error, "%s: ", row ? _ ("The column (kernel-y)") : _ ("The row (kernel-x)"));
  return NULL;
}

/* Brightness times alpha, in the space that the picture is filtered in. */
static AcuityKernel *
layer_kernel (const AcuityLayer *layer, AcuitySpace space, GError **error)
{
  const AcuityRect all = acuity_surface_rect (layer->surface, layer->x, layer->y);
  g_autoptr (AcuityKernel) kernel = acuity_kernel_new (all.width, all.height, error);
  AcuityConverter converter;
  const AcuitySurface *grey = acuity_converter_init (
      &converter, layer, all,
      babl_format_with_space (space == ACUITY_SPACE_LINEAR ? "YA float" : "Y'A float",
                              layer->format));

  if (!kernel)
    return NULL;
  /* A pixel has the size of a weight, and is read into its place. */
  acuity_surface_read_padded (
      grey, acuity_surface_rect (grey, 0, 0), ACUITY_PAD_NONE,
      (AcuityPixels){ (guint8 *)kernel->values, all.width * sizeof *kernel->values });
  for (gsize i = 0; i < acuity_kernel_count (kernel); i++)
    {
      float pixel[2];

      memcpy (pixel, &kernel->values[i], sizeof pixel);
      kernel->values[i] = acuity_premultiply (pixel[0], pixel[1]);
    }
  if (isnormal (acuity_kernel_mass (kernel)))
    return g_steal_pointer (&kernel);
  acuity_refuse (error, _ ("It is all black or transparent, or holds NaN or Inf."));
  return NULL;
}

AcuityKernel *
acuity_convolve_settings_kernel (const AcuityConvolveSettings *settings, const AcuityLayer *layer,
                                 GError **error)
{
  AcuityKernel *kernel = NULL;

  switch (settings->shape)
    {
    case ACUITY_SHAPE_MATRIX:
      return acuity_kernel_parse (settings->kernel, strlen (settings->kernel), error);
    case ACUITY_SHAPE_SEPARABLE:
      return separable_kernel (settings, error);
    case ACUITY_SHAPE_FILE:
      if (settings->kernel_file)
        return acuity_kernel_load (settings->kernel_file, error);
      acuity_refuse (error, _ ("No kernel file is chosen."));
      return NULL;
    case ACUITY_SHAPE_LAYER:
      if (!layer)
        acuity_refuse (error, _ ("No kernel layer is chosen."));
      else if (!(kernel = layer_kernel (layer, settings->space, error)))
        g_prefix_error (error, _ ("The kernel layer \"%s\": "), layer->name);
      return kernel;
    default:
      return acuity_kernel_preset (settings, error);
    }
}
