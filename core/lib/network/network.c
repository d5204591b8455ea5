#include "core/lib/network/network.h"

#include "core/embedded.h"

ACUITY_DEFINE_STAGES (AcuityNetworkStages, network)

extern const AcuityEmbedded acuity_network_files[];

/* Little-endian, as every system is that Acuity runs on. The weights follow the last layer. */
typedef struct
{
  char magic[8];
  guint64 n_layers;
  struct
  {
    guint8 kind, flags, source, target;
    guint16 inputs, outputs;
  } layers[];
} File;

void
acuity_network_init (AcuityNetwork *network, gconstpointer file)
{
  const File *stored = file;
  const guint16 *halves = (const guint16 *)(stored->layers + stored->n_layers);
  int levels[NETWORK_MAX_SLOTS] = { 0 };

  *network = (AcuityNetwork){ .n_layers = (int)stored->n_layers, .unit = 1 };
  for (int i = 0; i < network->n_layers; i++)
    {
      AcuityNetworkLayer *layer = &network->layers[i];

      *layer = (AcuityNetworkLayer){ stored->layers[i].kind,   stored->layers[i].flags,
                                     stored->layers[i].source, stored->layers[i].target,
                                     stored->layers[i].inputs, stored->layers[i].outputs,
                                     .halves = halves };
      layer->level
          = levels[layer->source] + (layer->kind == NETWORK_DOWN) - (layer->kind == NETWORK_UP);
      levels[layer->target] = layer->level;
      network->unit = MAX (network->unit, 1 << MAX (layer->level, 0));
      halves += (gsize)network_taps (layer) * layer->inputs * layer->outputs;
    }
}

const AcuityNetwork *
acuity_network_find (const char *name)
{
  static GMutex lock;
  static GHashTable *found;
  G_MUTEX_AUTO_LOCK (&lock, locker);
  gconstpointer file = acuity_embedded_find (acuity_network_files, name);
  AcuityNetwork *network;

  if (!found)
    found = g_hash_table_new (NULL, NULL);
  network = g_hash_table_lookup (found, file);
  if (file && !network)
    {
      network = g_new (AcuityNetwork, 1);
      acuity_network_init (network, file);
      g_hash_table_insert (found, (gpointer)file, network);
    }
  return network;
}
