#include "core/filters/stitch/sparse.h"

#include "core/memory.h"

static void
rank_frames (const AcuityStitchScene *scene, int *ranks)
{
  int ranked = 0;

  for (int i = 0; i < scene->count; i++)
    ranks[i] = -1;
  ranks[acuity_scene_tie (scene, 0)->from] = ranked++;
  for (int turn = 0; turn < ranked; turn++)
    for (guint i = 0; i < scene->ties->len; i++)
      {
        const AcuityTie *tie = acuity_scene_tie (scene, i);

        if (ranks[tie->from] == turn && ranks[tie->to] < 0)
          ranks[tie->to] = ranked++;
        else if (ranks[tie->to] == turn && ranks[tie->from] < 0)
          ranks[tie->from] = ranked++;
      }
  for (int i = 0; i < scene->count; i++)
    if (ranks[i] < 0)
      ranks[i] = ranked++;
}

static gsize
count_values (const AcuitySparse *sparse)
{
  return sparse->origins[sparse->size - 1] + 1;
}

gboolean
acuity_sparse_init (AcuitySparse *sparse, const AcuityStitchScene *scene, int each, int shared,
                    GError **error)
{
  const int size = scene->count * each + shared;
  gsize count = 0;

  *sparse = (AcuitySparse){
    scene->count, each, size, g_new (int, scene->count), g_new0 (int, size), g_new0 (gsize, size)
  };
  rank_frames (scene, sparse->ranks);
  for (int row = 0; row < size - shared; row++)
    sparse->firsts[row] = row / each * each;
  for (guint i = 0; i < scene->ties->len; i++)
    {
      const int a = acuity_sparse_own (sparse, acuity_scene_tie (scene, i)->from, 0);
      const int b = acuity_sparse_own (sparse, acuity_scene_tie (scene, i)->to, 0);

      for (int row = MAX (a, b); row < MAX (a, b) + each; row++)
        sparse->firsts[row] = MIN (sparse->firsts[row], MIN (a, b));
    }
  for (int row = 0; row < size; row++)
    {
      count += row - sparse->firsts[row] + 1;
      sparse->origins[row] = count - 1;
    }
  sparse->values = acuity_host_allocate_zeros (2 * (count + size) * sizeof (double), error);
  if (!sparse->values)
    return FALSE;
  sparse->right = sparse->values + count;
  sparse->factor = sparse->right + size;
  sparse->solution = sparse->factor + count;
  return TRUE;
}

void
acuity_sparse_clear (AcuitySparse *sparse)
{
  g_free (sparse->ranks);
  g_free (sparse->firsts);
  g_free (sparse->origins);
  acuity_host_release (sparse->values);
}

void
acuity_sparse_reset (const AcuitySparse *sparse)
{
  memset (sparse->values, 0, (count_values (sparse) + sparse->size) * sizeof (double));
}

/* Indexed by the column. */
static double *
row_of (const AcuitySparse *sparse, double *values, int row)
{
  return values + (sparse->origins[row] - row);
}

void
acuity_sparse_add (const AcuitySparse *sparse, const AcuityBlock *block)
{
  const int *at = block->unknowns;

  for (int i = 0; i < block->normal.size; i++)
    {
      for (int j = 0; j <= i; j++)
        row_of (sparse, sparse->values, MAX (at[i], at[j]))[MIN (at[i], at[j])]
            += block->normal.lower[i][j];
      sparse->right[at[i]] += block->right[i];
    }
}

void
acuity_sparse_pull (const AcuitySparse *sparse, int unknown, double wanted, double weight)
{
  sparse->values[sparse->origins[unknown]] += weight;
  sparse->right[unknown] += weight * wanted;
}

/* Cholesky's, row by row. An infinite pivot takes its unknown out. */
static void
factor (const AcuitySparse *sparse, double damping)
{
  memcpy (sparse->factor, sparse->values, count_values (sparse) * sizeof (double));
  for (int i = 0; i < sparse->size; i++)
    {
      double *row = row_of (sparse, sparse->factor, i);

      row[i] *= 1 + damping;
      for (int j = sparse->firsts[i]; j <= i; j++)
        {
          const double *other = row_of (sparse, sparse->factor, j);
          double rest = row[j];

          for (int k = MAX (sparse->firsts[i], sparse->firsts[j]); k < j; k++)
            rest -= row[k] * other[k];
          row[j] = j < i ? rest / other[j] : rest > 1e-13 * row[i] ? sqrt (rest) : INFINITY;
        }
    }
}

void
acuity_sparse_solve (const AcuitySparse *sparse, double damping)
{
  double *x = memcpy (sparse->solution, sparse->right, sparse->size * sizeof *x);

  factor (sparse, damping);
  for (int i = 0; i < sparse->size; i++)
    {
      const double *row = row_of (sparse, sparse->factor, i);

      for (int k = sparse->firsts[i]; k < i; k++)
        x[i] -= row[k] * x[k];
      x[i] /= row[i];
    }
  for (int i = sparse->size - 1; i >= 0; i--)
    {
      const double *row = row_of (sparse, sparse->factor, i);

      x[i] /= row[i];
      for (int k = sparse->firsts[i]; k < i; k++)
        x[k] -= row[k] * x[i];
    }
}
