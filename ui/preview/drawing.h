/* What a preview's window shows. */
#pragma once

#include "ui/preview/blocks.h"
#include "ui/preview/viewport.h"

#include <gtk/gtk.h>

/* Draws over the result, in the window's pixels as the viewport counts them. */
typedef void (*AcuityOverlayFunc) (cairo_t *cairo, const AcuityViewport *viewport, gpointer data);

typedef struct
{
  AcuityViewport viewport;
  const AcuityBlocks *original, *result;
  AcuityOverlayFunc overlay; /* Or NULL. */
  gpointer overlay_data;

  gboolean shows_result, is_split;
  gboolean is_peeking; /* At the original, for as long as a key or a button is held. */
  double divider;      /* As a share of the picture's part of the window. */
} AcuityDrawing;

AcuitySight acuity_drawing_sight (const AcuityDrawing *drawing);
/* Where the divider is in the window, or -1. */
int acuity_drawing_divider (const AcuityDrawing *drawing);

void acuity_drawing_draw (const AcuityDrawing *drawing, GtkWidget *widget, cairo_t *cairo);
