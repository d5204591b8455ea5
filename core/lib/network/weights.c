#include "core/lib/network/weights.h"

struct AcuityNetworkWeights
{
  const AcuityNetwork *network;
  const AcuityBackend *backend;
  int holders;
  GMutex making; /* While they are held. Allocating evicts, so this cannot be `lock`. */
  AcuityAllocation all;
};

static GMutex lock;
static GSList *kept;

static void
count_idle (const AcuityNetworkWeights *weights, gssize sign)
{
  if (weights->holders == 0)
    acuity_memory_count_idle (acuity_backend_pool (weights->backend), sign * weights->all.bytes);
}

static void
evict (AcuityPool pool, gpointer unused)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);

  for (GSList *link = kept, *next; link; link = next)
    {
      AcuityNetworkWeights *weights = link->data;

      next = link->next;
      if (weights->holders > 0 || acuity_backend_pool (weights->backend) != pool)
        continue;
      kept = g_slist_delete_link (kept, link);
      count_idle (weights, -1);
      acuity_allocation_clear (&weights->all, weights->backend);
      g_mutex_clear (&weights->making);
      g_free (weights);
    }
}

static AcuityNetworkWeights *
hold (const AcuityNetwork *network, const AcuityBackend *backend)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);
  AcuityNetworkWeights *weights;

  for (const GSList *link = kept; link; link = link->next)
    {
      weights = link->data;
      if (weights->network == network && weights->backend == backend)
        {
          count_idle (weights, -1);
          weights->holders++;
          return weights;
        }
    }
  weights = g_new (AcuityNetworkWeights, 1);
  *weights = (AcuityNetworkWeights){ network, backend, 1 };
  g_mutex_init (&weights->making);
  kept = g_slist_prepend (kept, weights);
  return weights;
}

static void
make (AcuityNetworkWeights *weights, AcuityLane *lane, const gsize *starts)
{
  const AcuityNetwork *network = weights->network;

  weights->all = acuity_lane_allocate (lane, starts[network->n_layers]);
  for (int i = 0; i < network->n_layers && acuity_lane_ok (lane); i++)
    acuity_network_stages (lane->backend)
        ->arrange (lane, &network->layers[i], (guint8 *)weights->all.memory + starts[i]);
  lane->backend->wait (lane); /* Other lanes will use them. */
  if (!acuity_lane_ok (lane))
    acuity_allocation_clear (&weights->all, lane->backend);
}

AcuityNetworkWeights *
acuity_network_weights_hold (AcuityNetworkPass *pass)
{
  const AcuityNetwork *network = pass->network;
  const AcuityNetworkStages *stages = acuity_network_stages (pass->lane->backend);
  AcuityNetworkWeights *weights = hold (network, pass->lane->backend);
  gsize starts[NETWORK_MAX_LAYERS + 1] = { 0 };

  acuity_memory_add_keeper (evict, (gpointer)&kept);
  for (int i = 0; i < network->n_layers; i++)
    starts[i + 1] = starts[i] + stages->arranged_bytes (&network->layers[i]);
  g_mutex_lock (&weights->making);
  if (!weights->all.memory)
    make (weights, pass->lane, starts);
  for (int i = 0; i < network->n_layers && weights->all.memory; i++)
    pass->steps[i].weights = (const guint8 *)weights->all.memory + starts[i];
  g_mutex_unlock (&weights->making);
  return weights;
}

void
acuity_network_weights_let_go (AcuityNetworkWeights *weights)
{
  G_MUTEX_AUTO_LOCK (&lock, locker);

  weights->holders--;
  count_idle (weights, 1);
}
