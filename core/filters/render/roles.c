#include "core/filters/render/roles.h"

#include <string.h>

/* The last of these words in a name decides. Within a role, an earlier row makes a better guide. */
typedef struct
{
  const char *word; /* Or two words, joined. */
  AcuityRole role;
  gboolean only_last; /* Too short or too common to mean anything further in. */
} Keyword;

static const Keyword keywords[] = {
  { "albedovariance", ACUITY_ROLE_DATA },
  { "normalvariance", ACUITY_ROLE_DATA },
  { "depthvariance", ACUITY_ROLE_DATA },
  { "relativevariance", ACUITY_ROLE_DATA },
  { "crypto", ACUITY_ROLE_DATA },
  { "cryptomatte", ACUITY_ROLE_DATA },
  { "vector", ACUITY_ROLE_DATA },

  { "denoisingalbedo", ACUITY_ROLE_ALBEDO },
  { "denoisealbedo", ACUITY_ROLE_ALBEDO },
  { "diffusealbedo", ACUITY_ROLE_ALBEDO },
  { "specularalbedo", ACUITY_ROLE_UNKNOWN },
  { "coatalbedo", ACUITY_ROLE_UNKNOWN },
  { "sheenalbedo", ACUITY_ROLE_UNKNOWN },
  { "sssalbedo", ACUITY_ROLE_UNKNOWN },
  { "transmissionalbedo", ACUITY_ROLE_UNKNOWN },
  { "volumealbedo", ACUITY_ROLE_UNKNOWN },
  { "albedo", ACUITY_ROLE_ALBEDO },
  { "alb", ACUITY_ROLE_ALBEDO, TRUE },
  { "diffusefilter", ACUITY_ROLE_ALBEDO },
  { "basecolor", ACUITY_ROLE_ALBEDO },
  { "diffusecolor", ACUITY_ROLE_ALBEDO },
  { "diffcol", ACUITY_ROLE_ALBEDO },

  { "denoisingnormal", ACUITY_ROLE_NORMAL },
  { "shadingnormal", ACUITY_ROLE_NORMAL },
  { "shnormal", ACUITY_ROLE_NORMAL },
  { "ns", ACUITY_ROLE_NORMAL, TRUE },
  { "normal", ACUITY_ROLE_NORMAL },
  { "normals", ACUITY_ROLE_NORMAL },
  { "nrm", ACUITY_ROLE_NORMAL, TRUE },
  { "nn", ACUITY_ROLE_NORMAL, TRUE },
  { "n", ACUITY_ROLE_NORMAL, TRUE },

  { "denoisingdepth", ACUITY_ROLE_DEPTH },
  { "depth", ACUITY_ROLE_DEPTH },
  { "zdepth", ACUITY_ROLE_DEPTH },
  { "z", ACUITY_ROLE_DEPTH, TRUE },
  { "t", ACUITY_ROLE_DEPTH, TRUE },
  { "p", ACUITY_ROLE_DEPTH, TRUE },

  { "variance", ACUITY_ROLE_VARIANCE },
  { "pilot", ACUITY_ROLE_PILOT, TRUE },
  { "oidn", ACUITY_ROLE_PILOT, TRUE },
  { "denoised", ACUITY_ROLE_PILOT, TRUE },
  { "noisyimage", ACUITY_ROLE_NOISY },

  { "combined", ACUITY_ROLE_COLOR },
  { "beauty", ACUITY_ROLE_COLOR },
  { "noisy", ACUITY_ROLE_COLOR },
  { "rgba", ACUITY_ROLE_COLOR, TRUE },
  { "rgb", ACUITY_ROLE_COLOR, TRUE },
  { "image", ACUITY_ROLE_COLOR, TRUE },
  { "color", ACUITY_ROLE_COLOR, TRUE },
  { "c", ACUITY_ROLE_COLOR, TRUE },
  { "", ACUITY_ROLE_UNKNOWN },
};

static const Keyword *const no_keyword = keywords + G_N_ELEMENTS (keywords) - 1;

static gpointer
compile (gpointer pattern)
{
  return g_regex_new (pattern, 0, 0, NULL);
}

/* Without what files and GIMP add: a frame number, an extension, "copy" and "#2". */
static char *
stem_of (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  const GRegex *ending
      = g_once (&once, compile,
                "(?i)[-_. \\d]*(\\.(exr|png|tiff?|jpe?g|hdr|pfm|tga|bmp|webp))?( copy)*( #\\d+)?$");

  return g_regex_replace_literal (ending, name, -1, 0, "", 0, NULL);
}

/* "VRayZDepth" has the words v, ray, z and depth. */
static GPtrArray *
words_of (const char *name)
{
  static GOnce once = G_ONCE_INIT;
  const GRegex *word = g_once (&once, compile, "\\p{Lu}+(?!\\p{Ll})|\\p{Lu}?\\p{Ll}+|\\p{L}+");
  g_autoptr (GMatchInfo) match = NULL;
  GPtrArray *words = g_ptr_array_new_with_free_func (g_free);

  for (g_regex_match (word, name, 0, &match); g_match_info_matches (match);
       g_match_info_next (match, NULL))
    {
      g_autofree char *text = g_match_info_fetch (match, 0);

      g_ptr_array_add (words, g_ascii_strdown (text, -1));
    }
  return words;
}

static const Keyword *
look_up (const char *word, gboolean is_last)
{
  const Keyword *keyword = keywords;

  while (keyword < no_keyword
         && !(g_str_equal (keyword->word, word) && (is_last || !keyword->only_last)))
    keyword++;
  return keyword;
}

/* A word before the last dot names the view layer, and says nothing of the pass. */
static const Keyword *
keyword_of (const char *name)
{
  g_autofree char *stem = stem_of (name);
  const char *dot = strrchr (stem, '.');
  g_autoptr (GPtrArray) words = words_of (dot ? dot + 1 : stem);
  const Keyword *keyword = no_keyword;

  for (guint i = words->len; i-- > 0 && keyword == no_keyword;)
    {
      g_autofree char *pair = g_strconcat (i > 0 ? words->pdata[i - 1] : "", words->pdata[i], NULL);

      keyword = look_up (pair, i + 1 == words->len);
      if (keyword == no_keyword)
        keyword = look_up (words->pdata[i], i + 1 == words->len);
    }
  return keyword;
}

AcuityRole
acuity_role_of (const char *name)
{
  return keyword_of (name)->role;
}

gboolean
acuity_holds_numbers (const char *name)
{
  AcuityRole role = acuity_role_of (name);

  return role == ACUITY_ROLE_NORMAL || role == ACUITY_ROLE_DEPTH || role == ACUITY_ROLE_VARIANCE
         || role == ACUITY_ROLE_DATA;
}

static char *
view_layer_of (const char *name)
{
  g_autofree char *stem = stem_of (name);
  const char *dot = strrchr (stem, '.');

  return g_strndup (stem, dot ? dot - stem : 0);
}

/* ---- Colours ---- */

enum
{
  RANK_NOISY,
  RANK_BARE,      /* Channels with no pass's name, which every viewer shows. */
  RANK_COMBINED,  /* Blender's name, beside which users name passes as they like. */
  RANK_MAIN,      /* Other renderers' names. */
  RANK_COMPOSITE, /* What Blender's compositor made of the view layers. */
  RANK_COLOR,     /* "color" may be a surface's. */
  RANK_MENTIONED, /* "Combined_key" and "CarColor", in the order of the keywords. */
};

static const char *
last_part_of (const char *name)
{
  const char *dot = strrchr (name, '.');

  return dot ? dot + 1 : name;
}

int
acuity_color_rank (const char *name)
{
  const Keyword *keyword = keyword_of (name);
  const char *last = last_part_of (name);
  g_autofree char *view_layer = view_layer_of (name);

  if (g_strv_contains ((const char *[]){ "RGBA", "RGB", "YA", "Y", NULL }, name))
    return RANK_BARE;
  if (keyword->role == ACUITY_ROLE_NOISY)
    return RANK_NOISY;
  if (keyword->role != ACUITY_ROLE_COLOR)
    return G_MAXINT;
  if (g_ascii_strcasecmp (last, keyword->word) != 0)
    return RANK_MENTIONED + (int)(keyword - keywords);
  if (g_str_equal (last_part_of (view_layer), "Composite"))
    return RANK_COMPOSITE;
  if (g_str_equal (keyword->word, "combined"))
    return RANK_COMBINED;
  return g_str_equal (keyword->word, "color") ? RANK_COLOR : RANK_MAIN;
}

gboolean
acuity_is_light_pass (const char *name)
{
  g_autofree char *stem = stem_of (name);

  return g_regex_match_simple (
      "^(combined|rgba)_.|^(vray)?((diff(use)?|gloss(y)?|spec(ular)?|trans(mission)?|volume|sss|"
      "subsurface|coat|sheen)"
      "[_ ]?((in)?dir(ect)?|ind)?|(in)?direct|lighting|gi|reflection|refraction|ao|ambient "
      "occlusion)$",
      last_part_of (stem), G_REGEX_CASELESS, 0);
}

int
acuity_find_shown (const char *const *names, int source)
{
  const char *name = names[source];
  g_autofree char *twin = g_strdup_printf ("%.*sCombined", (int)(last_part_of (name) - name), name);

  for (int i = 0; acuity_role_of (name) == ACUITY_ROLE_NOISY && names[i]; i++)
    if (g_str_equal (names[i], twin))
      return i;
  return source;
}

GArray *
acuity_list_colors (const char *const *names, gboolean to_denoise)
{
  GArray *colors = g_array_new (FALSE, FALSE, sizeof (int));
  g_autoptr (GHashTable) places = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (int i = 0; names[i]; i++)
    {
      int rank = acuity_color_rank (names[i]);
      gboolean is_like_first = g_str_equal (last_part_of (names[i]), last_part_of (names[0]));
      g_autofree char *view_layer = view_layer_of (names[i]);
      guint place = GPOINTER_TO_UINT (g_hash_table_lookup (places, view_layer));

      if (rank == RANK_COMPOSITE ? to_denoise && acuity_color_rank (names[0]) != rank
                                 : rank > RANK_MAIN && !is_like_first)
        continue;
      if (place == 0)
        {
          g_array_append_val (colors, i);
          g_hash_table_insert (places, g_steal_pointer (&view_layer),
                               GUINT_TO_POINTER (colors->len));
        }
      else if (rank < acuity_color_rank (names[g_array_index (colors, int, place - 1)]))
        g_array_index (colors, int, place - 1) = i;
    }
  for (guint i = 0; !to_denoise && i < colors->len; i++)
    g_array_index (colors, int, i) = acuity_find_shown (names, g_array_index (colors, int, i));
  return colors;
}

/* ---- Guides ---- */

/* Tells the files of one shot and frame from the others: by how alike two names start, and whether
 * they have the same digits. */
static int
likeness (const char *a, const char *b)
{
  g_auto (GStrv) a_numbers = g_regex_split_simple ("\\D+", a, 0, 0);
  g_auto (GStrv) b_numbers = g_regex_split_simple ("\\D+", b, 0, 0);
  int start = 0;

  while (a[start] && a[start] == b[start])
    start++;
  return 2 * start + g_strv_equal ((const char *const *)a_numbers, (const char *const *)b_numbers);
}

/* The view layers that have a colour pass. */
static GHashTable *
list_view_layers (const char *const *names)
{
  GHashTable *view_layers = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL);

  for (; *names; names++)
    if (acuity_role_of (*names) == ACUITY_ROLE_COLOR)
      g_hash_table_add (view_layers, view_layer_of (*names));
  return view_layers;
}

int
acuity_find_guide (const char *const *names, const char *source, AcuityRole role)
{
  g_autofree char *own = view_layer_of (source);
  g_autoptr (GHashTable) view_layers = list_view_layers (names);
  gboolean has_denoised_twin
      = role == ACUITY_ROLE_PILOT && acuity_role_of (source) == ACUITY_ROLE_NOISY;
  /* A renamed colour pass belongs to the only view layer that there is. */
  gboolean has_rivals
      = g_hash_table_size (view_layers) > 1 || acuity_role_of (source) == ACUITY_ROLE_COLOR;
  int best = -1;
  gint64 best_score = G_MININT64;

  if ((role == ACUITY_ROLE_VARIANCE || role == ACUITY_ROLE_PILOT) && acuity_is_light_pass (source))
    return -1;
  for (int i = 0; names[i]; i++)
    {
      const Keyword *keyword = keyword_of (names[i]);
      g_autofree char *view_layer = view_layer_of (names[i]);
      gboolean is_own = g_str_equal (view_layer, own);

      /* A light group, such as "Combined_key", is no twin. */
      gboolean serves
          = keyword->role == role
            || (has_denoised_twin && is_own && acuity_color_rank (names[i]) == RANK_COMBINED);
      gint64 score = ((gint64)is_own << 40) - ((gint64)(keyword - keywords) << 20)
                     + (serves ? likeness (names[i], source) : 0);

      if (serves && score > best_score && !g_str_equal (names[i], source)
          && (is_own || !*view_layer || !has_rivals
              || !g_hash_table_contains (view_layers, view_layer)))
        {
          best = i;
          best_score = score;
        }
    }
  return best;
}

gboolean
acuity_find_vectors (const char *const *names, const char *source, int passes[2])
{
  g_autofree char *vector
      = g_strdup_printf ("%.*sVector", (int)(last_part_of (source) - source), source);

  passes[0] = passes[1] = -1;
  for (int i = 0; names[i]; i++)
    if (g_str_equal (names[i], vector))
      passes[0] = i;
    else if (g_str_has_prefix (names[i], vector)
             && g_strv_contains ((const char *[]){ ".W", ".A", NULL }, names[i] + strlen (vector)))
      passes[1] = i;
  return passes[0] >= 0 && passes[1] >= 0;
}
