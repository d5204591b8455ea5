"""Gives each of pytest's processes a profile, and a GIMP for its scripts to share."""

import fcntl
import os
import shlex
import sys
from pathlib import Path

import pytest
from harness import BUILD, SECONDS, Gimp, assert_clean, batch, run_captured
from resident import Resident

HERE = Path(__file__).parent
SEED = BUILD / "tests/seed"

# Before its first 8-bit conversion, each process would fill 350 MB to time babl's look-up tables.
# In another root babl is left as users have it, and may not be the one that this Python finds.
QUICK_BABL = {"BABL_LUT": "0", "XDG_CACHE_HOME": str(SEED / "cache")}
# The tests see layers through GIMP's TIFF plug-in. On a busy machine, babl's timing can send its
# linear floats through a curve and back, so that plug-in alone takes the shortest way, untimed.
STILL_CLOCK = f"LD_PRELOAD={BUILD}/tests/gimp/libstill-clock.so"
EXACT_TIFF = {
    "GIMP_PLUGIN_DEBUG_WRAP": "file-tiff,run",
    "GIMP_PLUGIN_DEBUG_WRAPPER": shlex.join(["env", "BABL_PATH_LENGTH=1", STILL_CLOCK]),
}
BABL = {} if "ACUITY_ROOTED" in os.environ else QUICK_BABL | EXACT_TIFF


def make_seed():
    """A used profile and babl's cache. GIMP and babl notice by themselves when these go stale."""
    (SEED / "cache").mkdir(parents=True, exist_ok=True)
    with (SEED / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if (SEED / "whole").exists():
            return
        if BABL:
            run_captured([sys.executable, HERE / "babl_paths.py"], BABL).check_returncode()
        env = {**BABL, "ACUITY_PROFILE": str(SEED / "profile"), "ACUITY_SEED_PROFILE": ""}
        done = run_captured(batch(HERE / "helpers.scm"), env)
        assert_clean(done.returncode, done.stdout + done.stderr)
        (SEED / "whole").touch()


@pytest.fixture(scope="session", autouse=True)
def shared_gimp(tmp_path_factory):
    make_seed()
    profiles = {
        "ACUITY_SEED_PROFILE": SEED / "profile",
        "ACUITY_PROFILE": tmp_path_factory.mktemp("profiles") / "profile",
    }
    with pytest.MonkeyPatch.context() as patch:
        for name, value in {**BABL, **profiles}.items():
            patch.setenv(name, str(value))
        resident = Resident(batch(HERE / "serve.scm"), SECONDS)
        patch.setattr(Gimp, "resident", resident)
        yield
        assert_clean(*resident.close())
