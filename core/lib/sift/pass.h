/* One run of the tiler over a picture, for as many octaves as its tiles can hold. */
#pragma once

#include "core/job.h"
#include "core/lib/sift/masks.h"
#include "core/lib/sift/pyramid.h"

/* What all passes over a picture share. */
typedef struct
{
  const AcuityBackend *backend;
  const AcuitySiftSettings *settings;
  const AcuityJob *job;
  AcuityRect bounds; /* The part of the picture that is read. */
  gboolean describe;

  AcuitySiftArena *arena;
  GPtrArray *batches;      /* AcuitySiftBatch; every pass adds to them. */
  AcuitySiftHidden hidden; /* The first pass makes its words, unless no pixel can be hidden. */
  gsize held_bytes;        /* By the pictures that passes leave to each other. */
  double progress;
} AcuitySiftSearch;

typedef struct
{
  AcuitySurface source;
  const Babl *format;
  AcuityRect rect;
  AcuitySiftStart start;
  int octave; /* The first one's samples are 2^octave pixels of the picture apart. */

} AcuitySiftInput;

/* Leaves `next` as it is where no octave remains. */
gboolean acuity_sift_pass_run (AcuitySiftSearch *search, const AcuitySiftInput *input,
                               AcuitySiftInput *next, GError **error);
