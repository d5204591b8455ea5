/* What the batch knows of file formats beyond what GIMP tells a plug-in: what each can hold, and
 * what a file's own bytes say. GIMP's loaders fill up a cut file, and forget how it was stored. */
#pragma once

#include "core/draft.h"
#include "plugin/batch/formats/reader.h"

typedef struct AcuityFileFormat AcuityFileFormat;

/* An argument of an exporter: a choice, or else a switch. */
typedef struct
{
  const char *name, *choice;
  gboolean flag;
} AcuitySetting;

typedef struct
{
  int delay; /* In milliseconds. */
  int disposal;
} AcuityTiming;

typedef struct
{
  const AcuityFileFormat *format;
  int pages;           /* Or frames; without previews. 0 where only GIMP's layers tell. */
  GArray *timings;     /* An AcuityTiming for each frame of an animation. */
  int plays;           /* Of an animation; 0 for ever. */
  int orientation;     /* As in Exif, where GIMP may not find it; or 0. */
  gboolean has_layers; /* Though files of its format mostly have pages. */
  int bits;            /* Its depth where GIMP loads it with more, or 0. */
  gboolean is_lossy, is_cmyk;
  gboolean has_profile;     /* GIMP forgets one that equals its own. */
  gboolean has_hidden_tags; /* Exif or XMP that GIMP cannot read. */

  /* For a result of the same format. */
  AcuitySetting settings[6];
  GByteArray *texts; /* Comments and the like, as they are stored. */
  const char *loss;  /* A sentence on what it could not have, or NULL. */
  const char *note;  /* The same, for what is not worth a failure. */

  const char *refusal; /* Why no result of any format would be right, or NULL. */
} AcuityTraits;

/* What an exporter wrote, and what is to be added to it. */
typedef struct
{
  guint8 *bytes; /* May be changed. */
  gsize size;
  const AcuityTraits *source;
  int width, height;
} AcuityExported;

typedef enum
{
  ACUITY_HOLDS_PAGES = 1 << 0,
  ACUITY_HOLDS_PROFILE = 1 << 1,
  ACUITY_HOLDS_CMYK = 1 << 2,
  ACUITY_LAYERS_ARE_PAGES = 1 << 3, /* In the image that GIMP loads, from the bottom up. */
  ACUITY_IS_UNPLACED = 1 << 4,      /* An offset in the file is no part of what it shows. */
} AcuityFileFlags;

struct AcuityFileFormat
{
  const char *extensions; /* With spaces between. */
  const char *exporter;   /* NULL leaves the choice to GIMP. */
  int depths;             /* The sum of those of 8, 16 and 32 bits that it holds. */
  AcuityFileFlags flags;
  /* FALSE if the file is of another format. */
  gboolean (*inspect) (AcuityReader *in, AcuityTraits *traits);
  /* NULL where the exporter's bytes are the file. */
  gboolean (*finish) (const AcuityExported *exported, AcuityDraft *draft, GError **error);
  const char *loader; /* For those that GIMP 3.0 calls with wrong arguments, or that need some. */
};

/* By an extension in lower case. An unknown one gives a format without extensions. */
const AcuityFileFormat *acuity_file_format_find (const char *extension);
gboolean acuity_file_format_is (const AcuityFileFormat *format, const char *extension);
/* Refuses a depth that the format does not hold. 0 passes. */
gboolean acuity_file_format_check_bits (const char *extension, int bits, GError **error);

/* `traits` must be zeroed. Refuses a file that is cut short. The content counts before the name. */
gboolean acuity_traits_read (AcuityTraits *traits, GMappedFile *file, const char *extension,
                             GError **error);
void acuity_traits_clear (AcuityTraits *traits);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (AcuityTraits, acuity_traits_clear)
