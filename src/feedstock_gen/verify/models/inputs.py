"""The inputs that a model is run on."""

import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.models.graph import Graph
from feedstock_gen.verify.models.tracing import Shapes
from feedstock_gen.verify.results import listing, printable


def _numpy_type(graph: Graph, name: str) -> "np.dtype[Any]":
    element = graph.types[name].tensor_type.elem_type
    kind = onnx.helper.tensor_dtype_to_np_dtype(element) if element else np.dtype(object)
    if kind.isbuiltin != 1 or kind.kind not in "biuf":
        raise InputError(
            printable(f"--gpu cannot feed the input {name}, a {graph.element_type(name)}"),
            "It runs models whose inputs are tensors of NumPy's own number types.",
        )
    return kind


def generated(graph: Graph, shapes: Shapes) -> dict[str, Any]:
    """Makes up inputs. Whole numbers are 0 or 1, which suit token ids, masks and indices."""
    random, feed = np.random.default_rng(0), {}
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
