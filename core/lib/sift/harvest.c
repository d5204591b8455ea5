#include "core/lib/sift/harvest.h"

#include "core/error.h"
#include "core/lane.h"
#include "core/parallel.h"

#include <stdlib.h>

/* Fewer are not worth waking a thread for. */
#define POINTS_A_THREAD 3000
#define MAX_POINTS 1000000000

AcuitySiftBatch *
acuity_sift_batch_new (AcuitySiftArena *arena, int count, gsize descriptor_size, GError **error)
{
  AcuitySiftBatch *batch = acuity_sift_arena_take (
      arena, sizeof *batch + count * (sizeof (AcuityKeypoint) + descriptor_size), error);

  if (batch)
    {
      batch->count = count;
      batch->descriptors = descriptor_size ? (guint8 *)(batch->points + count) : NULL;
      batch->descriptor_size = descriptor_size;
      batch->top = INFINITY;
      batch->bottom = -INFINITY;
    }
  return batch;
}

/* ---- Sorting: into thin bands by y, which leaves little to compare ---- */

typedef struct
{
  const GPtrArray *batches;
  AcuitySiftEntry *entries;
  int *ends; /* For each band: first its size, then its start, which moves on to its end. */
  int count;
  float top, bands_a_row;
} Bands;

static int
band_of (const Bands *bands, float y)
{
  return MIN ((int)((y - bands->top) * bands->bands_a_row), bands->count - 1);
}

static inline int
compare_entries (const void *first, const void *second)
{
  const AcuitySiftEntry *a = first;
  const AcuitySiftEntry *b = second;

#define BY(field)                                                                                  \
  if (a->point.field != b->point.field)                                                            \
  return a->point.field < b->point.field ? -1 : 1
  BY (y);
  BY (x);
  BY (scale);
  BY (angle);
  BY (response);
#undef BY
  return 0;
}

static void
sort_few (AcuitySiftEntry *entries, int count)
{
  for (int i = 1; i < count; i++)
    {
      AcuitySiftEntry entry = entries[i];
      int place = i;

      for (; place > 0 && compare_entries (&entry, &entries[place - 1]) < 0; place--)
        entries[place] = entries[place - 1];
      entries[place] = entry;
    }
}

/* Counts the points of some bands, and stores them if `entries` is given. */
static void
deal (const Bands *bands, int start, int end, AcuitySiftEntry *entries)
{
  for (guint i = 0; i < bands->batches->len; i++)
    {
      const AcuitySiftBatch *batch = bands->batches->pdata[i];

      if (band_of (bands, batch->top) >= end || band_of (bands, batch->bottom) < start)
        continue;
      for (int j = 0; j < batch->count; j++)
        {
          int band = band_of (bands, batch->points[j].y);

          if (band < start || band >= end)
            continue;
          if (entries)
            entries[bands->ends[band]] = (AcuitySiftEntry){
              batch->points[j],
              batch->descriptors ? batch->descriptors + j * batch->descriptor_size : NULL
            };
          bands->ends[band]++;
        }
    }
}

static void
count_bands (int start, int end, gpointer data)
{
  const Bands *bands = data;

  memset (bands->ends + start, 0, (end - start) * sizeof *bands->ends);
  deal (bands, start, end, NULL);
}

static void
sort_bands (int start, int end, gpointer data)
{
  const Bands *bands = data;
  int first = bands->ends[start];

  deal (bands, start, end, bands->entries);
  for (int band = start; band < end; first = bands->ends[band++])
    {
      int count = bands->ends[band] - first;

      if (count <= 16)
        sort_few (bands->entries + first, count);
      else
        qsort (bands->entries + first, count, sizeof *bands->entries, compare_entries);
    }
}

static void
sort (Bands *bands, int threads)
{
  acuity_parallel (threads, bands->count, count_bands, bands);
  for (int band = 0, start = 0; band < bands->count; band++)
    {
      int count = bands->ends[band];

      bands->ends[band] = start;
      start += count;
    }
  acuity_parallel (threads, bands->count, sort_bands, bands);
}

gboolean
acuity_sift_harvest_init (AcuitySiftHarvest *harvest, AcuitySiftArena *arena,
                          const GPtrArray *batches, AcuityRect bounds, int threads, GError **error)
{
  Bands bands = { batches, .top = (float)bounds.y };
  gsize total = 0;

  for (guint i = 0; i < batches->len; i++)
    total += ((const AcuitySiftBatch *)batches->pdata[i])->count;
  if (total > MAX_POINTS)
    return acuity_refuse (error, _ ("There are over a billion keypoints. Raise the contrast."));
  bands.count = (int)total / 2 + 1;
  bands.bands_a_row = (float)bands.count / MAX (bounds.height, 1);
  bands.entries = acuity_sift_arena_take (
      arena, total * sizeof *bands.entries + bands.count * sizeof *bands.ends, error);
  if (!bands.entries)
    return FALSE;
  bands.ends = (int *)(bands.entries + total);
  sort (&bands, MIN (threads, (int)total / (3 * POINTS_A_THREAD)));

  *harvest = (AcuitySiftHarvest){ bands.entries };
  /* Two extrema can lead to the same point. */
  for (gsize i = 0; i < total; i++)
    if (i == 0 || compare_entries (&harvest->entries[harvest->count - 1], &harvest->entries[i]))
      harvest->entries[harvest->count++] = harvest->entries[i];
  return TRUE;
}

void
acuity_sift_harvest_filter (AcuitySiftHarvest *harvest,
                            gboolean (*keep) (const AcuityKeypoint *point, gpointer data),
                            gpointer data)
{
  int kept = 0;

  for (int i = 0; i < harvest->count; i++)
    if (keep (&harvest->entries[i].point, data))
      harvest->entries[kept++] = harvest->entries[i];
  harvest->count = kept;
}

/* ---- The result ---- */

typedef struct
{
  const AcuitySiftEntry *from;
  AcuityKeypoints *to;
} Gathering;

static void
gather (int start, int end, gpointer data)
{
  const Gathering *gathering = data;
  AcuityKeypoints *to = gathering->to;
  gsize size = acuity_descriptor_size (to->kind);

  for (int i = start; i < end; i++)
    {
      to->points[i] = gathering->from[i].point;
      if (!to->descriptors)
        continue;
      for (gsize at = 0; at < size + 64; at += 64)
        __builtin_prefetch (gathering->from[MIN (i + 8, end - 1)].descriptor + at);
      memcpy (to->descriptors + i * size, gathering->from[i].descriptor, size);
    }
}

AcuityKeypoints *
acuity_sift_harvest_finish (const AcuitySiftHarvest *harvest, AcuityDescriptor kind, int threads,
                            GError **error)
{
  gsize count = harvest->count;
  gsize size = count > 0 && harvest->entries[0].descriptor ? acuity_descriptor_size (kind) : 0;
  /* The descriptors come first, where they are aligned for any vector. */
  guint8 *memory = acuity_host_allocate (count * (size + sizeof (AcuityKeypoint)), error);
  AcuityKeypoints *keypoints;

  if (!memory)
    return NULL;
  keypoints = g_new (AcuityKeypoints, 1);
  *keypoints = (AcuityKeypoints){ harvest->count, (AcuityKeypoint *)(memory + count * size), kind,
                                  size ? memory : NULL };
  acuity_parallel (MIN (threads, harvest->count / POINTS_A_THREAD), harvest->count, gather,
                   &(Gathering){ harvest->entries, keypoints });
  return keypoints;
}

void
acuity_keypoints_free (AcuityKeypoints *keypoints)
{
  acuity_host_release (keypoints->descriptors ? keypoints->descriptors
                                              : (gpointer)keypoints->points);
  g_free (keypoints);
}
