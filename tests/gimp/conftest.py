import os

import numpy as np
import pytest
from harness import BUILD, Gimp
from sharing import shared_gimp  # noqa: F401


@pytest.fixture
def gimp(tmp_path):
    return Gimp(tmp_path)


@pytest.fixture
def rng():
    return np.random.default_rng(1)


@pytest.fixture(scope="session")
def has_gpu(tmp_path_factory):
    found = Gimp(tmp_path_factory.mktemp("devices")).has_gpu()
    assert found or not os.environ.get("ACUITY_REQUIRE_GPU")
    return found


@pytest.fixture(params=["cpu", "cuda"])
def device(request, has_gpu):
    if request.param == "cuda" and not has_gpu:
        pytest.skip("no GPU")
    return request.param


@pytest.fixture
def emulator():
    """The environment in which GIMP finds the emulated driver."""
    if not (BUILD / "tests/emulator/libcuda.so.1").exists() or not any(BUILD.glob("cuda/*.fatbin")):
        pytest.skip("no emulator, or no kernels")
    return {"LD_LIBRARY_PATH": str(BUILD / "tests/emulator")}
