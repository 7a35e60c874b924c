"""The inputs that a model is run on, and the profiles for those with dynamic sizes."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.models.graph import Dims, Graph
from feedstock_gen.verify.results import listing, printable

_LARGEST_BATCH = 8
_IMAGE_SIDE, _IMAGE_CHANNELS, _SEQUENCE_LENGTH = 224, 3, 128


def sample_shapes(graph: Graph, batch: int = 1) -> dict[str, tuple[int, ...]]:
    """Returns a shape for each input. Dynamic sizes with one name get one value."""
    named: dict[str, int] = {}

    def size_of(dims: Dims, axis: int) -> int:
        size = dims[axis]
        if isinstance(size, int):
            return size
        if axis == 0:
            usual = batch if len(dims) > 1 else 1
        elif len(dims) == 4:
            usual = _IMAGE_CHANNELS if axis == 1 else _IMAGE_SIDE
        else:
            usual = _SEQUENCE_LENGTH
        return named.setdefault(size, usual) if size else usual

    shaped = ((name, graph.dims(name)) for name in graph.inputs)
    return {
        name: tuple(size_of(dims, axis) for axis in range(len(dims)))
        for name, dims in shaped
        if dims is not None
    }


def example_profiles(graph: Graph) -> dict[str, str]:
    """Returns the three profile options, which must each name every dynamic input."""
    profiles = {}
    for key, batch in (("min", 1), ("opt", 1), ("max", _LARGEST_BATCH)):
        profiles[f"trt_profile_{key}_shapes"] = ",".join(
            f"{name}:{'x'.join(map(str, shape))}"
            for name, shape in sample_shapes(graph, batch).items()
            if not graph.is_static(name)
        )
    return profiles if all(profiles.values()) else {}


def _numpy_type(graph: Graph, name: str) -> "np.dtype[Any]":
    element = graph.types[name].tensor_type.elem_type
    kind = onnx.helper.tensor_dtype_to_np_dtype(element) if element else np.dtype(object)
    if kind.isbuiltin != 1 or kind.kind not in "biuf":
        raise InputError(
            printable(f"--gpu cannot feed the input {name}, a {graph.element_type(name)}"),
            "It runs models whose inputs are tensors of NumPy's own number types.",
        )
    return kind


def generated(graph: Graph) -> dict[str, Any]:
    """Makes up inputs. Whole numbers are 0 or 1, which suit token ids, masks and indices."""
    random, shapes, feed = np.random.default_rng(0), sample_shapes(graph), {}
    for name in graph.inputs:
        kind = _numpy_type(graph, name)
        if name not in shapes:
            raise InputError(
                printable(f"--gpu cannot generate the input {name}, which has no shape"),
                "Give the inputs with --inputs FILE.npz.",
            )
        values: Any = random.random(shapes[name])
        if kind == np.uint8:
            values = values * 256
        elif kind.kind != "f":
            values = (values > 0.25) | (np.size(values) == 1)
        feed[name] = np.asarray(values).astype(kind)
    return feed


def from_file(graph: Graph, path: Path) -> dict[str, Any]:
    hint = "Save them with numpy.savez(FILE, NAME=array, ...), one array for each input."
    try:
        with np.load(path) as stored:
            feed = dict(stored)
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"--inputs: cannot read {path} as an .npz file: {error}", hint) from None
    if set(feed) != set(graph.inputs):
        raise InputError(
            f"--inputs: {path} holds {listing(feed) or 'nothing'}, and the model takes "
            f"{listing(graph.inputs)}",
            hint,
        )
    for name, array in feed.items():
        kind, dims = _numpy_type(graph, name), graph.dims(name)
        wanted = array.shape if dims is None else dims
        fits = len(wanted) == array.ndim and all(
            not isinstance(size, int) or size == given
            for size, given in zip(wanted, array.shape, strict=True)
        )
        if array.dtype != kind or not fits:
            raise InputError(
                printable(
                    f"--inputs: {name} is {array.dtype} {list(array.shape)}, "
                    f"and the model takes {kind} {list(wanted)}"
                ),
                hint,
            )
    return feed
