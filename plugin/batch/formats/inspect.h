/* The functions in the table of formats, and what they share. */
#pragma once

#include "core/error.h"
#include "plugin/batch/formats/formats.h"

typedef gboolean AcuityInspect (AcuityReader *in, AcuityTraits *traits);
typedef gboolean AcuityFinish (const AcuityExported *exported, AcuityDraft *draft, GError **error);

AcuityInspect acuity_bmp_inspect, acuity_dds_inspect, acuity_fits_inspect, acuity_gif_inspect,
    acuity_hdr_inspect, acuity_heif_inspect, acuity_ico_inspect, acuity_jpeg_inspect,
    acuity_jxl_inspect, acuity_pcx_inspect, acuity_png_inspect, acuity_pnm_inspect,
    acuity_psd_inspect, acuity_qoi_inspect, acuity_sgi_inspect, acuity_sun_inspect,
    acuity_tga_inspect, acuity_tiff_inspect, acuity_wbmp_inspect, acuity_webp_inspect,
    acuity_xbm_inspect, acuity_xcf_inspect;
AcuityFinish acuity_hdr_finish, acuity_jpeg_finish, acuity_png_finish, acuity_tiff_finish,
    acuity_webp_finish;

void acuity_keep_choice (AcuityTraits *traits, const char *name, const char *choice);
void acuity_keep_flag (AcuityTraits *traits, const char *name, gboolean flag);
/* From `start` up to where the reader is. */
void acuity_keep_text (AcuityTraits *traits, const AcuityReader *in, guint64 start);

/* Makes a block of Exif data, from its TIFF header on, that of an upright picture of this size, and
 * wipes its thumbnail. Nothing moves, so that makers' notes stay valid. */
void acuity_exif_renew (guint8 *bytes, gsize size, int width, int height);
/* Whether a JPEG's MPF data, from its TIFF header on, lists other pictures than previews. */
gboolean acuity_mpf_has_more (const guint8 *bytes, gsize size);
