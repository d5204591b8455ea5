# `meson compile acuity-pot` writes the template. Catalogues go beside the plug-in, where GIMP looks.
import('i18n').gettext('acuity', preset: 'glib', install_dir: plug_in_dir / 'acuity' / 'locale')
