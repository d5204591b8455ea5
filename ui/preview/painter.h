/* Keeps one of a preview's pictures, the original or the result, up to date where it is on view. */
#pragma once

#include "ui/background.h"
#include "ui/preview/piece.h"

typedef struct
{
  const AcuityScene *scene;
  AcuityRect area; /* Nothing outside it is painted. */
  int threads;
  void (*changed) (gpointer data); /* A piece has come, or has failed. */
  gpointer data;

  AcuityBlocks *blocks;
  char *status;  /* Of the last piece of these settings, or NULL. */
  GError *error; /* It stops the work until the next settings. */

  AcuityMoment *moment, *sketch;
  AcuitySight sight;
  int side; /* Of a piece. */
  AcuityBackground background;
  const AcuityPiecework *under_way;
} AcuityPainter;

/* The first five fields must be set, and the others 0. It paints the original until it is given a
 * moment. */
void acuity_painter_init (AcuityPainter *painter, gsize most_bytes);
/* Waits for its thread. */
void acuity_painter_clear (AcuityPainter *painter);

/* Takes new settings, and the same for reduced inputs, or NULL. What was painted stays on view. */
void acuity_painter_restart (AcuityPainter *painter, AcuityMoment *moment, AcuityMoment *sketch);
/* Paints what is missing there. An empty sight stops the work. */
void acuity_painter_look (AcuityPainter *painter, AcuitySight sight);

gboolean acuity_painter_is_busy (const AcuityPainter *painter);
/* How much of the sight is done, from 0 to 1. */
double acuity_painter_progress (const AcuityPainter *painter);
