"""What a batch saves by starting CUDA once: a folder in one call, beside a call for each file."""

import statistics
import tempfile

from common import header, row
from harness import Gimp, scheme
from in_gimp import measure
from photo import large_photo

FILES = 12
RUNS = 3


def call(source, output, device):
    words = ["denoise-photo", f"--device={device}", "--overwrite", source, "--output", output]
    listed = " ".join(map(scheme, words))
    return f"(plug-in-acuity-batch #:run-mode RUN-NONINTERACTIVE #:arguments (list {listed}))"


def main():
    with tempfile.TemporaryDirectory() as folder:
        gimp = Gimp(folder)
        inputs, output = gimp.folder / "in", gimp.folder / "out"
        inputs.mkdir()
        photo = large_photo()
        for index in range(FILES):
            gimp.write(f"in/{index}.tif", photo[index : index + 1080, :1920])

        title = f"Denoise Photo on {FILES} TIFF files of 1920 x 1080, in a running GIMP, s a file"
        header(title, "Device", "One batch", "A call for each file")
        for device in ["cuda", "auto", "cpu"] if gimp.has_gpu() else ["cpu"]:
            calls = {
                "batch": call(inputs, output, device),
                "each": " ".join(call(file, output, device) for file in inputs.iterdir()),
            }
            times = measure(gimp, "(car (gimp-image-new 1 1 RGB))", calls, RUNS).values()
            assert len(list(output.iterdir())) == FILES
            row(device, *(statistics.median(t for t, _ in runs) / FILES for runs in times))


if __name__ == "__main__":
    main()
