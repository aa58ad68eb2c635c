"""A user's own model, exported to ONNX."""

from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal

import numpy as np

import srbench
from srbench import Array, Images, Size
from srbench.arrays import through_channels

RANGES = {"0..1": (0, 1), "0..255": (0, 255), "-1..1": (-1, 1)}
DTYPES = {"tensor(float)": np.float32, "tensor(float16)": np.float16, "tensor(double)": np.float64}
MAX_BRIGHTNESS_CHANGE = 48


class Onnx(srbench.SRMethod):
    """Runs an ONNX model that takes one image tensor and gives a larger one.

    Channels may come first or last. A grey image is repeated for a colour model, and a colour image
    goes through a grey model one channel at a time. Bicubic covers what is left to the target size.
    """

    name = "onnx"
    trained_on = "not stated"

    path: Path
    range: Literal["0..1", "0..255", "-1..1"] = "0..1"
    """The values that the model takes and gives."""

    _session: Any = None

    def companions(self) -> list[Path]:
        """Exporters keep large tensors in files beside the model, which names them."""
        model = self.path.read_bytes()
        beside = (
            file for file in self.path.parent.iterdir() if file.is_file() and file != self.path
        )
        return sorted(file for file in beside if len(file.name) > 4 and file.name.encode() in model)

    def validate(self) -> None:
        if not find_spec("onnxruntime"):
            raise srbench.InputError("onnx needs the extra 'onnx': pip install '.[onnx]'")
        self._open()

    def warm_up(self) -> None:
        self._session = self._session or self._open()

    def upscale(self, images: Images, size: Size) -> Array:
        self.warm_up()
        enlarged = self._enlarge(images)
        if abs(enlarged.mean() - images.mean()) > MAX_BRIGHTNESS_CHANGE:
            raise srbench.InputError(
                f"{self.path.name} turns a mean of {images.mean():.0f} into {enlarged.mean():.0f}, "
                f"so its values are not in {self.range}. Set onnx:range= to one of "
                f"{', '.join(RANGES)}."
            )
        return enlarged if enlarged.shape[1:3] == size else srbench.resize(enlarged, size)

    def _enlarge(self, images: Images) -> Array:
        (port,) = self._session.get_inputs()
        axis = _channel_axis(port.shape)
        channels = port.shape[axis] if port.shape[axis] in (1, 3) else images.shape[3]
        return through_channels(channels, partial(self._run, port, axis), images)

    def _run(self, port: Any, axis: int, images: Images) -> Array:
        low, high = RANGES[self.range]
        values = np.moveaxis(images / 255 * (high - low) + low, 3, axis)
        tensors = values.astype(DTYPES[port.type], "C")[:, None]
        shape = list(tensors.shape[1:])
        if any(isinstance(a, int) and a != b for a, b in zip(port.shape, shape, strict=True)):
            raise srbench.InputError(
                f"{self.path.name} takes only the shape {port.shape}, not {shape}. "
                "Export it with dynamic axes."
            )
        outputs = [self._session.run(None, {port.name: tensor})[0] for tensor in tensors]
        result = np.concatenate(outputs, dtype=np.float32)
        if low:
            result -= low
        result *= 255 / (high - low)
        return np.moveaxis(result, axis, 3)

    def _open(self) -> Any:
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        try:
            session = onnxruntime.InferenceSession(self.path, options, ["CPUExecutionProvider"])
        except Exception as error:  # its errors share no base class
            raise srbench.InputError(f"{self.path} is not a usable ONNX model: {error}") from None
        ports = session.get_inputs()
        if len(ports) != 1 or len(ports[0].shape) != 4 or ports[0].type not in DTYPES:
            raise srbench.InputError(
                f"{self.path} must take one floating-point tensor with four axes."
            )
        return session


def _channel_axis(shape: list[Any]) -> int:
    return 3 if shape[3] in (1, 3) and shape[1] not in (1, 3) else 1


@srbench.hookimpl
def srbench_sr_methods() -> list[type[srbench.SRMethod]]:
    return [Onnx]
