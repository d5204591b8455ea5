/* A batch from EXR files to EXR files. Denoise Render steadies a frame that has motion vectors with
 * the files that are numbered next to it, whether they are inputs or not. So a frame's result does
 * not depend on how an animation is shared out among batches. */
#pragma once

#include "plugin/batch/command.h"

typedef struct AcuityFilm AcuityFilm;

AcuityFilm *acuity_film_new (const AcuityCommand *command);
void acuity_film_free (AcuityFilm *film);

/* After a failure, `output` holds nothing of use. */
gboolean acuity_film_filter (AcuityFilm *film, const char *input, FILE *output, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (AcuityFilm, acuity_film_free)
