#include "plugin/batch/film.h"

#include "plugin/batch/guides.h"
#include "plugin/batch/inputs.h"
#include "plugin/render/still.h"

struct AcuityFilm
{
  const AcuityCommand *command;
  AcuityFrameOrder order;
  GHashTable *stills; /* By their paths: the last frame and its neighbours. */
};

AcuityFilm *
acuity_film_new (const AcuityCommand *command)
{
  AcuityFilm *film = g_new (AcuityFilm, 1);

  *film = (AcuityFilm){
    command,
    { command->procedure, command->config, command->filter->product == ACUITY_MAKES_GUIDED_PIXELS,
      command->light_passes },
    g_hash_table_new_full (g_str_hash, g_str_equal, g_free, (GDestroyNotify)acuity_still_free),
  };
  return film;
}

void
acuity_film_free (AcuityFilm *film)
{
  g_hash_table_unref (film->stills);
  g_free (film);
}

static gboolean
filter (const AcuityFilm *film, AcuityFrame *frame, const char *path, GError **error)
{
  g_autoptr (GPtrArray) guides = acuity_batch_load_guides (film->command, path, error);

  return guides && acuity_frame_filter (frame, &film->order, error);
}

static const AcuityStill *
still_of (AcuityFilm *film, const char *path, GError **error)
{
  AcuityStill *still = g_hash_table_lookup (film->stills, path);
  g_auto (AcuityFrame) frame = { NULL };

  if (!still && acuity_frame_open (&frame, &film->order, path, error)
      && filter (film, &frame, path, error))
    {
      still = acuity_still_new (&frame, error);
      g_hash_table_insert (film->stills, g_strdup (path), still);
    }
  return still;
}

/* The frame and its neighbours, as far as they follow without a gap. `middle` gets its place. */
static GStrv
list_frames (const char *input, int *middle)
{
  g_autoptr (GPtrArray) paths = g_ptr_array_new_null_terminated (1, NULL, TRUE);
  char *path;

  g_ptr_array_add (paths, g_strdup (input));
  for (*middle = 0;
       *middle < ACUITY_STEADY_REACH && (path = acuity_frame_after (input, -*middle - 1));
       ++*middle)
    g_ptr_array_insert (paths, 0, path);
  for (int step = 1; step <= ACUITY_STEADY_REACH && (path = acuity_frame_after (input, step));
       step++)
    g_ptr_array_add (paths, path);
  return (GStrv)g_ptr_array_free (g_steal_pointer (&paths), FALSE);
}

static gboolean
is_not_among (gpointer path, gpointer still, gpointer paths)
{
  return !g_strv_contains (paths, path);
}

gboolean
acuity_film_filter (AcuityFilm *film, const char *input, FILE *output, GError **error)
{
  int middle = 0;
  g_auto (GStrv) paths = list_frames (input, &middle);
  const AcuityStill *stills[2 * ACUITY_STEADY_REACH + 1] = { NULL };
  g_auto (AcuityFrame) frame = { NULL };

  g_hash_table_foreach_remove (film->stills, is_not_among, (gpointer)paths);
  if (!acuity_frame_open (&frame, &film->order, input, error))
    return FALSE;
  if (!film->order.uses_guides || film->command->frames_alone || !paths[1]
      || !acuity_frame_moves (&frame))
    return filter (film, &frame, input, error)
           && acuity_frame_write (&frame, NULL, output, film->command->bits, error);

  stills[ACUITY_STEADY_REACH] = still_of (film, input, error);
  if (!stills[ACUITY_STEADY_REACH])
    return FALSE;
  /* One that cannot be read, perhaps since it is still being rendered, fails in its own turn. */
  for (int i = 0; paths[i]; i++)
    stills[ACUITY_STEADY_REACH - middle + i] = still_of (film, paths[i], NULL);
  return acuity_still_write (stills, output, film->command->bits, error);
}
