/* Layers as the tiler's placed inputs, and their pieces as the stages' sources. */
#pragma once

#include "core/filters/stack/settings.h"
#include "core/filters/stack/stages.h"
#include "core/tiler.h"

typedef struct AcuityStackFacts AcuityStackFacts;

/* One run of the tiler over all layers. Each has two of the plan's inputs: its pixels and its mask,
 * which is of no size where it has none. */
typedef struct
{
  AcuityPlan plan;
  const AcuityStackSettings *settings;
  const AcuitySurface *sink;
  AcuityRect part;               /* Of the sink, to compute; without a width, all of it. */
  int x, y;                      /* The sink's, in the image. */
  const AcuityStackFacts *facts; /* NULL where the layers count as they are. */
  const AcuityFormat *plain_floats, *plain_bytes; /* One channel, whose numbers stay as they are. */
  gboolean is_reduced;                            /* The layers are levels of pyramids. */
  gboolean takes_bytes;
} AcuityStackPass;

static inline int
acuity_stack_count (const AcuityStackPass *pass)
{
  return pass->plan.n_inputs / 2;
}

static inline int
acuity_stack_colors (const AcuityStackPass *pass)
{
  return acuity_color_channels (pass->plan.inputs->format->channels);
}

static inline gboolean
acuity_stack_has_piece (const AcuityPiece *pieces, gsize layer)
{
  return pieces[2 * layer].rect.width > 0;
}

/* What all layers store for one pixel. */
gsize acuity_stack_pixel_bytes (const AcuityStackPass *pass);

/* Some planes of a part of an image. */
AcuityImage acuity_stack_view (const AcuityImage *image, int plane, int planes, AcuityRect part);

/* Unpacks a layer's pieces into `pixels` and `mask`, which have the place `area` on the sink. */
AcuityStackSource acuity_stack_unpack (const AcuityStackPass *pass, AcuityLane *lane,
                                       const AcuityPiece *pieces, gsize layer, AcuityRect area,
                                       const AcuityImage *pixels, const AcuityImage *mask);

/* An image of straight colour and alpha as a source. */
AcuityStackSource acuity_stack_source_of (AcuityImage image);

/* Writes a tile from an image that starts at its corner, and may be larger. */
void acuity_stack_pack (const AcuityStackPass *pass, AcuityLane *lane, AcuityImage image,
                        const AcuityTile *tile);

/* Runs the plan over the whole sink. The second first gives it tiles that suit a pyramid. */
gboolean acuity_stack_pass_run (const AcuityStackPass *pass, const AcuityJob *job, GError **error);
gboolean acuity_stack_pass_run_on_levels (AcuityStackPass *pass, const AcuityJob *job,
                                          GError **error);

/* Whether the processor can take the pass's opaque parts straight from their 8-bit codes. */
gboolean acuity_stack_takes_bytes (const AcuityStackPass *pass);

/* The kinds of result. They complete the plan of `pass`, which has its back end, format and
 * inputs. */
gboolean acuity_stack_pointwise (AcuityStackPass pass, const AcuityJob *job, GError **error);
gboolean acuity_stack_blend (AcuityStackPass pass, const AcuityJob *job, GError **error);
gboolean acuity_stack_burst (AcuityStackPass pass, const AcuityJob *job, GError **error);
gboolean acuity_stack_radiance (AcuityStackPass pass, const AcuityJob *job, GError **error);
gboolean acuity_stack_retouch (AcuityStackPass pass, const AcuityJob *job, GError **error);
