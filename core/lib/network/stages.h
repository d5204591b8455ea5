/* The engine's one stage is a convolution without a bias. What follows it is fused with it: a sum
 * with what the target holds, a ReLU, and a shuffle to twice the size. */
#pragma once

#include "core/lib/network/tensor.h"
#include "core/stages.h"

/* The numbers are those of the file. */
typedef enum
{
  NETWORK_WIDE,  /* 3 x 3 */
  NETWORK_POINT, /* 1 x 1 */
  NETWORK_DOWN,  /* 2 x 2, to half the size */
  NETWORK_UP,    /* 1 x 1, to four pixels */
} AcuityNetworkKind;

#define NETWORK_RELU 1
#define NETWORK_ADD 2

typedef struct
{
  AcuityNetworkKind kind;
  int flags;
  int source, target;     /* Slots, which differ. */
  int inputs, outputs;    /* Multiples of 16. Inputs are multiples of 32, but for NETWORK_WIDE. */
  int level;              /* How often the target has been halved. */
  const uint16_t *halves; /* On the host, by row, column, input and output. */
} AcuityNetworkLayer;

ACUITY_FORMULA int
network_taps (const AcuityNetworkLayer *layer)
{
  return layer->kind == NETWORK_WIDE ? 9 : layer->kind == NETWORK_POINT ? 1 : 4;
}

/* The pixels of half the size that cover `rect`, which lies in the picture. */
ACUITY_FORMULA AcuityRect
network_halve (AcuityRect rect)
{
  const AcuityRect half = { rect.x / 2, rect.y / 2, (rect.x + rect.width + 1) / 2 - rect.x / 2,
                            (rect.y + rect.height + 1) / 2 - rect.y / 2 };

  return half;
}

typedef struct
{
  AcuityNetworkLayer layer;
  const void *weights; /* As `arrange` left them. */
  AcuityTensor from, to;
  AcuityRect known; /* Of `from`. Outside it, that counts as 0. */
  AcuityRect area;  /* Of `to`. Nothing outside it is written. */
} AcuityNetworkStep;

typedef struct
{
  int value_bytes;
  /* A 3 x 3 layer is computed in squares of this side, on a grid from the picture's corner. Their
   * inner pixels depend on all of the square, if only by their rounding. */
  int (*square) (const AcuityNetworkLayer *layer);
  /* A multiple of 64. */
  size_t (*arranged_bytes) (const AcuityNetworkLayer *layer);
  /* Puts the weights into the device's memory, in the form that `convolve` takes. */
  void (*arrange) (AcuityLane *lane, const AcuityNetworkLayer *layer, void *to);
  /* What `convolve` needs as `spare`, for each of the lane's threads. */
  size_t (*spare_bytes) (const AcuityNetworkLayer *layer);
  void (*convolve) (AcuityLane *lane, const AcuityNetworkStep *step, void *spare);
} AcuityNetworkStages;

ACUITY_DECLARE_STAGES (AcuityNetworkStages, network);
