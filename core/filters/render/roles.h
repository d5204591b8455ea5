/* What a render pass holds, judged by its name as renderers and their users write it. */
#pragma once

#include <glib.h>

/* The guides come first, in the order of the procedure's arguments. */
typedef enum
{
  ACUITY_ROLE_ALBEDO,
  ACUITY_ROLE_NORMAL,
  ACUITY_ROLE_DEPTH,
  ACUITY_ROLE_VARIANCE,
  ACUITY_ROLE_PILOT,
  ACUITY_ROLE_NOISY, /* The colour, in a file whose main pass is denoised already. */
  ACUITY_ROLE_COLOR,
  ACUITY_ROLE_DATA, /* Numbers of no use to the denoiser. */
  ACUITY_ROLE_UNKNOWN,
} AcuityRole;

#define ACUITY_N_GUIDES (ACUITY_ROLE_PILOT + 1)

AcuityRole acuity_role_of (const char *name);

/* Whether its values would be spoilt by a colour conversion, or by being divided by alpha. */
gboolean acuity_holds_numbers (const char *name);

/* Whether it holds a part of the light: diffuse, glossy and the like, or a light group's. */
gboolean acuity_is_light_pass (const char *name);

/* Lower is more like the noisy picture itself. */
int acuity_color_rank (const char *name);

/* The indices of each view layer's colour in `names`, a list that ends with NULL and starts with
 * the best colour. `to_denoise` takes the noisy one where there is also a denoised one, and leaves
 * out a compositor's result, which has no guides and may be denoised already. */
GArray *acuity_list_colors (const char *const *names, gboolean to_denoise);

/* The pass that shows the picture of `names[source]`: itself, or the denoised one beside it. */
int acuity_find_shown (const char *const *names, int source);

/* Which of `names`, a list that ends with NULL, best serves the pass `source` in this role; or -1.
 * Passes of another view layer never do, and a light pass has no variance and no pilot. */
int acuity_find_guide (const char *const *names, const char *source, AcuityRole role);

/* Whether the view layer of `source` has Blender's vector pass. `passes` then gets the one with its
 * first three channels, and the one with its fourth. */
gboolean acuity_find_vectors (const char *const *names, const char *source, int passes[2]);
