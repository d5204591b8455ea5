"""The catalogues in po/ against the sources, and every language's mnemonics. No GIMP is run."""

import gettext
import io
import re
import subprocess
from pathlib import Path

import pytest

TOP = Path(__file__).parents[2]
LANGUAGES = re.findall(r"^\w+$", (TOP / "po/LINGUAS").read_text(), re.MULTILINE)

# The keys that GIMP 3.0's own catalogues give to OK, Cancel, Reset, Help, Load Saved Settings, Save
# Settings and Preview. GIMP shows Help only for a procedure with a help ID, which Acuity's lack;
# English has no other letter for Phase, and counts on that.
GIMP_KEYS = {"en": "ocrlsp", "de": "oczhgsv", "fr": "vnrhcsa", "es": "acrycgp"}

DEVICE, DESTINATION = "core/device.h", "plugin/filter.c"
CONVOLVE = "core/filters/convolve/sources.h"
DIALOGS = {
    "Align Layers": ["core/filters/align/", "ui/align/", DEVICE],
    "Convolve": ["core/filters/convolve/", "ui/convolve/", DEVICE, DESTINATION],
    "Deblur": ["core/filters/deblur/", "ui/deblur/", CONVOLVE, DEVICE, DESTINATION],
    "Denoise Photo": ["core/filters/photo/", "ui/photo/", DEVICE, DESTINATION],
    "Denoise Render": ["core/filters/render/", "ui/render/", DEVICE, DESTINATION],
    "Keypoints": ["core/filters/keypoints/", "core/lib/sift/", "ui/keypoints/", DEVICE],
    "Stack Layers": ["core/filters/stack/", "ui/stack/", DEVICE],
    "Stitch Panorama": ["core/filters/stitch/", "ui/stitch/", DEVICE],
}
# These have no other label of Acuity's beside them.
ALONE = {"_File", "_Close"}


def output(*command, given=None):
    done = subprocess.run(command, cwd=TOP, input=given, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    file = tmp_path_factory.mktemp("po") / "acuity.pot"
    keywords = ["-k_", "-kN_", "-kC_:1c,2", "-kNC_:1c,2", "-kg_dngettext:2,3"]
    layout = ["--from-code=UTF-8", "--add-location=file", "--no-wrap"]
    output("xgettext", "-f", "po/POTFILES", "-o", file, *keywords, *layout)
    return file


def compiled(language, template):
    """Merged first, so that the sources say which strings are formats."""
    merged = output("msgmerge", "--quiet", "--no-fuzzy-matching", f"po/{language}.po", template)
    binary = output("msgfmt", "--check", "-o", "-", "-", given=merged)
    return gettext.GNUTranslations(io.BytesIO(binary))


def labels_in(template):
    """The English strings that have a mnemonic, each with its source files."""
    entry = r'((?:^#: .*\n)+)(?:#, .*\n)?msgid "(.*_[A-Za-z].*)"$'
    entries = re.findall(entry, template.read_text("utf-8"), re.MULTILINE)
    return {label: places.replace("#:", "").split() for places, label in entries}


def hidden_by_shape():
    """For each of Convolve's shapes, the labels of the settings that it does not show."""
    source = (TOP / CONVOLVE).read_text("utf-8")
    label_of = dict(re.findall(r'\{ "([\w-]+)", N_ \("([^"]*_[^"]*)"\)', source))
    uses = re.findall(r'\{ "([\w-]+)",[^{}]*FOR_SHAPES ([^}]*)\}', source)
    shapes = re.findall(r"ACUITY_SHAPE_(\w+)\]", source)
    assert uses and shapes
    return {
        shape: {label_of[name] for name, bits in uses if f"({shape})" not in bits}
        for shape in shapes
    }


def seen_together(labels):
    """The labels of the menu, and of each state of each dialog."""

    def labels_from(*places):
        return {text for text, files in labels.items() if any(f.startswith(places) for f in files)}

    commands = {text for text in labels_from("core/filters/") if text.endswith("...")}
    groups = {name: labels_from(*places) - commands for name, places in DIALOGS.items()}
    groups["menu"] = (commands | labels_from("plugin/")) - labels_from(DESTINATION) - ALONE
    assert set().union(*groups.values()) == labels.keys() - ALONE
    for name in "Convolve", "Deblur":
        shown = groups.pop(name)
        groups |= {f"{name}, {s}": shown - hidden for s, hidden in hidden_by_shape().items()}
    return groups


def test_every_catalogue_is_listed():
    assert sorted(file.stem for file in TOP.glob("po/*.po")) == LANGUAGES


@pytest.mark.parametrize("language", LANGUAGES)
def test_catalogue_is_complete(language, template):
    """After a change of the English, run `meson compile acuity-update-po` and translate."""
    output("msgcmp", f"po/{language}.po", template)
    assert compiled(language, template).info()["language"] == language


@pytest.mark.parametrize("language", ["en", *LANGUAGES])
def test_mnemonics_do_not_clash(language, template):
    translate = str if language == "en" else compiled(language, template).gettext
    clashes = []
    for place, labels in seen_together(labels_in(template)).items():
        taken = dict.fromkeys("" if place == "menu" else GIMP_KEYS[language], "one of GIMP's")
        assert len(labels) > 1, place
        for label in sorted(map(translate, labels)):
            assert re.fullmatch("[^_]*(_[A-Za-z][^_]*)?", label)
            for key in re.findall("_(.)", label.lower()):
                if key in taken:
                    clashes.append(f"{place}: {label} and {taken[key]}")
                taken[key] = label
    assert not clashes
