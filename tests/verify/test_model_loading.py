"""`--model` asks an ONNX Runtime where one is at hand, and else doubts with care."""

import importlib.util
import sys

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download
from measured_models import MODELS, between, build, text

# ONNX's checker wants a signal of rank 3. ONNX Runtime takes this one, as in Kokoro.
FLAT_SIGNAL = between(
    "b = STFT(a, step, W)", "float[1,64] x, float[16] W", weights="int64 step = {4}"
)
MISFIT = between("b = MatMul(a, W)", "float[2,8] x, float[5,3] W")


@pytest.fixture
def beside(onnxruntime_prefix, monkeypatch):
    """Makes the Python that runs feedstock-gen one that has ONNX Runtime."""
    find = importlib.util.find_spec
    monkeypatch.setattr(sys, "executable", str(onnxruntime_prefix / "bin/python"))
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda name, *more: name == "onnxruntime" or find(name, *more)
    )


@pytest.fixture
def linked(tmp_path):
    """linked(A, B) is a model whose file is a link into folder A, and its weights one into B."""

    def model(*folders):
        options = {"save_as_external_data": True, "location": "m.data", "size_threshold": 0}
        onnx.save(build(MODELS["matmul"]), tmp_path / "m.onnx", **options)
        view = tmp_path / "-".join(folders)
        view.mkdir()
        for name, folder in zip(("m.onnx", "m.data"), folders, strict=True):
            (tmp_path / folder).mkdir(exist_ok=True)
            (view / name).symlink_to((tmp_path / name).rename(tmp_path / folder / f"blob-{name}"))
        return view / "m.onnx"

    return model


def test_with_no_runtime_a_doubt_is_a_warning_and_the_operators_are_judged(ask):
    found = ask(FLAT_SIGNAL)
    assert found["model loading"].status == "warning" and "STFT" in found["model loading"].detail
    assert found["verdict"] == "whole"
    assert ask(FLAT_SIGNAL, "10.3")["outside"] == {"STFT": 1}


def test_the_runtime_settles_a_doubt_either_way(ask, onnxruntime_prefix):
    assert ask(FLAT_SIGNAL, environment=onnxruntime_prefix)["model loading"].status == "passed"
    found = ask(MISFIT, environment=onnxruntime_prefix)
    assert found["verdict"] == "refused" and "(as installed) does not load it" in found["why"][0]


def test_what_the_runtime_hands_back_is_judged(ask, onnxruntime_prefix):
    """It computes the same Det once."""
    model = text("a = Det(x); b = Det(x); y = Add(a, b)", "float[2,2] x")
    assert ask(model)["outside"] == {"Det": 2}
    assert ask(model, environment=onnxruntime_prefix)["outside"] == {"Det": 1}


@pytest.mark.parametrize(
    "name", ["inner_half", "hardswish", "layer_norm", "qdq_int8", "uint8_to_int"]
)
def test_what_the_runtime_does_for_the_cpu_alone_is_not_judged(ask, onnxruntime_prefix, name):
    imitated, asked = (ask(MODELS[name], "8.5", environment=e) for e in (None, onnxruntime_prefix))
    assert asked["model loading"].status == "passed"
    for key in ("verdict", "outside", "options"):
        assert asked[key] == imitated[key]


def test_a_runtime_beside_feedstock_gen_is_asked(ask, beside, tmp_path):
    found = ask(FLAT_SIGNAL, environment=tmp_path / "no python here")
    assert "(beside feedstock-gen) loads and folds it" in found["model loading"].detail
    assert ask(MISFIT)["verdict"] == "refused"
    assert "the older ONNX Runtime" in ask(MISFIT, runtime="9.0")["model loading"].detail


def test_a_runtime_that_quantizes_the_biases_gets_its_own_remedy(ask, beside):
    steps = (
        "q = QuantizeLinear(x, s, z); a = DequantizeLinear(q, s, z); w = DequantizeLinear(W, s, z);"
        "c = Conv<kernel_shape=[1,1]>(a, w, W1);"
        "r = QuantizeLinear(c, s, z); y = DequantizeLinear(r, s, z)"
    )
    inputs = "float[1,2,4,4] x, int8[2,2,1,1] W, float[2] W1"
    model = text(steps, inputs, weights="float s = {0.1}, int8 z = {0}")
    assert "WeightBiasQuantization" in ask(model)["remedies"][0]
    assert ask(model, runtime="1.20.0")["verdict"] == "whole"


def test_small_whole_numbers_are_read_from_a_weight_file(ask, tmp_path):
    model = build(text("y = Reshape(x, s)", "float[n,8] x"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.array([-1, 2, 2, 2]), "s"))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=True, size_threshold=0)
    assert ask(tmp_path / "m.onnx")["profiles"]["trt_profile_max_shapes"] == "x:8x8"


def test_weights_that_are_linked_from_another_folder(ask, linked, onnxruntime_prefix):
    apart, together = linked("first", "second"), linked("blobs", "blobs")
    assert ask(apart)["why"] == ["its weight file m.data is a link to another folder"]
    assert ask(apart, runtime="1.23.2")["verdict"] == ask(together)["verdict"] == "whole"
    # The real one agrees on both.
    assert ask(together, environment=onnxruntime_prefix)["model loading"].status == "passed"
    assert "m.data" in ask(apart, environment=onnxruntime_prefix, runtime="1.23.2")["why"][0]


@pytest.mark.slow
def test_kokoro_gets_an_analysis_of_its_operators(ask, onnxruntime_prefix, tmp_path):
    name = "onnx-community/Kokoro-82M-v1.0-ONNX"
    model = tmp_path / hf_hub_download(name, "onnx/model.onnx", cache_dir=tmp_path)
    for environment, status in ((None, "warning"), (onnxruntime_prefix, "passed")):
        found = ask(model, "10.3", environment=environment)
        assert found["model loading"].status == status
        assert {"STFT", "NonZero"} <= set(found["outside"])
