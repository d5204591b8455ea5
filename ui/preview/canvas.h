/* A preview's window, with its scroll bars, and what the mouse and the keys do in it. */
#pragma once

#include "ui/preview/drawing.h"

typedef struct
{
  AcuityDrawing drawing;
  void (*moved) (gpointer data); /* Another part is on view, or the zoom has changed. */
  gpointer data;

  GtkWidget *area;
  GtkAdjustment *scrolls[2];
  enum
  {
    ACUITY_GRIP_NONE,
    ACUITY_GRIP_PICTURE,
    ACUITY_GRIP_DIVIDER,
  } grip;
  double pointer[2]; /* Where the drag last was. */
  double wheel;      /* The part of a notch that has not zoomed yet. */
  guint follower;    /* The source that tells of a new size. */
} AcuityCanvas;

/* The first three fields must be set, and the others 0. Returns the widget to pack. */
GtkWidget *acuity_canvas_init (AcuityCanvas *canvas);
/* Shows another picture. The viewport gets the window's size. */
void acuity_canvas_start (AcuityCanvas *canvas, AcuityViewport viewport);
/* The widgets remain, and do nothing. */
void acuity_canvas_clear (AcuityCanvas *canvas);

/* These zoom about the middle. */
void acuity_canvas_zoom_in (AcuityCanvas *canvas);
void acuity_canvas_zoom_out (AcuityCanvas *canvas);
void acuity_canvas_zoom_to_fit (AcuityCanvas *canvas);
void acuity_canvas_zoom_to_full (AcuityCanvas *canvas);
