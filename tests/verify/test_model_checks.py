"""`--model`: the shapes and the tensor types that TensorRT needs."""

import json
import shlex
import subprocess
import sys

import onnx
import pytest
from onnx import TensorProto, helper
from support import install
from tampering import by_name

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.onnx_model import Model
from feedstock_gen.verify.tensorrt import DataTypes, TensorRT


def save(path, nodes, shape=("batch", 4), kind=TensorProto.FLOAT):
    """A model from x to y."""
    x, y = (helper.make_tensor_value_info(n, kind, s) for n, s in (("x", shape), ("y", None)))
    domains = {node.domain: 1 for node in nodes} | {"": 17}
    opsets = [helper.make_opsetid(*each) for each in domains.items()]
    graph = helper.make_graph(nodes, "test", [x], [y])
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=8), path)
    return path


def through(operator, domain="", **attributes):
    return [
        helper.make_node(operator, ["x"], ["first"], domain=domain, **attributes),
        helper.make_node("Identity", ["first"], ["second"]),
        helper.make_node("Identity", ["second"], ["y"]),
    ]


@pytest.fixture
def shapes(project):
    inference = project.recipe("onnxruntime").feedstock.promises.shape_inference
    return lambda path: Model.read(path).check_shapes(inference)


@pytest.fixture
def types(project, tmp_path):
    def check(kind, release, listed=None):
        model = Model.read(save(tmp_path / "m.onnx", through("Cast", to=kind)))
        return model.check_types(DataTypes(project), TensorRT(release, "given", listed))

    return check


def test_shapes_that_loading_infers_pass(shapes, tmp_path):
    check = shapes(save(tmp_path / "m.onnx", through("Relu")))
    assert check.status == "passed" and "none for first, second" in check.detail


def test_intermediate_tensors_are_named_and_the_command_mends_them(
    shapes, onnxruntime_prefix, tmp_path
):
    check = shapes(save(tmp_path / "my model.onnx", through("Gelu", "com.microsoft")))
    named, _, command = check.detail.partition(": run ")
    assert (check.status, named) == ("failed", "no shape on first, second")

    tools = install(tmp_path / "tools", [], "python 3.12.*", "onnx", "sympy", "packaging")
    packages = onnxruntime_prefix / "lib/python3.12/site-packages"
    (tmp_path / "onnxruntime").symlink_to(packages / "onnxruntime")
    subprocess.run([tools / "bin/python", *shlex.split(command)[1:]], cwd=tmp_path, check=True)
    assert shapes(tmp_path / "my model.shapes.onnx").status == "passed"


@pytest.mark.parametrize(
    ("nodes", "shape", "detail"),
    [
        (through("Relu"), None, "no shape on x, first, second: declare the shape of the input x"),
        (through("Own", "my.ops"), (4,), "no shape on first, second: add value_info"),
    ],
)
def test_no_command_is_given_where_it_would_not_help(shapes, tmp_path, nodes, shape, detail):
    check = shapes(save(tmp_path / "m.onnx", nodes, shape))
    assert check.status == "failed" and check.detail.startswith(detail)
    assert "symbolic_shape_infer" not in check.detail


def test_the_bodies_of_control_flow_are_looked_into(shapes, tmp_path):
    inner = [helper.make_node("Own", ["x"], ["inner"], domain="my.ops")]
    inner.append(helper.make_node("Relu", ["inner"], ["out"]))
    body = helper.make_graph(inner, "body", [], [helper.make_empty_tensor_value_info("out")])
    true = helper.make_tensor("true", TensorProto.BOOL, [], [True])
    nodes = [
        helper.make_node("Own", ["x"], ["unread"], domain="my.ops"),
        helper.make_node("Constant", [], ["condition"], value=true),
        helper.make_node("If", ["condition"], ["y"], then_branch=body, else_branch=body),
    ]
    assert shapes(save(tmp_path / "m.onnx", nodes)).detail.startswith("no shape on inner:")


@pytest.mark.parametrize(
    ("kind", "name", "before", "first"),
    [
        (TensorProto.UINT8, "uint8", "8.4.0.6", "8.5"),
        (TensorProto.BFLOAT16, "bfloat16", "8.6.1", "9.0"),
        (TensorProto.FLOAT8E4M3FN, "fp8", "8.6.1", "9.0"),
        (TensorProto.INT4, "int4", "9.3", "10.0"),
        (TensorProto.FLOAT4E2M1, "fp4", "10.7.0", "10.8"),
    ],
)
def test_a_lacking_type_is_named_with_its_first_release(types, kind, name, before, first):
    check = types(kind, before)
    assert check.status == "failed"
    assert f"lacks {name}, the type of first, second" in check.detail
    assert f"TensorRT {first} is the first" in check.detail
    assert types(kind, first).status == "passed"


def test_int64_is_only_a_warning_where_the_parser_casts_it(types):
    old, new = (types(TensorProto.INT64, release) for release in ("8.5.3.1", "10.14"))
    assert old.status == new.status == "passed"
    assert "warning: its parser casts int64" in old.detail and "warning" not in new.detail


def test_a_type_that_no_release_has(types):
    check = types(TensorProto.INT16, "11.4")
    assert check.status == "failed" and "no listed release has it" in check.detail


def test_an_installed_tensorrt_has_the_last_word(types):
    assert types(TensorProto.INT4, "10.14", {"float": 0}).status == "failed"


def test_the_table_maps_both_ways(project):
    table = DataTypes(project)
    names = "float32 float16 int32 int8 bool uint8 int64 bfloat16 fp8 int4 fp4"
    for entry in (table.table[name] for name in names.split()):
        (onnx_name,) = entry.onnx
        assert onnx_name.upper() in TensorProto.DataType.keys()  # noqa: SIM118
        assert table.of_onnx(onnx_name) is table.of_tensorrt(entry.name.upper()) is entry


@pytest.mark.parametrize("content", [b"", b"not a model at all"])
def test_a_file_that_is_no_model(tmp_path, content):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(InputError, match="no sound ONNX model"):
        Model.read(tmp_path / "m.onnx")


def test_the_command_line_takes_the_release_from_the_package(sandbox, real, tmp_path):
    model = save(tmp_path / "m.onnx", through("Cast", to=TensorProto.FLOAT4E2M1))
    arguments = ("verify", "--archive-only", "--model", model)
    (report,) = sandbox.json(*arguments, real("onnxruntime", "cuda130_tensorrt"))["packages"]
    detail = by_name(report)["model types"]["detail"]
    assert detail.startswith("TensorRT 10.") and "fp4 as FP4" in detail
    assert "has no TensorRT" in sandbox.run(*arguments, real("example", "cpu"), code=1).stdout


def test_a_prefix_asks_its_own_tensorrt(sandbox, tmp_path):
    """The module is a stand-in; test_real_releases.py asks NVIDIA's."""
    prefix = tmp_path / "env"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", prefix], check=True)
    (next(prefix.glob("lib/*/site-packages")) / "tensorrt.py").write_text(
        "import enum\n__version__ = '10.3.0'\nDataType = enum.IntEnum('DataType', 'FLOAT')\n"
    )
    record = {"name": "libnvinfer", "version": "10.14.1", "build": "0", "subdir": "linux-64"}
    (prefix / "conda-meta").mkdir()
    (prefix / "conda-meta/libnvinfer-10.14.1-0.json").write_text(json.dumps(record))
    model = save(tmp_path / "m.onnx", through("Cast", to=TensorProto.FLOAT4E2M1))
    (report,) = sandbox.json("verify", "--prefix", prefix, "--model", model, code=1)["packages"]
    detail = by_name(report)["model types"]["detail"]
    assert detail.startswith("TensorRT 10.3.0 (as installed)") and "lacks fp4" in detail
