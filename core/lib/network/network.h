/* A network is a list of convolutions between numbered slots, of which slot 0 holds the input. A
 * layer may read a second input of the same size from the last slot. Every layer takes what lies
 * outside the picture to be 0. */
#pragma once

#include "core/lane.h"
#include "core/lib/network/stages.h"

#define NETWORK_MAX_LAYERS 64
#define NETWORK_MAX_SLOTS 8
#define NETWORK_ASIDE (NETWORK_MAX_SLOTS - 1)

typedef struct
{
  AcuityNetworkLayer layers[NETWORK_MAX_LAYERS];
  int n_layers;
  int unit; /* A picture's sides must be multiples of this. */
} AcuityNetwork;

/* From a file that the training wrote, which must outlast it. */
void acuity_network_init (AcuityNetwork *network, gconstpointer file);
/* One of the folder `weights`. */
const AcuityNetwork *acuity_network_find (const char *name);

/* How far past an area each input may reach, for an output of the input's size. */
int acuity_network_margin (const AcuityNetwork *network, const AcuityBackend *backend);
int acuity_network_aside_margin (const AcuityNetwork *network, const AcuityBackend *backend);
/* What a pass takes at most, for an output of this size. */
gsize acuity_network_scratch_bytes (const AcuityNetwork *network, const AcuityBackend *backend,
                                    int width, int height, int threads);

/* One run of a network. Each layer computes only what the later ones need, and the result does not
 * depend on the area. */
typedef struct
{
  const AcuityNetwork *network;
  AcuityLane *lane;
  AcuityTensor input, aside, output;
  AcuityNetworkStep steps[NETWORK_MAX_LAYERS];
  void *spare;
} AcuityNetworkPass;

/* Takes the scratch for `area` of the output, in a picture whose input has this size. The caller
 * then fills all of `input` and `aside`, unless the lane has failed. */
void acuity_network_begin (AcuityNetworkPass *pass, const AcuityNetwork *network, AcuityLane *lane,
                           int width, int height, AcuityRect area);
/* The same, and returns `room` more bytes of the same block, or NULL if the lane has failed. */
gpointer acuity_network_begin_with_room (AcuityNetworkPass *pass, const AcuityNetwork *network,
                                         AcuityLane *lane, int width, int height, AcuityRect area,
                                         gsize room);
/* Fills `output`, and spoils `input`. */
void acuity_network_run (AcuityNetworkPass *pass);
