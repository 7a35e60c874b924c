"""Reads a model's file, checks that its weights are all there, and lets go of the large ones."""

import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import onnx
import onnx.inliner
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import TensorProto

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.files import sha256_of
from feedstock_gen.verify.results import printable

# Shapes, axes and zero points are far smaller than this, and nothing else has a value that counts.
MOST_KEPT_BYTES = 1 << 17
_DATA_FIELDS = ("raw_data", "float_data", "int32_data", "int64_data", "double_data", "uint64_data")


@dataclass(frozen=True)
class ModelFile:
    path: Path
    proto: onnx.ModelProto
    """Its local functions are inlined, and its large tensors are marked as external."""
    weight_faults: tuple[str, ...]
    weight_files: tuple[Path, ...]

    @property
    def linked_away(self) -> list[Path]:
        """The weight files that are links to a place beside neither the model nor its target."""
        homes = (self.path.absolute().parent.resolve(), self.path.resolve().parent)
        return [f for f in self.weight_files if not any(map(f.resolve().is_relative_to, homes))]

    @cached_property
    def hashes(self) -> list[str]:
        return [sha256_of(file) for file in (self.path, *self.weight_files)]


def bodies_of(node: onnx.NodeProto) -> list[onnx.GraphProto]:
    """Returns the graphs of an If, Loop or Scan node."""
    return [attribute.g for attribute in node.attribute if attribute.HasField("g")]


def type_name(number: int) -> str:
    known = number in TensorProto.DataType.values()
    return TensorProto.DataType.Name(number).lower() if known else f"type {number}"


def graphs_in(graph: onnx.GraphProto) -> Iterator[onnx.GraphProto]:
    yield graph
    for body in (body for node in graph.node for body in bodies_of(node)):
        yield from graphs_in(body)


def _tensors(main: onnx.GraphProto) -> Iterator[TensorProto]:
    for graph in graphs_in(main):
        yield from graph.initializer
        yield from (a.t for node in graph.node for a in node.attribute if a.HasField("t"))


def _byte_size(tensor: TensorProto) -> int:
    narrow = re.fullmatch(r"(?:u?int|float)([246])(?:e.*)?", type_name(tensor.data_type))
    whole = onnx.helper.tensor_dtype_to_np_dtype(tensor.data_type).itemsize
    bits = int(narrow[1]) if narrow else 8 * whole
    return math.ceil(math.prod(tensor.dims) * bits / 8)


def _external_fault(tensor: TensorProto, folder: Path) -> str | None:
    """Says what is wrong with a tensor's file, and takes a small one's bytes into the model."""
    fields = {entry.key: entry.value for entry in tensor.external_data}
    location, size = fields.get("location", ""), _byte_size(tensor)
    if os.path.isabs(location) or os.path.normpath(location).split("/")[0] == "..":
        return f"its weight file {location} lies outside the model's folder"
    file, offset = folder / location, int(fields.get("offset", 0))
    if not file.is_file():
        return f"its weight file {location} is missing"
    if file.stat().st_size < offset + size:
        return f"its weight file {location} is too short"
    if size <= MOST_KEPT_BYTES:
        with file.open("rb") as stream:
            stream.seek(offset)
            tensor.raw_data = stream.read(size)
        tensor.data_location = TensorProto.DEFAULT
    return None


def _weight_fault(tensor: TensorProto, folder: Path) -> str | None:
    if tensor.data_location == TensorProto.EXTERNAL:
        return _external_fault(tensor, folder)
    size = _byte_size(tensor)
    if tensor.HasField("raw_data"):
        is_short = len(tensor.raw_data) < size
    else:
        is_short = size > 0 and not any(getattr(tensor, f) for f in (*_DATA_FIELDS, "string_data"))
    if is_short or size > MOST_KEPT_BYTES:
        for field in _DATA_FIELDS:
            tensor.ClearField(field)
        tensor.data_location = TensorProto.EXTERNAL
    return f"its tensor {tensor.name} has fewer bytes than its shape needs" if is_short else None


def read_model(path: Path, *, may_be_empty: bool = False) -> ModelFile:
    if not path.is_file():
        raise InputError(f"--model: {path} is not a file")
    try:
        proto = onnx.load(path, format="protobuf", load_external_data=False)
        if not (proto.graph.node or may_be_empty):
            raise ValueError("it has no nodes")
        entries = (entry for tensor in _tensors(proto.graph) for entry in tensor.external_data)
        files = sorted({path.parent / entry.value for entry in entries if entry.key == "location"})
        faults = [_weight_fault(tensor, path.parent) for tensor in _tensors(proto.graph)]
        if proto.functions:
            proto = onnx.inliner.inline_local_functions(proto)
    except (DecodeError, KeyError, ValueError, RuntimeError, onnx.checker.ValidationError) as error:
        raise InputError(
            printable(f"--model: {path} is no sound ONNX model: {error}"),
            "Export or download it again. A Git LFS pointer or an .ort file is not one.",
        ) from None
    return ModelFile(
        path, proto, tuple(dict.fromkeys(filter(None, faults))), tuple(filter(Path.is_file, files))
    )
