"""`--gpu --model`, as far as it goes with no GPU: the inputs, the comparison and the CPU's run."""

import json

import numpy as np
import pytest
from measured_models import MODELS, save, text

from feedstock_gen.model.errors import InputError
from feedstock_gen.verify.models import measuring
from feedstock_gen.verify.models.measuring import CPU, CUDA, TENSORRT, Trial
from feedstock_gen.verify.models.query import Query


@pytest.fixture
def query(project, tmp_path):
    return lambda model: Query(project, save(model, tmp_path / "m.onnx"))


def test_generated_inputs_agree_in_their_named_sizes(query):
    asked = query(text("y = Gather(x, i)", "float[n,t] x, int64[n,t] i"))
    assert [(a.dtype.name, a.shape) for a in asked.prepare_run(None).values()] == [
        ("float32", (1, 128)),
        ("int64", (1, 128)),
    ]


@pytest.mark.parametrize(
    ("arrays", "words"),
    [
        ({"z": np.zeros(1)}, "holds z, and the model takes x"),
        ({"x": np.zeros((2, 8))}, "x is float64"),
        ({"x": np.zeros((3, 8), np.float32)}, r"takes float32 \[2, 8\]"),
        ({"x": np.array([{}])}, "cannot read"),
    ],
)
def test_inputs_that_do_not_fit_are_refused(query, tmp_path, arrays, words):
    np.savez(tmp_path / "in.npz", **arrays)
    with pytest.raises(InputError, match=words):
        query(MODELS["erf"]).prepare_run(tmp_path / "in.npz")


@pytest.mark.parametrize(
    ("got", "difference", "is_wrong"),
    [
        ([1.0, 2.0], 0, False),
        ([1.0, 2.5], 0.5, True),
        ([1.0, np.nan], None, True),
        ([1.0], None, True),
    ],
)
def test_outputs_are_compared_with_the_cpus(tmp_path, got, difference, is_wrong):
    np.savez(tmp_path / "cpu.npz", np.array([1.0, 2.0]))
    np.savez(tmp_path / "gpu.npz", np.array(got))
    trial = Trial("TensorRT fp32")
    trial.compare(tmp_path / "gpu.npz", tmp_path / "cpu.npz")
    assert (trial.difference, trial.is_wrong) == (difference, is_wrong)


def test_work_of_another_provider_is_a_split():
    ran = {TENSORRT: {"TRTKernel_0": 1, "TRTKernel_1": 1}, CUDA: {"Det": 1}, CPU: {"Det": 2}}
    trial = Trial("TensorRT fp32", ran=ran, milliseconds=1.0)
    assert (trial.verdict, trial.engines, trial.outside) == ("split", 2, {"Det": 3})
    assert "TensorRT: 2 engines; CUDA: Det x1; CPU: Det x2" in trial.row()


@pytest.mark.parametrize("is_wrong", [False, True])
def test_settings_are_saved_only_with_the_cpus_numbers(project, tmp_path, monkeypatch, is_wrong):
    """The runs are stand-ins, since there is no GPU."""
    given = []

    def run(_, name, providers, options, file=None):
        given.append(options)
        ran, wrong = {providers[0]: {"kernel": 1}}, is_wrong and TENSORRT in providers
        return Trial(
            name, options, ran, milliseconds=1, start_seconds=9 / len(given), is_wrong=wrong
        )

    monkeypatch.setattr(measuring._Bench, "run", run)
    file = tmp_path / "providers.json"
    asked = Query(project, save(MODELS["named_batch"], tmp_path / "m.onnx"), options_file=file)
    asked.prepare_run(None)
    report = asked.report(environment=tmp_path, has_gpu=True)
    asked.save_options([report])
    assert "first start 4.5 s, cached 3.0 s" in report.checks[-1].detail
    assert file.exists() != is_wrong
    if not is_wrong:
        assert json.loads(file.read_text())[0][1] == given[1] == given[2]


def test_a_run_without_tensorrt_fails_and_shows_the_cpus_profile(query, onnxruntime_prefix):
    asked = query(MODELS["det"])
    asked.prepare_run(None)
    report = asked.report(environment=onnxruntime_prefix, has_gpu=True)
    assert report.checks[-1].status == "failed" and f"has no {TENSORRT}" in report.checks[-1].detail
    cpu = report.model["gpu"]["trials"][-1]
    assert cpu["ran"][CPU]["Det"] == 1 and cpu["milliseconds"] > 0
