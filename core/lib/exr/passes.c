/* Which channels belong together, and what their layer is called. */
#include "core/filters/render/roles.h"
#include "core/lib/exr/exr-private.h"

/* Each costs a round over the channels. */
#define MOST_VIEWS 256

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

/* What one view has of a part. */
typedef struct
{
  const AcuityExrPart *part;
  char *part_name;  /* Without the view's name. */
  GPtrArray *names; /* Of the part's channels, likewise; NULL for those of other views. */
} View;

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
list_groups (const GPtrArray *names)
{
  GPtrArray *groups = g_ptr_array_new_with_free_func (group_free);
  g_autoptr (GHashTable) by_prefix = g_hash_table_new (g_str_hash, g_str_equal);

  for (int i = 0; i < (int)names->len; i++)
    {
      if (!names->pdata[i])
        continue;

      g_autofree char *name = dotted_name (names->pdata[i]);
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
full_name (const View *view, const char *name)
{
  g_autofree char *joined = g_str_has_prefix (name, view->part_name)
                                ? g_strdup (name)
                                : g_strconcat (view->part_name, *name ? "." : "", name, NULL);

  return g_utf8_make_valid (joined, -1);
}

/* Takes the layout's channels out of the group, if it has them. */
static void
take_layout (const View *view, Group *group, const Layout *layout, gboolean is_first,
             GArray *passes)
{
  AcuityExrPass pass = { .part = view->part->index,
                         .window = view->part->window,
                         .is_luma_chroma = g_str_equal (layout->endings[0], "RY") };
  g_autofree char *name = full_name (view, group->prefix);
  int found = 0;

  for (int c = 0; c < 4; c++)
    {
      pass.channels[c] = channel_of (group, layout->endings[c]);
      found += c < 3 && pass.channels[c] >= 0;
    }
  if (found < layout->needed)
    return;
  /* Dividing by such an alpha would change the numbers, so it gets a layer of its own. */
  if (acuity_holds_numbers (name))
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
add_single (const View *view, const Group *group, int channel, gboolean is_alone, GArray *passes)
{
  char *whole = full_name (view, view->names->pdata[channel]);
  char *stem = full_name (view, group->prefix);
  AcuityRole role = acuity_role_of (whole);
  gboolean drops_ending
      = is_alone && *stem && (role == ACUITY_ROLE_UNKNOWN || role == acuity_role_of (stem));
  AcuityExrPass pass = { drops_ending ? stem : whole,
                         view->part->index,
                         view->part->window,
                         { channel, channel, channel, -1 } };

  g_free (drops_ending ? whole : stem);
  g_array_append_val (passes, pass);
}

static int
compare_channels (gconstpointer a, gconstpointer b)
{
  return GPOINTER_TO_INT (a) - GPOINTER_TO_INT (b);
}

static void
add_view (const View *view, GArray *passes)
{
  g_autoptr (GPtrArray) groups = list_groups (view->names);

  for (guint i = 0; i < groups->len; i++)
    {
      Group *group = groups->pdata[i];
      gboolean is_alone = g_hash_table_size (group->channels) == 1;
      guint before = passes->len;
      g_autoptr (GList) rest = NULL;

      for (gsize k = 0; k < G_N_ELEMENTS (layouts); k++)
        take_layout (view, group, &layouts[k], passes->len == before, passes);
      rest = g_list_sort (g_hash_table_get_values (group->channels), compare_channels);
      for (GList *link = rest; link; link = link->next)
        add_single (view, group, GPOINTER_TO_INT (link->data) - 1, is_alone, passes);
    }
}

/* ---- Views: a part may be of one, or list several that its channels' names choose from ---- */

static const char *
view_of_part (exr_const_context_t context, int part)
{
  const char *view = NULL;

  exr_attr_get_string (context, part, "view", NULL, &view);
  return view && *view ? view : NULL;
}

gboolean
acuity_exr_parts_have_views (exr_const_context_t context)
{
  const char *first = NULL;
  int count = 0;

  exr_get_count (context, &count);
  for (int i = 0; i < count; i++)
    {
      const char *view = view_of_part (context, i);

      if (view && first && !g_str_equal (view, first))
        return TRUE;
      first = first ? first : view;
    }
  return FALSE;
}

/* "rgba.left", "Combined-left" and "left". */
static char *
without_view (const char *part_name, const char *view)
{
  gsize length = strlen (part_name);

  if (view && g_str_has_suffix (part_name, view))
    {
      gsize rest = length - strlen (view);

      if (rest == 0 || !g_ascii_isalnum (part_name[rest - 1]))
        length = MAX (rest, 1) - 1;
    }
  return g_strndup (part_name, length);
}

/* The view comes before the last dot, and a name without dots is of the first. Returns NULL for a
 * channel of no view, and takes the view out of `name`. */
static const char *
take_view (const exr_attr_string_vector_t *views, char *name)
{
  char *dot = strrchr (name, '.');
  char *start = dot;

  if (!dot)
    return views->strings[0].str;
  while (start > name && start[-1] != '.')
    start--;
  for (int i = 0; i < views->n_strings; i++)
    if (views->strings[i].length == dot - start
        && strncmp (views->strings[i].str, start, dot - start) == 0)
      {
        memmove (start, dot + 1, strlen (dot));
        return views->strings[i].str;
      }
  return NULL;
}

static void
put_in_front (const char *view, GArray *passes, guint first)
{
  for (guint i = first; view && i < passes->len; i++)
    {
      AcuityExrPass *pass = &g_array_index (passes, AcuityExrPass, i);
      g_autofree char *name = pass->name;
      g_autofree char *joined = g_strconcat (view, ".", name, NULL);

      pass->name = g_utf8_make_valid (joined, -1);
    }
}

void
acuity_exr_add_passes (exr_const_context_t context, const AcuityExrPart *part,
                       gboolean parts_have_views, GArray *passes)
{
  const char *own = view_of_part (context, part->index);
  g_autofree char *part_name = without_view (part->name, own);
  const exr_attribute_t *list = NULL;
  int count = 0;

  exr_get_attribute_by_name (context, part->index, "multiView", &list);
  if (list && list->type == EXR_ATTR_STRING_VECTOR && list->stringvector->n_strings > 1
      && list->stringvector->n_strings <= MOST_VIEWS)
    count = list->stringvector->n_strings;
  /* The last round is for the channels of no listed view. */
  for (int i = 0; i <= count; i++)
    {
      const char *view = i < count ? list->stringvector->strings[i].str : NULL;
      g_autoptr (GPtrArray) names = g_ptr_array_new_with_free_func (g_free);
      guint first = passes->len;

      for (int c = 0; c < part->channels->num_channels; c++)
        {
          g_autofree char *name = g_strdup (part->channels->entries[c].name.str);
          const char *its = count > 0 ? take_view (list->stringvector, name) : NULL;

          g_ptr_array_add (names, its == view ? g_steal_pointer (&name) : NULL);
        }
      add_view (&(View){ part, part_name, names }, passes);
      put_in_front (!view && parts_have_views ? own : view, passes, first);
    }
}

/* ---- The order ---- */

/* Where no name says that it is the picture, colour goes before grey, and both before guides. */
static gint64
rank_as_color (const AcuityExrPass *pass)
{
  gint64 rank = acuity_color_rank (pass->name);

  if (rank < G_MAXINT)
    return rank;
  if (acuity_role_of (pass->name) == ACUITY_ROLE_UNKNOWN)
    return rank + (pass->channels[0] == pass->channels[1]);
  return rank + 2;
}

/* GIMP would do so for the layers, and they would then not be known again. */
static void
number_namesakes (GArray *passes)
{
  g_autoptr (GHashTable) seen = g_hash_table_new (g_str_hash, g_str_equal);

  for (guint i = 0; i < passes->len; i++)
    {
      AcuityExrPass *pass = &g_array_index (passes, AcuityExrPass, i);

      while (g_hash_table_contains (seen, pass->name))
        {
          g_autofree char *name = pass->name;

          pass->name = g_strdup_printf ("%s #%u", name, i);
        }
      g_hash_table_add (seen, pass->name);
    }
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
  number_namesakes (passes);
}
