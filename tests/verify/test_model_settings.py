"""The provider's settings: options, fp16, profiles, caches, and the file that holds them."""

import json
import os
import subprocess

import numpy as np
import pytest
from measured_models import MODELS, between, save, text
from tampering import by_name

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.models.query import Query

FP16, FALLBACK = "trt_fp16_enable", "trt_layer_norm_fp32_fallback"
POINTS = ("min", "opt", "max")
TOKENS = text("y = Gather(W, x)", "int64[batch,tokens] x, float[10,4] W")
NORM = text(
    "m = ReduceMean<axes=[-1]>(x); d = Sub(x, m); p = Pow(d, two); v = ReduceMean<axes=[-1]>(p);"
    "r = Sqrt(v); y = Div(d, r)",
    weights="float two = {2}",
)
LENGTH = "s = Shape(x); n = Gather(s, one)"
SLICED_POSITIONS = text(
    f"{LENGTH}; p = Slice(W, zero, n, one); y = Add(x, p)",
    "float[b,t] x, float[1,77] W",
    weights="int64[1] zero = {0}, int64[1] one = {1}",
)
GATHERED_POSITIONS = text(
    f"{LENGTH}; r = Range(zero, n, one); p = Gather(W, r); y = Add(x, p)",
    "float[b,t] x, float[300] W",
    weights="int64 zero = {0}, int64 one = {1}",
)


def profiles(found):
    return " ".join(found["profiles"].values())


@pytest.mark.parametrize(
    ("model", "expected"),
    [
        (text("y = Add(x, b)", "float[n,8] x, float[8] b"), "x:1x8 x:1x8 x:8x8"),
        (TOKENS, "x:1x1 x:1x128 x:8x512"),
        (text("y = Relu(x)", "float[?,?] x"), "x:1x1 x:1x128 x:8x512"),
        (text("y = Relu(x)", 'float["?","?"] x'), "x:1x1 x:1x128 x:8x512"),
        (text("y = Relu(x)", "float[T,N,4] x"), "x:1x1x4 x:128x1x4 x:512x8x4"),
        (
            text("y = Conv<strides=[5]>(x, W)", "float[1,1,t] x, float[1,1,10] W"),
            "x:1x1x10 x:1x1x128 x:1x1x512",
        ),
        (text("y = Relu(x)", "float[seq,batch,4] x"), "x:1x1x4 x:128x1x4 x:512x8x4"),
        (text("y = MatMul(x, W)", "float[n,k] x, float[6,2] W"), "x:1x6 x:1x6 x:8x6"),
        (
            text("y = Conv(x, W)", "float[n,c,h,w] x, float[2,1,40,40] W"),
            "x:1x1x64x64 x:1x1x224x224 x:8x1x640x640",
        ),
        (SLICED_POSITIONS, "x:1x1 x:1x77 x:8x77"),
        (GATHERED_POSITIONS, "x:1x1 x:1x128 x:8x300"),
        (
            text("y = Reshape(x, s)", "float[n,8] x", weights="int64[2] s = {2,4}"),
            "x:1x8 x:1x8 x:1x8",
        ),
    ],
)
def test_profiles_cover_the_sizes_that_the_model_takes(ask, model, expected):
    assert profiles(ask(model)) == expected


@pytest.mark.parametrize("total", ["past + new", "past + 1", "total_length"])
def test_a_decoders_mask_covers_the_past_and_the_new_tokens(ask, total):
    inputs = f'float[1,new] x, float[1,past] old, float[1,"{total}"] mask'
    assert profiles(ask(text("c = Concat<axis=1>(old, x); y = Add(c, mask)", inputs))) == (
        "x:1x1,old:1x0,mask:1x1 x:1x128,old:1x128,mask:1x256 x:1x512,old:1x512,mask:1x1024"
    )


@pytest.mark.parametrize(
    ("model", "why"),
    [
        (text("y = Conv(x, W)", "float[1,1,t] x, float[1,1,400] W"), "t=1, its Conv node"),
        (text("y = Relu(x)", "float[n,3,frames,height,width] x"), "x is too large"),
        (between("b = Hardmax(a)", "float[n,8] x"), "the inputs of each engine"),
        (text("y = Reshape(x, s)", "float[n,8] x, int64[2] s"), "the values of s decide a size"),
        (text("y = Add(x, W)", "float[?,?] x, float[7,7] W"), "its sizes need --shape"),
        (text("y = Concat<axis=0>(x, W)", "float[n,k] x, float[1,7] W"), "its sizes need --shape"),
    ],
)
def test_no_profile_is_given_that_the_provider_would_refuse(ask, model, why):
    found = ask(model, "8.6")
    assert not found["profiles"] and why in found["model options"].detail


def test_shape_sets_a_named_or_an_unnamed_size(ask):
    assert profiles(ask(TOKENS, shapes=["tokens=16:64:384"])) == "x:1x16 x:1x64 x:8x384"
    assert profiles(ask(text("y = Relu(x)", "float[?,8] x"), shapes=["x:0=2:4:6"])).endswith("6x8")
    found = ask(GATHERED_POSITIONS, shapes=["t=1:64:400"])
    assert found["model options"].status == "warning" and profiles(found).endswith("x:8x400")
    assert "t=400, its Gather" in found["model options"].detail
    assert "it has only 300 entries" in found["model options"].detail


@pytest.mark.parametrize(
    ("shapes", "words"),
    [
        (["token=1:2:3"], "Perhaps you meant 'tokens'"),
        (["tokens=1:2"], "expected NAME=MIN:OPT:MAX"),
        (["tokens=3:2:1"], "MIN <= OPT <= MAX"),
        (["tokens=1:2:3", "tokens=1:2:4"], "twice"),
    ],
)
def test_a_wrong_shape_is_refused(ask, shapes, words):
    with pytest.raises(InputError) as caught:
        ask(TOKENS, shapes=shapes)
    assert words in f"{caught.value.message} {caught.value.hint}"


def test_the_profiles_of_a_run_hold_its_inputs(project, tmp_path):
    model = save(TOKENS, tmp_path / "m.onnx")
    np.savez(tmp_path / "in.npz", x=np.zeros((32, 20), np.int64))
    query = Query(project, model)
    query.prepare_run(tmp_path / "in.npz")
    assert profiles(query.report().model) == "x:1x1 x:32x20 x:32x512"
    with pytest.raises(InputError, match="batch of 32, outside 1:1:4"):
        Query(project, model, shapes=["batch=1:1:4"]).prepare_run(tmp_path / "in.npz")


@pytest.mark.parametrize(
    "slip",
    ["trt_fp16_enabled", "trt_fp61_enable", "trt_enable_fp16", "fp16", "TRT-FP16-ENABLE"],
)
def test_a_slip_of_an_option_is_refused_with_its_name(ask, slip):
    with pytest.raises(InputError) as caught:
        ask(TOKENS, options=[f"{slip}=True"])
    assert FP16 in caught.value.hint


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["trt_dump_subgraphs=yes"], "True or False"),
        (["trt_max_workspace_size=4GB"], "a whole number"),
        (["trt_profile_min_shapes=x:1x1"], "needs all of"),
        ([f"trt_profile_{point}_shapes=ids:1x1" for point in POINTS], "not an input's name"),
        ([f"trt_profile_{point}_shapes=x:1" for point in POINTS], "needs 2 sizes"),
    ],
)
def test_a_value_that_the_provider_would_not_take_is_refused(ask, options, words):
    with pytest.raises(InputError, match=words):
        ask(TOKENS, options=options)


def test_the_users_own_options_count(ask):
    own = [f"trt_profile_{point}_shapes=x:2x5" for point in POINTS]
    found = ask(TOKENS, options=[*own, "trt_dump_subgraphs=1"], saves=True)
    assert profiles(found) == "x:2x5 x:2x5 x:2x5"
    assert found["providers"][0][1]["trt_dump_subgraphs"] == "True"
    assert ask(MODELS["erf"], options=["trt_op_types_to_exclude=Erf"])["outside"] == {"Erf": 1}


@pytest.mark.parametrize("name", ["trt_fp8_enable", "trt_warp_drive"])
def test_an_unknown_option_is_a_warning_and_is_kept(ask, name):
    found = ask(TOKENS, options=[f"{name}=1"], saves=True)
    assert found["model options"].status == "warning" and name in found["model options"].detail
    assert found["providers"][0][1][name] == "1"


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (NORM, f"1 spelled-out layer norm (Pow, then a mean) may overflow: give {FALLBACK}"),
        (text("p = Mul(x, x); y = ReduceSum(p)"), "the squares that 1 node sum"),
        (text("y = Mul(x, k)", weights="float k = {-1e9}"), "1 constant beyond 65504"),
    ],
)
def test_fp16_comes_with_a_word_on_overflow(ask, model, words):
    offered, asked = (ask(model, "8.5", given)["model options"] for given in ([], [f"{FP16}=1"]))
    assert (offered.status, asked.status) == ("passed", "warning")
    assert words in offered.detail and words in asked.detail


def test_the_saved_settings_keep_a_layer_norm_from_overflow(ask):
    found = ask(NORM, "8.5", [f"{FP16}=True"], saves=True)
    assert (
        found["model options"].status == "passed" and found["providers"][0][1][FALLBACK] == "True"
    )
    assert FALLBACK not in ask(NORM, "8.5", saves=True)["providers"][0][1]


def test_tensorrt_11_is_told_how_to_get_fp16(ask):
    check = ask(NORM, "11.1", [f"{FP16}=True"])["model options"]
    assert check.status == "warning" and "modelopt.onnx.autocast" in check.detail


def test_only_options_that_the_runtime_has_are_added(ask):
    old, new = (ask(TOKENS, runtime=v, saves=True)["providers"][0][1] for v in ("1.16.3", "1.30.0"))
    assert old["trt_engine_cache_enable"] == old["trt_timing_cache_enable"] == "True"
    assert new.keys() - old.keys() == {
        "trt_timing_cache_path",
        "trt_dump_ep_context_model",
        "trt_ep_context_file_path",
    }


def test_other_weights_or_options_get_another_cache(ask):
    def folder(number, *options):
        model = text("y = Mul(x, k)", weights=f"float k = {{{number}}}")
        return ask(model, None, options, saves=True)["providers"][0][1]["trt_engine_cache_path"]

    assert folder(1) == folder(1) and len({folder(1), folder(2), folder(1, f"{FP16}=1")}) == 3
    assert folder(1, "trt_engine_cache_path=/var/cache/a") == "/var/cache/a"


def test_a_program_can_pass_the_saved_file(sandbox, tmp_path, onnxruntime_prefix):
    model, file = save(MODELS["qdq_int8"], tmp_path / "m.onnx"), tmp_path / "new/providers.json"
    sandbox.run("verify", "--model", model, "--tensorrt", "8.6", "--save-options", file)
    (name, options), *others = json.loads(file.read_text())
    assert (name, options["trt_int8_enable"]) == ("TensorrtExecutionProvider", "True")
    assert [each for each, _ in others] == ["CUDAExecutionProvider", "CPUExecutionProvider"]
    program = (
        "import json, sys, onnxruntime\n"
        "providers = [tuple(each) for each in json.load(open(sys.argv[1]))]\n"
        "onnxruntime.InferenceSession(sys.argv[2], providers=providers, enable_fallback=0)"
    )
    subprocess.run([onnxruntime_prefix / "bin/python", "-c", program, file, model], check=True)


def test_nothing_is_saved_for_a_refused_model_or_over_the_model(sandbox, tmp_path):
    model, file = save(MODELS["shapeless_input"], tmp_path / "m.onnx"), tmp_path / "p.json"
    file.write_text("mine")
    done = sandbox.run("verify", "--model", model, "--save-options", file, code=1)
    assert "was not written" in done.stderr and file.read_text() == "mine"
    done = sandbox.run("verify", "--model", model, "--save-options", model, code=2)
    assert "is for a model" in done.stderr
    os.mkfifo(pipe := tmp_path / "pipe")
    assert (
        "no plain" in sandbox.run("verify", "--model", model, "--save-options", pipe, code=2).stderr
    )


def test_for_judges_by_the_tensorrt_that_each_machine_would_get(sandbox, tmp_path):
    arguments = ("verify", "--model", save(MODELS["nonzero"], tmp_path / "m.onnx"))
    machines = ("--for", "h100", "--for", "v100", "--for", "cpu")
    new, old, none = sandbox.json(*arguments, *machines, code=1)["packages"]
    assert (new["model"]["machine"], new["model"]["verdict"]) == ("h100", "whole")
    assert (
        "NonZero" in old["model"]["outside"] and "v100 would get" in by_name(old)["model"]["detail"]
    )
    assert "has no GPU" in by_name(none)["model"]["detail"]
    done = sandbox.run(*arguments, "--for", "v100", "--tensorrt", "10.16", code=1)
    assert "no job of onnxruntime serves this machine" in done.stdout
