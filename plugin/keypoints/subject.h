/* A drawable and its selection, as the detector takes them. */
#pragma once

#include "core/lib/sift/sift.h"
#include "plugin/buffer.h"

#include <libgimp/gimp.h>

/* It points into itself, and must not be moved. */
typedef struct
{
  GimpImage *image;
  GimpDrawable *drawable;
  AcuityRect place; /* In the image. */
  AcuitySiftTarget target;
  AcuityBufferSurface source, selection;
} AcuitySubject;

/* `subject` must be zeroed. Nothing is read yet. */
gboolean acuity_subject_init (AcuitySubject *subject, GimpDrawable *drawable, GError **error);
void acuity_subject_clear (AcuitySubject *subject);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuitySubject, acuity_subject_clear)
