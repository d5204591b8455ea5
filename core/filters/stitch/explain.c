/* What the user is told of the frames that are not in the panorama. */
#include "core/error.h"
#include "core/filters/stitch/stitch.h"

static void
start_line (GString *lines)
{
  g_string_append (lines, lines->len > 0 ? "\n" : "");
}

void
acuity_stitch_explain (const GPtrArray *reports, const char *const *names, GString *lines)
{
  const AcuityPlacement *placements = acuity_placements_of (reports);

  if (acuity_panorama_of (reports)->scenes > 1)
    {
      start_line (lines);
      g_string_append_printf (
          lines, _ ("The layers show %d scenes that do not overlap. Only the largest is stitched."),
          acuity_panorama_of (reports)->scenes);
    }
  for (int i = 0; names[i]; i++)
    {
      const AcuityFate fate = placements[i].fate;

      if (fate == ACUITY_FATE_STITCHED)
        continue;
      start_line (lines);
      g_string_append_printf (lines,
                              fate == ACUITY_FATE_BLANK
                                  ? _ ("\"%s\" is left out, since it has too little detail.")
                              : fate == ACUITY_FATE_ALONE
                                  ? _ ("\"%s\" is left out, since it fits no other layer.")
                                  : _ ("\"%s\" is left out, since it belongs to another scene."),
                              names[i]);
    }
}
