"""`--for MACHINE`: advisories, what forces a choice, and what works after a refusal."""

import pytest

from feedstock_gen.choose.advice import choose_and_advise
from feedstock_gen.feedstock.job import Selection
from feedstock_gen.model.errors import InputError
from feedstock_gen.model.machines import Gpu, Machine, parse_machine


def advised(project, machine, **selection):
    if isinstance(machine, str):
        machine = parse_machine(machine, project.variants.gpus)
    asked = Selection(**selection)
    return choose_and_advise(project, project.recipe(), asked, machine, from_source=False)


@pytest.mark.parametrize(
    ("machine", "options", "nearest"),
    [
        ("t4,driver=535", {"release": "1.32.0"}, "--release 1.26.0"),
        ("b200,driver=580", {"release": "1.29"}, "--release 1.28.0"),
        ("t4,driver=535", {"variants": ("cuda130",)}, "without --variant"),
        ("h100", {"archs": ("80",)}, "without --arch"),
    ],
)
def test_a_refusal_names_the_nearest_thing_that_works(project, machine, options, nearest):
    with pytest.raises(InputError) as refusal:
        advised(project, machine, **options)
    assert f"The nearest that works is {nearest}, which gives" in refusal.value.hint


def test_the_card_that_forces_the_choice_is_named(project):
    cards = (Gpu(arch="61", title="Quadro P400"), Gpu(arch="90", title="H100"))
    reasons = advised(project, Machine(name="here", gpus=cards, driver="580.65.06")).reasons
    forced = next(reason for reason in reasons if "forced by the Quadro P400" in reason)
    assert "1.32.0 cuda130_tensorrt" in forced


def test_cards_that_agree_force_nothing(project):
    cards = (Gpu(arch="80"), Gpu(arch="90"))
    assert "forced" not in " ".join(advised(project, Machine(name="here", gpus=cards)).reasons)


def test_a_new_glibc_gets_nothing_that_asks_for_an_executable_stack(project):
    assert "TensorRT 10.3" in advised(project, "v100,glibc=2.40").title
    choice = advised(project, "v100,glibc=2.41")
    assert "TensorRT" not in choice.title
    assert "executable stack, which glibc 2.41 refuses" in choice.reasons[-1]


def test_a_release_with_an_advisory_is_taken_only_where_no_other_serves(sandbox):
    sandbox.edit("variants/tensorrt.yaml", 'releases: "<10.16.1"', 'releases: "10.16.1"')
    assert "10.16.1" not in advised(sandbox.load(), "h100,driver=580").title
    result = sandbox.run("build", "--for=h100", "--tensorrt=10.16.1", "--dry-run")
    assert "TensorRT 10.16.1 has CVE-2026-24188" in result.stderr


def test_a_jetson_is_warned_of_a_tensorrt_that_is_not_listed_for_it(project):
    (warning,) = advised(project, "thor", libraries={"tensorrt": "11.1"}).warnings
    assert "not known to serve a Jetson" in warning
