"""Scripts that share a GIMP see nothing of each other, and fail as they would alone."""

import pytest

STATE = """(say "images" (vector-length (car (gimp-get-images))))
  (say "feather" (car (gimp-context-get-feather)))
  (say "defined" (defined? 'left-over))"""
NEW_IMAGE = '(say "image" (car (gimp-image-new 1 1 RGB)))'


def test_a_script_leaves_nothing_to_the_next(gimp):
    alone = gimp.run(STATE, env={})
    first = gimp.run(
        NEW_IMAGE,
        '(gimp-context-set-feather TRUE) (define left-over 1) (gimp-message "the first")',
        STATE,
    )
    assert all(first[key] != alone[key] for key in alone) and "the first" in gimp.output
    second = gimp.run(STATE, NEW_IMAGE)
    assert int(second.pop("image")) > int(first["image"]), "They did not share a GIMP."
    assert second == alone and "the first" not in gimp.output


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        ("(no-such-function)", "no-such-function"),
        ('(open "missing.tif")', "gimp-file-load"),
        ('(gimp-message "Acuity-CRITICAL")', "Acuity-CRITICAL"),
        ('(display "last words") (gimp-quit TRUE)', "last words"),
    ],
)
def test_a_failure_is_reported_and_the_next_script_runs(gimp, form, cause):
    with pytest.raises(AssertionError, match=cause):
        gimp.run(form)
    assert gimp.run('(say "next" 1)') == {"next": "1"}


def test_a_changed_environment_gets_a_new_gimp(gimp, monkeypatch):
    gimp.run(NEW_IMAGE)
    assert gimp.run(NEW_IMAGE, env={})["image"] == "1"
    monkeypatch.setenv("ACUITY_CPU", "baseline")
    assert gimp.run(NEW_IMAGE)["image"] == "1"
