/* Which channels belong together, and what their layer is called. */
#include "core/filters/render/roles.h"
#include "core/lib/exr/exr-private.h"

/* Endings that make a pass, for red, green, blue and alpha. The first set that is there wins. */
typedef struct
{
  const char *endings[4];
  int needed;       /* How many of the colours must be there. */
  const char *name; /* For channels that have nothing but their ending. */
} Layout;

static const Layout layouts[] = {
  { { "R", "G", "B", "A" }, 2, "RGB" },   { { "red", "green", "blue", "alpha" }, 2, "RGB" },
  { { "RY", "Y", "BY", "A" }, 3, "RGB" }, { { "X", "Y", "Z" }, 3, "XYZ" },
  { { "U", "V", "W" }, 2, "UV" },         { { "Y", "Y", "Y", "A" }, 3, "Y" },
};

/* The channels that have the same text before their last dot. */
typedef struct
{
  char *prefix;
  GHashTable *channels; /* From the ending to 1 + the channel's index. */
} Group;

static void
group_free (gpointer data)
{
  Group *group = data;

  g_free (group->prefix);
  g_hash_table_unref (group->channels);
  g_free (group);
}

/* Old pbrt files have Nx, Nsx and Px for N.X, Ns.X and P.X. */
static char *
dotted_name (const char *name)
{
  gsize length = strlen (name);

  if (length <= 3 && g_regex_match_simple ("^(N|Ns|P)[xyz]$", name, G_REGEX_RAW, 0))
    return g_strdup_printf ("%.*s.%c", (int)length - 1, name, name[length - 1]);
  return g_strdup (name);
}

static GPtrArray *
list_groups (const exr_attr_chlist_t *channels)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func (group_free);
  g_autoptr (GHashTable) by_prefix = g_hash_table_new (g_str_hash, g_str_equal);

  for (int i = 0; i < channels->num_channels; i++)
    {
      g_autofree char *name = dotted_name (channels->entries[i].name.str);
      const char *dot = strrchr (name, '.');
      g_autofree char *prefix = g_strndup (name, dot ? dot - name : 0);
      Group *group = g_hash_table_lookup (by_prefix, prefix);

      if (!group)
        {
          group = g_new (Group, 1);
          *group = (Group){ g_strdup (prefix),
                            g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
          g_ptr_array_add (groups, group);
          g_hash_table_insert (by_prefix, group->prefix, group);
        }
      g_hash_table_insert (group->channels, g_strdup (dot ? dot + 1 : name),
                           GINT_TO_POINTER (i + 1));
    }
  return groups;
}

/* The group's own spelling of `ending`, or NULL. */
static const char *
find_ending (const Group *group, const char *ending)
{
  g_autofree char *lower = ending ? g_ascii_strdown (ending, -1) : NULL;
  g_autofree char *upper = ending ? g_ascii_strup (ending, -1) : NULL;
  gpointer key = NULL;

  if (ending && !g_hash_table_lookup_extended (group->channels, upper, &key, NULL))
    g_hash_table_lookup_extended (group->channels, lower, &key, NULL);
  return key;
}

static int
channel_of (const Group *group, const char *ending)
{
  const char *key = find_ending (group, ending);

  return key ? GPOINTER_TO_INT (g_hash_table_lookup (group->channels, key)) - 1 : -1;
}

/* Some programs repeat the part's name in its channels, and some leave it to the part. */
static char *
full_name (const AcuityExrPart *part, const char *name)
{
  g_autofree char *joined = g_str_has_prefix (name, part->name)
                                ? g_strdup (name)
                                : g_strconcat (part->name, *name ? "." : "", name, NULL);

  return g_utf8_make_valid (joined, -1);
}

static gboolean
holds_numbers (const char *name)
{
  AcuityRole role = acuity_role_of (name);

  return role == ACUITY_ROLE_NORMAL || role == ACUITY_ROLE_DEPTH || role == ACUITY_ROLE_VARIANCE
         || role == ACUITY_ROLE_DATA;
}

/* Takes the layout's channels out of the group, if it has them. */
static void
take_layout (const AcuityExrPart *part, Group *group, const Layout *layout, gboolean is_first,
             GArray *passes)
{
  AcuityExrPass pass
      = { .part = part->index, .is_luma_chroma = g_str_equal (layout->endings[0], "RY") };
  g_autofree char *name = full_name (part, group->prefix);
  int found = 0;

  for (int c = 0; c < 4; c++)
    {
      pass.channels[c] = channel_of (group, layout->endings[c]);
      found += c < 3 && pass.channels[c] >= 0;
    }
  if (found < layout->needed)
    return;
  /* Dividing by such an alpha would change the numbers, so it gets a layer of its own. */
  if (holds_numbers (name))
    pass.channels[3] = -1;
  for (int c = 0; c < 4; c++)
    if (pass.channels[c] >= 0 && find_ending (group, layout->endings[c]))
      g_hash_table_remove (group->channels, find_ending (group, layout->endings[c]));

  if (*name && is_first)
    pass.name = g_steal_pointer (&name);
  else
    pass.name = g_strconcat (name, *name ? "." : "", layout->name, pass.channels[3] >= 0 ? "A" : "",
                             NULL);
  g_array_append_val (passes, pass);
}

/* "Depth.Z" is "Depth", but "Fog.Z" keeps the ending that says what it is. */
static void
add_single (const AcuityExrPart *part, const Group *group, int channel, gboolean is_alone,
            GArray *passes)
{
  char *whole = full_name (part, part->channels->entries[channel].name.str);
  char *stem = full_name (part, group->prefix);
  AcuityRole role = acuity_role_of (whole);
  gboolean drops_ending
      = is_alone && *stem && (role == ACUITY_ROLE_UNKNOWN || role == acuity_role_of (stem));
  AcuityExrPass pass
      = { drops_ending ? stem : whole, part->index, { channel, channel, channel, -1 } };

  g_free (drops_ending ? whole : stem);
  g_array_append_val (passes, pass);
}

static int
compare_channels (gconstpointer a, gconstpointer b)
{
  return GPOINTER_TO_INT (a) - GPOINTER_TO_INT (b);
}

void
acuity_exr_add_passes (const AcuityExrPart *part, GArray *passes)
{
  g_autoptr (GPtrArray) groups = list_groups (part->channels);

  for (guint i = 0; i < groups->len; i++)
    {
      Group *group = groups->pdata[i];
      gboolean is_alone = g_hash_table_size (group->channels) == 1;
      guint before = passes->len;
      g_autoptr (GList) rest = NULL;

      for (gsize k = 0; k < G_N_ELEMENTS (layouts); k++)
        take_layout (part, group, &layouts[k], passes->len == before, passes);
      rest = g_list_sort (g_hash_table_get_values (group->channels), compare_channels);
      for (GList *link = rest; link; link = link->next)
        add_single (part, group, GPOINTER_TO_INT (link->data) - 1, is_alone, passes);
    }
}

/* Lower is more like the picture itself. */
static int
rank_as_color (const AcuityExrPass *pass)
{
  AcuityRole role = acuity_role_of (pass->name);

  if (g_str_equal (pass->name, "RGB") || g_str_equal (pass->name, "RGBA"))
    return 1;
  /* Blender's compositor adds its result, which may be denoised, beside the view layers. */
  if (role == ACUITY_ROLE_COLOR)
    return g_str_has_prefix (pass->name, "Composite.") ? 3 : 2;
  if (role == ACUITY_ROLE_UNKNOWN)
    return pass->channels[0] != pass->channels[1] || *pass->name == 'Y' ? 4 : 5;
  return role == ACUITY_ROLE_NOISY ? 0 : 6;
}

void
acuity_exr_sort_passes (GArray *passes)
{
  AcuityExrPass *all = &g_array_index (passes, AcuityExrPass, 0);
  AcuityExrPass color;
  guint best = 0;

  for (guint i = 1; i < passes->len; i++)
    if (rank_as_color (&all[i]) < rank_as_color (&all[best]))
      best = i;
  color = all[best];
  memmove (all + 1, all, best * sizeof *all);
  all[0] = color;
}
