/* Deblur's stages on the processor. */
#include "core/cpu/stages.h"
#include "core/filters/deblur/formulas.h"

#define DEFINE_STAGE(name, Args) ACUITY_DEFINE_PIXEL_STAGE (name, Args, deblur_##name, 1)

DEBLUR_STAGES (DEFINE_STAGE)

void
ACUITY_FOR_ISA (acuity_deblur_fill) (AcuityDeblurStages *stages)
{
  *stages = (AcuityDeblurStages){ DEBLUR_STAGES (ACUITY_STAGE_ENTRY) };
#if defined(__SANITIZE_ADDRESS__) && ACUITY_LANES == 16
  /* GCC's AddressSanitizer misaligns the copies of the arguments for AVX-512. */
  acuity_deblur_fill_avx2 (stages);
#endif
}
