/* Keeps one of a preview's pictures, the original or the result, up to date where it is on view. */
#pragma once

#include "ui/background.h"
#include "ui/preview/piece.h"

typedef struct
{
  gsize most_bytes;
  int threads;
  void (*changed) (gpointer data); /* A piece has come, or has failed. */
  gpointer data;

  AcuityBlocks *blocks;
  char *status;  /* Of the last piece of these settings, or NULL. */
  GError *error; /* It stops the work until the next settings. */

  AcuityScene *scene;
  AcuityRect area;
  AcuityMoment *moment, *sketch;
  AcuitySight sight;
  int side; /* Of a piece. */
  AcuityBackground background;
  const AcuityPiecework *under_way;
} AcuityPainter;

/* The first four fields must be set, and at first the others 0. Nothing outside `area` is painted.
 * A scene that is unlike the last gets new `blocks`, and its original is painted until there is a
 * moment. */
void acuity_painter_set_scene (AcuityPainter *painter, AcuityScene *scene, AcuityRect area);
/* Waits for its thread. */
void acuity_painter_clear (AcuityPainter *painter);

/* Takes new settings, and the same for reduced inputs; either may be NULL. What was painted stays
 * on view. */
void acuity_painter_restart (AcuityPainter *painter, AcuityMoment *moment, AcuityMoment *sketch);
/* Paints what is missing there. An empty sight stops the work. */
void acuity_painter_look (AcuityPainter *painter, AcuitySight sight);

gboolean acuity_painter_is_busy (const AcuityPainter *painter);
/* How much of the sight is done, from 0 to 1. */
double acuity_painter_progress (const AcuityPainter *painter);
