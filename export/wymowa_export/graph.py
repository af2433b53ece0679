"""The student as one int8 ONNX graph, from samples to all that the runtime reads from them."""

import logging
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from wymowa.encoder import FRAME, WINDOW_FRAMES
from wymowa.gate import BANDS_HZ
from wymowa.text.inventory import BLANK
from wymowa_export.frontend import BINS, HERTZ, WINDOW, FrontEnd
from wymowa_export.network import Recogniser

OPSET = 20
FULL_SCALE_POWER = 3 * WINDOW**2 / 32  # of a full-scale sine under a Hann window, over all bins
AT_PEAK = 0.97  # of the largest sample
MIRROR_BINS = (12, 44)  # on each side of 4 kHz, at 40 Hz a bin


def _linear(weight: Tensor, bias: Tensor) -> nn.Linear:
    linear = nn.Linear(weight.shape[1], weight.shape[0])
    linear.load_state_dict({"weight": weight, "bias": bias})
    return linear


def _mirrored(power: Tensor) -> Tensor:
    """For each spectrum, the correlation of its ripple above 4 kHz with the mirror image below."""
    centre = BINS // 2
    below = power[..., centre - MIRROR_BINS[1] : centre - MIRROR_BINS[0] + 1].flip(-1)
    above = power[..., centre + MIRROR_BINS[0] : centre + MIRROR_BINS[1] + 1]
    logs = (side.clamp(min=1e-14).log() for side in (below, above))
    a, b = (log[..., 1:] - log[..., :-1] for log in logs)
    return (a * b).sum(-1) / ((a * a).sum(-1) * (b * b).sum(-1) + 1e-6).sqrt()


class Deployed(nn.Module):
    """The student for one language, with everything that the runtime reads from audio."""

    bands: Tensor

    def __init__(
        self, student: Recogniser, code: str, centroids: Tensor, blank_penalty: float
    ) -> None:
        super().__init__()
        self.front_end, self.student = FrontEnd(), student
        rows = student.phone_head.mixing[student.vocabulary.columns(code)]
        bias = rows @ student.phone_head.bias
        bias[BLANK] -= blank_penalty
        self.phones = _linear(rows @ student.phone_head.weight, bias)
        # The nearest centroid to a hint h has the largest c·h - |c|²/2, which is linear in h.
        hint = student.hint_head
        self.units = _linear(
            centroids @ hint.weight, centroids @ hint.bias - centroids.square().sum(1) / 2
        )
        bands = [(low <= HERTZ) & (high >= HERTZ) for low, high in BANDS_HZ]
        self.register_buffer("bands", torch.stack(bands, 1) / FULL_SCALE_POWER)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        power = self.front_end.power(frames.reshape(1, -1))
        layers = self.student.hidden(self.front_end.compress(power @ self.front_end.filters))
        normed = self.student.norm(layers[-1])
        middle = nn.functional.layer_norm(layers[(len(layers) - 1) // 2], normed.shape[-1:])

        band_power = (power @ self.bands).reshape(frames.shape[0], 2, -1).mean(1)
        size = frames.abs()
        at_peak = (size > AT_PEAK * size.max()).float().mean(1, keepdim=True)
        mirrored = _mirrored(power[0, ::2])[:, None]
        return (
            self.phones(normed)[0].log_softmax(-1),
            self.units(normed)[0].argmax(-1),
            torch.cat([middle, normed], -1)[0],
            torch.cat([10 * band_power.clamp(min=1e-14).log10(), at_peak, mirrored], 1),
        )


def to_onnx(
    model: nn.Module,
    inputs: Mapping[str, Tensor],
    varying: Mapping[str, Any],
    outputs: Sequence[str],
) -> onnx.ModelProto:
    """`varying` gives the first dimension of each input that has no fixed length."""
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    program = torch.onnx.export(
        model.eval(),
        tuple(inputs.values()),
        input_names=list(inputs),
        output_names=outputs,
        dynamic_shapes=tuple({0: varying[name]} if name in varying else None for name in inputs),
        opset_version=OPSET,
        verbose=False,
    )
    assert program is not None
    graph = program.model_proto
    # The exporter records stack traces, which name the folders of the machine that it ran on.
    inner = graph.graph
    parts: list[Any] = [graph, inner, *inner.node, *inner.initializer]
    for part in (*parts, *inner.input, *inner.output, *inner.value_info):
        del part.metadata_props[:]
    return graph


def store_as_half(graph: onnx.ModelProto, wanted: Callable[[onnx.TensorProto], bool]) -> bytes:
    """Halves the wanted float weights in the file. The engine widens them once, as it loads."""
    for weight in graph.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT and len(weight.dims) > 1 and wanted(weight):
            name, half = weight.name, numpy_helper.to_array(weight).astype("float16")
            weight.CopyFrom(numpy_helper.from_array(half, f"{name}.half"))
            widen = helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT)
            graph.graph.node.insert(0, widen)
    return bytes(graph.SerializeToString())


def export_encoder(
    student: Recogniser, code: str, centroids: Tensor, blank_penalty: float
) -> bytes:
    model = Deployed(student, code, centroids, blank_penalty)
    frames = torch.export.Dim("frames", min=2, max=WINDOW_FRAMES)
    graph = to_onnx(
        model,
        {"frames": torch.zeros(WINDOW_FRAMES // 4, FRAME)},
        {"frames": frames},
        ["log_probs", "units", "hidden", "levels"],
    )
    del graph.graph.value_info[:]
    # The front end spans 80 dB, which int8 cannot hold; the phone head is small, and decides.
    products = [node.name for node in graph.graph.node if node.op_type == "MatMul"]
    shapes = {weight.name: tuple(weight.dims) for weight in graph.graph.initializer}
    precise = {
        tuple(w.shape)
        for w in (
            model.front_end.cosines,
            model.front_end.filters,
            model.bands,
            model.phones.weight.T,
        )
    }
    kept = {
        node.name
        for node in graph.graph.node
        if precise & {shapes.get(name) for name in node.input}
    }
    # The quantiser's advice to pre-process the graph is for static quantisation.
    logging.getLogger().addFilter(lambda record: "pre-processing" not in record.getMessage())
    with tempfile.TemporaryDirectory() as folder:
        quantize_dynamic(
            graph,
            path := Path(folder, "encoder.onnx"),
            op_types_to_quantize=["MatMul"],
            nodes_to_quantize=[name for name in products if name not in kept],
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot saturate on x86 without VNNI
            weight_type=QuantType.QInt8,
        )
        quantised = onnx.load(path)
    del quantised.graph.value_info[:]
    return store_as_half(quantised, lambda weight: weight.name.endswith("positions"))
