import pytest
from desktop import Desktop
from sharing import shared_gimp  # noqa: F401


@pytest.fixture
def desktop(batch):
    """GIMP, showing the photo.xcf that the module's own `batch` has made."""
    desktop = Desktop(batch.folder, "photo.xcf")
    yield desktop
    desktop.close()
    log = desktop.log.read_text().splitlines()
    assert not [line for line in log if "(acuity:" in line and "gimp_flush" not in line]
