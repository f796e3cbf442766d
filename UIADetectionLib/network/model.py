"""A trained model in onnxruntime."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from ..errors import InputError
from ..resources import resource
from ..volume import Array
from .model_format import METADATA_KEY, TILE_MULTIPLE, ModelFacts

SHIPPED_MODEL = "UIADetectionModel.onnx"
_UNUSED = np.zeros((1, 1) + (TILE_MULTIPLE,) * 3, np.float32)


class Model:
    """One ONNX graph from `tile` to `outline` and, with a scout, from `overview` to `suspicion`, both as logits."""

    def __init__(self, weights: bytes) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Whole tiles share out among threads far better than their layers do.
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
            recorded = self._session.get_modelmeta().custom_metadata_map[METADATA_KEY]
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise InputError("The model is not an ONNX file written by uiadetect train.") from error
        self.facts = ModelFacts.from_json(recorded)
        self._idle = {given.name: _UNUSED for given in self._session.get_inputs()}
        self.has_scout = "overview" in self._idle

    def outline(self, tile: Array) -> Array:
        return self._run("tile", "outline", tile)

    def suspicion(self, overview: Array) -> Array:
        return self._run("overview", "suspicion", overview)

    def _run(self, given: str, wanted: str, voxels: Array) -> Array:
        feed = {**self._idle, given: np.ascontiguousarray(voxels, np.float32)[None, None]}
        logits = np.asarray(self._session.run([wanted], feed)[0][0, 0])
        if not np.isfinite(logits).all():
            raise InputError("The model gives values that are not numbers; train it again.")
        return logits


def load_model(path: str = "") -> Model:
    """The model at `path`, or the shipped one."""
    try:
        return _cached_model((Path(path) if path else resource(SHIPPED_MODEL)).read_bytes())
    except OSError as error:
        raise InputError(f"The model file cannot be read: {error.strerror}.") from error


_cached_model = lru_cache(maxsize=1)(Model)
