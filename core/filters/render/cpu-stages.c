/* Applies each formula to its area, a vector of places at a time. */
#include "core/filters/render/formulas/all.h"

/* A stage is slow enough to be worth a thread for fewer rows than acuity_cpu_rows() asks. */
#define FEWEST_ROWS 8

/* Tiny weights underflow all the time, which many processors do slowly unless they may flush them.
 * Returns what end_flushing() needs. */
static unsigned
start_flushing (void)
{
#ifdef __x86_64__
  unsigned usual = _mm_getcsr ();

  _mm_setcsr (usual | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
  return usual;
#else
  return 0;
#endif
}

static void
end_flushing (unsigned usual)
{
#ifdef __x86_64__
  _mm_setcsr (usual);
#endif
}

/* A heavy stage sweeps strips from top to bottom, since a window's rows of every plane stay in the
 * cache only if they are short. The copy of the arguments tells the compiler that no store changes
 * them. */
#define DEFINE_STAGE(name, Args, weight)                                                           \
  static void name##_rows (int start, int end, gpointer data)                                      \
  {                                                                                                \
    const Args args = *(const Args *)data;                                                         \
    const int strip = (weight) == ACUITY_LIGHT ? ACUITY_RENDER_PITCH : 128;                        \
    const int right = args.area.x + args.area.width;                                               \
    unsigned usual = start_flushing ();                                                            \
                                                                                                   \
    for (int left = args.area.x / REAL_LANES * REAL_LANES; left < right; left += strip)            \
      for (int y = args.area.y + start; y < args.area.y + end; y++)                                \
        for (int x = left; x < MIN (left + strip, right); x += REAL_LANES)                         \
          acuity_render_##name (&args, x, y);                                                      \
    end_flushing (usual);                                                                          \
  }                                                                                                \
                                                                                                   \
  static void run_##name (AcuityLane *lane, const Args *args)                                      \
  {                                                                                                \
    acuity_cpu_share (lane, args->area.height, FEWEST_ROWS, name##_rows, (gpointer)args);          \
  }

ACUITY_RENDER_STAGES (DEFINE_STAGE)

void
ACUITY_FOR_ISA (acuity_render_fill) (AcuityRenderStages *stages)
{
  *stages = (AcuityRenderStages){ ACUITY_RENDER_STAGES (ACUITY_STAGE_ENTRY) };
}
