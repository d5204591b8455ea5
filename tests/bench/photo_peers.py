"""Denoise Photo's own networks in PyTorch with cuDNN, and in ONNX Runtime on the processor.

The peers run the network alone. Acuity's times include the way into it and out of it.
"""

import io
import sys
from pathlib import Path

import onnxruntime
import torch
from common import HEIGHT, WIDTH, median_ms

TOP = Path(__file__).parents[2]
sys.path.append(str(TOP))

from training import network  # noqa: E402

SHAPE = 1, 16, HEIGHT // 2, WIDTH // 2


class Network(torch.nn.Module):
    def __init__(self, quality):
        super().__init__()
        self.layers, weights = network.load(TOP / f"weights/photo-{quality}.net")
        self.weights = torch.nn.ParameterList(weights).requires_grad_(False)

    def forward(self, values):
        return network.run(self.layers, list(self.weights), values)


def cudnn_ms(quality):
    """In half precision, with the channels last, and with cuDNN's fastest kernels."""
    torch.backends.cudnn.benchmark = True
    form = {"device": "cuda", "dtype": torch.half, "memory_format": torch.channels_last}
    model, values = Network(quality).to(**form), torch.randn(SHAPE, device="cuda").to(**form)
    return median_ms(lambda: (model(values), torch.cuda.synchronize()), 7)


def onnx_seconds(quality):
    """On the whole picture, after a first run that allocates its memory."""
    file = io.BytesIO()
    torch.onnx.export(
        Network(quality),
        (torch.zeros(1, 16, 32, 32),),
        file,
        input_names=["values"],
        dynamic_axes={"values": [2, 3]},
        dynamo=False,
    )
    session = onnxruntime.InferenceSession(file.getvalue(), providers=["CPUExecutionProvider"])
    values = torch.randn(SHAPE).numpy()
    return median_ms(lambda: session.run(None, {"values": values}), 1) / 1000
