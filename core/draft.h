/* A file that is written beside its place, and takes that place only once it is whole. GIO's own
 * replacing would write a file that is new in place. */
#pragma once

#include <gio/gio.h>
#include <stdio.h>

typedef struct
{
  FILE *stream;
  char *path, *draft_path;
} AcuityDraft;

/* `draft` must be zeroed. Errors name the file and the cause. */
gboolean acuity_draft_open (AcuityDraft *draft, GFile *file, GError **error);
gboolean acuity_draft_write (AcuityDraft *draft, gconstpointer bytes, gsize size, GError **error);
/* Fails if any write did. This and the next do nothing to a draft that was never opened. */
gboolean acuity_draft_close (AcuityDraft *draft, GError **error);
gboolean acuity_draft_publish (AcuityDraft *draft, GError **error);
/* Deletes a draft that was not published. */
void acuity_draft_clear (AcuityDraft *draft);

/* Deletes every open draft, from any thread of a process that is about to end. exit() does so too.
 */
void acuity_drafts_abandon (void);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityDraft, acuity_draft_clear)
