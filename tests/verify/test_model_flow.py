"""If, Loop and Scan, against what TensorRT 8.5.3 did under ONNX Runtime 1.16.3."""

import json
from pathlib import Path

import pytest
from flow_models import FLOW_MODELS, UNSEEN_MODELS
from measured_models import text

HERE = Path(__file__).parent
MEASURED = json.loads((HERE / "measured_flow.json").read_text())
MODELS = FLOW_MODELS | UNSEEN_MODELS | {each.stem: each for each in HERE.glob("exported/*.onnx")}


@pytest.mark.parametrize("name", sorted(MODELS))
def test_the_prediction_is_what_the_real_provider_did(ask, name):
    found, real = ask(MODELS[name], "8.5.3"), MEASURED[name]
    assert found["verdict"] == real["result"].replace("wrong numbers", "refused")
    # A run shows only the branch that it took.
    assert set(found["outside"]) >= set(real.get("outside", ()))


@pytest.mark.parametrize("release", ["8.6", "10.16", "11.1"])
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("if_squeeze", "has branches that give [8] and [n, 8]"),
        ("if_batch_doubled", "has branches that give [6, 8] and [3, 8]"),
        ("loop_grows", "shape changes, from [4, 8] to [8, 8]"),
        ("loop_slices_by_offsets", "a Slice whose sizes may change"),
    ],
)
def test_a_shape_rule_holds_in_every_release_and_names_its_node(ask, name, words, release):
    found = ask(MODELS[name], release)
    assert found["model operators"].status == "failed" and found["first_whole"] is None
    assert words in found["why"][0] and f"{name.split('_')[0].title()} node" in found["why"][0]


def test_a_later_release_counts_its_rounds_in_a_scalar(ask):
    assert ask(MODELS["moving_average"], "8.5")["first_whole"] == "10.0"


def test_branches_are_judged_at_the_sizes_that_the_user_gives(ask):
    model = MODELS["if_transposed"]
    assert ask(model)["verdict"] == "refused"
    assert ask(model, shapes=["n=4:4:4", "m=4:4:4"])["verdict"] == "whole"


def test_an_if_without_branches_does_not_load(ask):
    assert "lacks a body" in ask(text("y = If(c)", "bool c"))["why"][0]
