"""`--model`: whether TensorRT runs a model whole, splits it or refuses it."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import onnx
import pytest
from huggingface_hub import hf_hub_download
from measured_models import MODELS, between, build, save, text, via
from onnx import TensorProto
from tampering import by_name

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.models.query import Query
from feedstock_gen.verify.tensorrt import DataTypes, TensorRT

MEASURED = json.loads(Path(__file__).with_name("measured.json").read_text())
# These rightly fail. ONNX Runtime 1.16 refuses the first, and a run of the second shows no engine.
KNOWN_MISSES = ("einsum_ellipsis", "if_with_outside")
FP4 = text(f"y = Cast<to={TensorProto.FLOAT4E2M1}>(x)", outputs="float4e2m1[2,8] y", opset=23)


def assert_as_measured(ask, model, results):
    for release, real in results.items():
        found = ask(model, release, real.get("options", ()))
        assert found["verdict"] == real["result"].replace("wrong numbers", "refused"), release
        assert (found["model"].status == "passed") == (real["result"] == "whole")
        if real["result"] == "split":
            outside = {name.rpartition(".")[2]: n for name, n in found["outside"].items()}
            assert (found["engines"], outside) == (real["engines"], real["outside"]), release
        why = real.get("why", "").split()
        if why[:1] == ["needs"]:
            assert why[1] in found["options"] and why[1] in found["remedies"][-1]
        elif "shape" in why:
            assert why[2] in found["shapeless"]


@pytest.mark.parametrize("name", MODELS)
def test_the_prediction_is_what_the_real_provider_did(ask, name):
    if name in KNOWN_MISSES:
        assert ask(MODELS[name], "8.5.3")["model"].status == "failed"
    else:
        assert_as_measured(ask, MODELS[name], MEASURED[name])


@pytest.mark.slow
@pytest.mark.parametrize(("name", "file"), [("minilm", ""), ("minilm_quantized", "_quantized")])
def test_minilm(ask, tmp_path, name, file):
    model = hf_hub_download("Xenova/all-MiniLM-L6-v2", f"onnx/model{file}.onnx", cache_dir=tmp_path)
    assert_as_measured(ask, Path(model), MEASURED[name])


@pytest.mark.parametrize(
    ("name", "first"), [("layer_norm", "8.6"), ("nonzero", "10.7"), ("microsoft_gelu", "10.0")]
)
def test_the_first_release_that_takes_it_whole_is_the_remedy(ask, name, first):
    assert ask(MODELS[name], "8.5")["model"].detail.startswith(f"remedy: use TensorRT {first},")
    assert ask(MODELS[name], first)["verdict"] == "whole"


def test_an_option_that_is_needed_and_where_it_is_ignored(ask):
    model = MODELS["qdq_int8"]
    assert ask(model, "8.6", ["trt_int8_enable=true"])["model"].status == "passed"
    assert ask(model, "8.6", ["trt_int8_enable=False"])["model"].status == "failed"
    assert "TensorRT 11 ignores it" in ask(model, "11.1")["model options"].detail


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        (between("b = Own(a)"), "no operator Own at opset 17"),
        (between("b = my.ops.Own(a)", domain="my.ops"), "no operator my.ops.Own"),
        (between("b = Gelu(a)"), "no operator Gelu at opset 17"),
        (between("b = trt.plugins.Own(a)", domain="trt.plugins"), "Own is no plugin"),
        (between("b = Relu(a)", opset=99), "loads opsets up to"),
        (between("b = Add(a, absent)"), "reads absent, which nothing makes"),
        (between("b = Add(a, c); c = Relu(b)"), "cycle"),
    ],
)
def test_a_model_that_does_not_load_fails(ask, model, cause):
    check = ask(model)["model"]
    assert check.status == "failed" and cause in check.detail


def test_weight_files_must_be_there_and_whole(ask, tmp_path):
    path, weights = tmp_path / "m.onnx", tmp_path / "weights"
    options = {"save_as_external_data": True, "location": weights.name, "size_threshold": 0}
    onnx.save(build(MODELS["matmul"]), path, **options)
    assert ask(path)["verdict"] == "whole"
    weights.write_bytes(weights.read_bytes()[:-1])
    assert ask(path)["why"] == ["its weight file weights is too short"]
    weights.unlink()
    assert ask(path)["why"] == ["its weight file weights is missing"]


def test_the_report_fits_a_screen_and_its_remedy_works_as_printed(sandbox, tmp_path):
    steps = "".join(f"n{i} = NonZero(f{i}); f{i + 1} = Cast<to=1>(n{i});" for i in range(300))
    model = save(between(f"f0 = Neg(a); {steps} b = Neg(f300)"), tmp_path / "my model.onnx")
    lines = sandbox.run("verify", "--model", model, "--tensorrt", "8.6", code=1).stdout.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) < 150 + 2 * len(str(model))
    assert "remedy: " in lines[1]

    (command,) = (line.partition(" run feedstock-gen ")[2] for line in lines if " run " in line)
    sandbox.run(*shlex.split(command))
    arguments = ("--model", tmp_path / "my model.shapes.onnx", "--tensorrt", "8.6")
    found = sandbox.json("verify", *arguments, code=1)["packages"][0]["model"]
    assert (found["verdict"], len(found["outside_nodes"])) == ("split", 300)


def test_a_lacking_type_is_named_with_its_first_release(ask):
    assert "lacks fp4, the type of y; TensorRT 10.8 is" in ask(FP4, "10.7")["model types"].detail
    assert ask(FP4, "10.8")["model"].status == "passed"
    assert "no release has it" in ask(via(TensorProto.INT16))["model types"].detail


def test_int64_is_only_a_warning_where_the_parser_casts_it(ask):
    old, new = (ask(MODELS["inner_int64"], release)["model types"] for release in ("8.5", "10.14"))
    assert old.status == new.status == "passed"
    assert "warning: its parser casts int64" in old.detail and "warning" not in new.detail


def test_an_installed_tensorrt_has_the_last_word(ask):
    installed = TensorRT("10.14", "as installed", {"float": 0})
    assert ask(FP4, found=installed)["model types"].status == "failed"


@pytest.mark.parametrize("release", ["7.2", "12.0", "ten"])
def test_a_release_with_no_table_is_refused(ask, release):
    with pytest.raises(InputError, match="--tensorrt"):
        ask(MODELS["erf"], release)


def test_a_project_adds_its_own_plugin(sandbox, tmp_path):
    sandbox.write("variants/verify/operators.yaml", "plugins: [Own]")
    model = save(between("b = trt.plugins.Own(a)", domain="trt.plugins"), tmp_path / "m.onnx")
    assert Query(sandbox.load(), model).report().model["verdict"] == "whole"


def test_the_table_maps_both_ways(project):
    table = DataTypes(project)
    names = "float32 float16 int32 int8 bool uint8 int64 bfloat16 fp8 int4 fp4"
    for entry in (table.table[name] for name in names.split()):
        (onnx_name,) = entry.onnx
        assert onnx_name.upper() in TensorProto.DataType.keys()  # noqa: SIM118
        assert table.of_onnx(onnx_name) is table.of_tensorrt(entry.name.upper()) is entry


@pytest.mark.parametrize("content", [b"", b"not a model at all"])
def test_a_file_that_is_no_model(ask, tmp_path, content):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(InputError, match="no sound ONNX model"):
        ask(tmp_path / "m.onnx")


def test_the_command_line_takes_the_release_from_the_package(sandbox, real, tmp_path):
    model = save(FP4, tmp_path / "m.onnx")
    arguments = ("verify", "--archive-only", "--model", model)
    (report,) = sandbox.json(*arguments, real("onnxruntime", "cuda130_tensorrt"))["packages"]
    assert report["model"]["tensorrt"].startswith("10.")
    assert "fp4 as FP4" in by_name(report)["model types"]["detail"]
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
    model = save(FP4, tmp_path / "m.onnx")
    (report,) = sandbox.json("verify", "--prefix", prefix, "--model", model, code=1)["packages"]
    assert "TensorRT 10.3.0 (as installed)" in by_name(report)["model"]["detail"]
    assert "lacks fp4" in by_name(report)["model types"]["detail"]
