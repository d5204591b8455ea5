#include "core/cpu/stages.h"

void
ACUITY_FOR_ISA (acuity_add_stages) (AcuityBackend *backend)
{
  acuity_add_pixel_stages (backend);
  acuity_add_render_stages (&backend->render);
  acuity_add_direct_stage (&backend->convolve);
  acuity_add_rgba_stage (&backend->convolve);
  acuity_add_fft_stages (&backend->convolve);
  acuity_add_response_stages (&backend->convolve);
  acuity_add_sift_stages (&backend->sift);
  acuity_add_align_stages (&backend->align);
  acuity_add_stack_stages (&backend->stack);
  acuity_add_photo_stages (&backend->photo);
}
