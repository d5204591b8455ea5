/* What the guided modes measure in the whole picture, on the processor. Places count from the
 * image's origin, so the facts also hold for a sink that is a part of the one they were made for.
 */
#pragma once

#include "core/filters/stack/levels.h"

#define ACUITY_STACK_BANDS (ACUITY_STACK_LEVELS + 1)

/* Resampling carries tones a little over 1. Tables end at the highest, if not before. */
#define ACUITY_STACK_OVERSHOOT 1.25F
#define ACUITY_STACK_HIGHEST_TONE 16.0F

typedef float AcuityStackTable[ACUITY_STACK_STEPS + 1];

/* How a layer stands to the others. */
typedef struct
{
  int layer;
  /* In a bracket: its guide is the reference, and not the layer before it; or it has too little in
   * common with its guide, and is taken as it is. */
  gboolean starts_anew, is_alone;
  gboolean has_tones; /* Otherwise their tables change nothing. */
  float white, guide_white;
  float exposure; /* The darkest layer has 1. */
  AcuityStackLimits limits[ACUITY_STACK_BANDS];
  float steps_a_unit;
  AcuityStackTable tables[ACUITY_TABLES];
  gsize first_spot, n_spots;
} AcuityStackLink;

/* In a focus series, the links are followed by the depth of each cell, the spots, and for each
 * layer a byte for each cell: its say there. */
struct AcuityStackFacts
{
  int count;
  int reference; /* The layer. */
  float middle_exposure;
  int side;         /* Of a cell. */
  AcuityRect cells; /* The place of their corner, and how many there are. */
  gsize n_spots;
  AcuityStackLink links[]; /* The reference's is the first, except that a focus series keeps the
                              layers' order. */
};

/* With that many links and all else 0, in memory from acuity_host_allocate(). */
AcuityStackFacts *acuity_stack_facts_new (const AcuityStackFacts *head, GError **error);
/* Takes `facts`. */
GBytes *acuity_stack_facts_seal (AcuityStackFacts *facts);

static inline gsize
acuity_stack_cell_count (const AcuityStackFacts *facts)
{
  return (gsize)facts->cells.width * facts->cells.height;
}

static inline float *
acuity_stack_depths (const AcuityStackFacts *facts)
{
  return (gpointer)(facts->links + facts->count);
}

static inline AcuityStackSpot *
acuity_stack_spots (const AcuityStackFacts *facts)
{
  return (gpointer)(acuity_stack_depths (facts) + acuity_stack_cell_count (facts));
}

static inline guint8 *
acuity_stack_says (const AcuityStackFacts *facts, int layer)
{
  return (guint8 *)(acuity_stack_spots (facts) + facts->n_spots)
         + layer * acuity_stack_cell_count (facts);
}

/* What the choice of a reference goes by. */
typedef struct
{
  int layer;
  double coverage; /* The sum of its alpha. */
  double tone;     /* The mean. */
  float highest; /* Where it is clipped: 1, unless it has many tones that no resampling explains. */
} AcuityStackSummary;

/* Sorts the summaries by tone, and returns the reference's place among them. */
int acuity_stack_choose_reference (const AcuityStackPass *pass, AcuityStackSummary *summaries);

/* Room for a link's tables, and those tables in it. */
AcuityImage acuity_stack_take_tables (AcuityStackRoom *room);
AcuityStackTables acuity_stack_load_tables (const AcuityStackPass *pass, AcuityLane *lane,
                                            const AcuityStackLink *link, AcuityImage rows);

/* For a burst or a bracket, and for a focus series. `pass` is on the processor. */
GBytes *acuity_stack_measure_links (const AcuityStackPass *pass, const AcuityJob *job,
                                    GError **error);
GBytes *acuity_stack_measure_focus (const AcuityStackPass *pass, const AcuityJob *job,
                                    GError **error);
