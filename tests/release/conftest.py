import os
import shutil

import cv2
import pytest
from features import leaves
from harness import Gimp
from users import IS_WINDOWS, new_user

collect_ignore_glob = ["test_linux.py"] if IS_WINDOWS else ["test_windows*.py"]


@pytest.fixture(scope="session")
def user(tmp_path_factory, request):
    user = new_user(tmp_path_factory.mktemp("user"))
    request.addfinalizer(user.leave)
    print(user.install())
    shutil.rmtree(user.release)
    return user


@pytest.fixture
def gimp(user, tmp_path):
    (tmp_path / "Mes phötos 照片").mkdir()
    gimp = Gimp(tmp_path / "Mes phötos 照片", user.command)
    yield gimp
    assert "in place of the GPU" not in gimp.output


@pytest.fixture(scope="session")
def photo():
    if not os.environ.get("ACUITY_PHOTO"):
        return leaves(480, 320, smallest=6, colors=3)
    picture = cv2.imread(os.environ["ACUITY_PHOTO"])[..., ::-1]
    scale = 640 / max(picture.shape)
    return cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
