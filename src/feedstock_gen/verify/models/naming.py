"""`--save-shapes`: gives a name to each size that has none, which is all that a cut demands."""

from contextlib import suppress
from pathlib import Path

import onnx

from feedstock_gen.model.errors import InputError
from feedstock_gen.tools.writing import write_file
from feedstock_gen.verify.models.graph import Graph, dims_of


def named_shapes(model: onnx.ModelProto, graph: Graph) -> list[onnx.ValueInfoProto]:
    """Declares the tensors of the main graph that lack a size, where their rank can be found.

    Each name is used once, so none claims that two sizes are equal.
    """
    # ONNX's inference of the whole model finds some ranks that ONNX Runtime does not.
    inferred = {}
    with suppress(onnx.shape_inference.InferenceError):
        whole = onnx.shape_inference.infer_shapes(model, data_prop=True)
        inferred = {value.name: value.type for value in whole.graph.value_info}
    values = []
    for name in (*graph.inputs, *(name for node in graph.nodes for name in node.outputs)):
        known = graph.dims(name)
        dims = dims_of(inferred.get(name)) if known is None else known
        element = graph.types[name].tensor_type.elem_type
        if dims is not None and element and (known is None or None in known):
            sizes = [f"{name}:{axis}" if size is None else size for axis, size in enumerate(dims)]
            values.append(onnx.helper.make_tensor_value_info(name, element, sizes))
    return values


def declare(model: onnx.ModelProto, values: list[onnx.ValueInfoProto]) -> None:
    new = {value.name: value for value in values}
    for old in (*model.graph.input, *model.graph.output, *model.graph.value_info):
        if value := new.pop(old.name, None):
            old.type.CopyFrom(value.type)
    model.graph.value_info.extend(new.values())


def save_with_shapes(source: Path, values: list[onnx.ValueInfoProto], target: Path) -> None:
    if target.exists() and target.samefile(source):
        raise InputError(f"--save-shapes: {target} is the model itself", "Name a new file.")
    if target.resolve().parent != source.absolute().parent.resolve():
        raise InputError(
            f"--save-shapes: {target} is not beside the model",
            "Name a file in the model's folder, where its weight files are looked for.",
        )
    model = onnx.load(source, format="protobuf", load_external_data=False)
    declare(model, values)
    write_file(target, model.SerializeToString())
