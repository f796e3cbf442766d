"""Networks as ONNX files, and back."""

import io
import warnings
from pathlib import Path

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor, nn

from ..errors import InputError
from ..files.atomic import write_bytes
from ..network.model_format import METADATA_KEY, TILE_MULTIPLE, ModelFacts
from .networks import Network


class _BothParts(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, tile: Tensor, overview: Tensor | None = None) -> tuple[Tensor, ...]:
        return (self.network(tile), *([self.network.scout(overview)] if self.network.scout else []))


def export(network: Network, facts: ModelFacts, path: Path) -> None:
    """Batch normalisation is left for onnxruntime to fold, so that the file can be fine-tuned as well as run."""
    parts = 2 if network.scout else 1
    inputs, outputs = ["tile", "overview"][:parts], ["outline", "suspicion"][:parts]
    stream = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            _BothParts(network).eval(),
            tuple(torch.zeros(1, 1, *[3 * TILE_MULTIPLE] * 3) for _ in inputs),
            stream,  # type: ignore[arg-type]
            input_names=inputs,
            output_names=outputs,
            dynamic_axes={name: {axis: f"{name}_{axis}" for axis in (2, 3, 4)} for name in inputs + outputs},
            do_constant_folding=False,
            opset_version=17,
            dynamo=False,
        )
    model = onnx.load_from_string(stream.getvalue())
    onnx.helper.set_model_props(model, {METADATA_KEY: facts.to_json()})
    write_bytes(path, model.SerializeToString())


def read_weights(path: Path) -> tuple[ModelFacts, dict[str, Tensor]]:
    try:
        model = onnx.load_from_string(path.read_bytes())
        recorded = {entry.key: entry.value for entry in model.metadata_props}[METADATA_KEY]
    except Exception as error:  # Protobuf's errors share no narrower base with the others.
        raise InputError("The model to start from is not an ONNX file written by uiadetect train.") from error
    weights = {stored.name: torch.tensor(numpy_helper.to_array(stored)) for stored in model.graph.initializer}
    # The exporter stores equal tensors once, and names the others by identities.
    copies = (node for node in model.graph.node if node.op_type == "Identity" and node.input[0] in weights)
    weights |= {node.output[0]: weights[node.input[0]] for node in copies}
    return ModelFacts.from_json(recorded), {name.removeprefix("network."): value for name, value in weights.items()}
