/* For the files that are compiled once for each instruction set, which ACUITY_ISA names. */
#pragma once

#include "core/lane.h"
#include "core/parallel.h"

void acuity_add_pixel_stages_baseline (AcuityBackend *backend);
void acuity_add_pixel_stages_avx2 (AcuityBackend *backend);
void acuity_add_pixel_stages_avx512 (AcuityBackend *backend);

#ifdef ACUITY_ISA

#define ACUITY_FOR_ISA(name) G_PASTE (name##_, ACUITY_ISA)
#define ACUITY_ALWAYS_INLINE static inline __attribute__ ((always_inline))

void ACUITY_FOR_ISA (acuity_add_srgb_curve) (AcuityBackend *backend);

/* Before a loop whose iterations touch different memory, which the compiler cannot prove. */
#ifdef __clang__
#define ACUITY_INDEPENDENT _Pragma ("clang loop vectorize(assume_safety)")
#else
#define ACUITY_INDEPENDENT _Pragma ("GCC ivdep")
#endif

#if defined(__AVX512F__)
#define ACUITY_LANES 16
#elif defined(__AVX2__)
#define ACUITY_LANES 8
#else
#define ACUITY_LANES 4
#endif

/* Needs no more alignment than a float, so it can be read at any pixel. */
typedef float AcuityVector __attribute__ ((vector_size (ACUITY_LANES * 4), aligned (4), may_alias));

/* Pins a vector, and the order of what makes it. Where a loop needs every register, the compiler
 * would otherwise load values twice, or too early, and spill. */
#ifdef __x86_64__
#define ACUITY_IN_REGISTER(vector) __asm__ volatile ("" : "+v"(vector))
#else
#define ACUITY_IN_REGISTER(vector)
#endif

/* Shares `count` items among the lane's threads, `fewest` or more to each. Does nothing on a failed
 * lane, whose images may have no memory. */
static inline void
acuity_cpu_share (AcuityLane *lane, int count, int fewest, AcuityRangeFunc func, gpointer data)
{
  if (acuity_lane_poll (lane))
    acuity_parallel (MIN (lane->threads, count / fewest), count, func, data);
}

/* The same for rows with little work in each. */
static inline void
acuity_cpu_rows (AcuityLane *lane, int count, AcuityRangeFunc func, gpointer data)
{
  acuity_cpu_share (lane, count, 64, func, data);
}

/* Defines run_NAME(), which applies `formula` to the image `to` of its arguments, `step` pixels at
 * a time. The copy of the arguments tells the compiler that no store changes them. */
#define ACUITY_DEFINE_PIXEL_STAGE(name, Args, formula, step)                                       \
  static void name##_rows (int start, int end, gpointer data)                                      \
  {                                                                                                \
    const Args args = *(const Args *)data;                                                         \
                                                                                                   \
    for (int y = start; y < end; y++)                                                              \
      for (int x = 0; x < args.to.width; x += (step))                                              \
        formula (&args, x, y);                                                                     \
  }                                                                                                \
                                                                                                   \
  static void run_##name (AcuityLane *lane, const Args *args)                                      \
  {                                                                                                \
    acuity_cpu_rows (lane, args->to.height, name##_rows, (gpointer)args);                          \
  }

#endif
