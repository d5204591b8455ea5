/* A network's weights on a back end. They are kept for the next job, until they are evicted. */
#pragma once

#include "core/lib/network/network.h"

typedef struct AcuityNetworkWeights AcuityNetworkWeights;

/* Sets each step's weights, unless the lane fails. They last until they are let go. */
AcuityNetworkWeights *acuity_network_weights_hold (AcuityNetworkPass *pass);
/* No stage that uses them may still be queued. */
void acuity_network_weights_let_go (AcuityNetworkWeights *weights);
