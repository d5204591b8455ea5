/* A filter or a library owns a table of whole stages, of which there is one for each back end.
 * Algorithms are written once, as sequences of those. Stages return nothing: a failure is kept in
 * the lane, and later stages on it do no harm. The kernels include this too, so it has no GLib. */
#pragma once

typedef struct AcuityBackend AcuityBackend;
typedef struct AcuityLane AcuityLane;

typedef enum
{
  ACUITY_KIND_BASELINE,
  ACUITY_KIND_AVX2,
  ACUITY_KIND_AVX512,
  ACUITY_KIND_CUDA,
  ACUITY_N_KINDS,
} AcuityBackendKind;

// NOLINTBEGIN(bugprone-macro-parentheses): these are types and declarators.

/* Declares acuity_NAME_stages(), and the functions that fill the tables. The processor's is written
 * once, as ACUITY_FOR_ISA (acuity_NAME_fill), and the card's is in cuda/NAME. */
#define ACUITY_DECLARE_STAGES(Stages, name)                                                        \
  const Stages *acuity_##name##_stages (const AcuityBackend *backend);                             \
  void acuity_##name##_fill_baseline (Stages *stages);                                             \
  void acuity_##name##_fill_avx2 (Stages *stages);                                                 \
  void acuity_##name##_fill_avx512 (Stages *stages);                                               \
  void acuity_##name##_fill_cuda (Stages *stages)

#ifdef __x86_64__
#define ACUITY_VECTOR_FILLS(name) acuity_##name##_fill_avx2, acuity_##name##_fill_avx512
#else
#define ACUITY_VECTOR_FILLS(name) NULL, NULL
#endif

/* Goes in one of the owner's files. A table is filled at its first use, since even that may take
 * instructions which this processor lacks. */
#define ACUITY_DEFINE_STAGES(Stages, name)                                                         \
  const Stages *acuity_##name##_stages (const AcuityBackend *backend)                              \
  {                                                                                                \
    static void (*const fills[]) (Stages *)                                                        \
        = { acuity_##name##_fill_baseline, ACUITY_VECTOR_FILLS (name),                             \
            acuity_##name##_fill_cuda };                                                           \
    static Stages tables[ACUITY_N_KINDS];                                                          \
    static gsize filled[ACUITY_N_KINDS];                                                           \
                                                                                                   \
    if (g_once_init_enter (&filled[backend->kind]))                                                \
      {                                                                                            \
        fills[backend->kind](&tables[backend->kind]);                                              \
        g_once_init_leave (&filled[backend->kind], TRUE);                                          \
      }                                                                                            \
    return &tables[backend->kind];                                                                 \
  }

/* Stages that are one formula each are listed once, as STAGE (name, Args, ...). These turn the list
 * into a table's fields, and into its entries. */
#define ACUITY_STAGE_FIELD(name, Args, ...) void (*name) (AcuityLane *, const Args *);
#define ACUITY_STAGE_ENTRY(name, ...) .name = run_##name,

// NOLINTEND(bugprone-macro-parentheses)
