"""`withdraw`, from a folder and from a bucket."""

import json

import pytest
from fleets import gets
from workbench import sbom_of

OLD = {"edge": "1.0 cuda129", "serving": "1.0 cuda129", "ci": "1.0 cpu"}
NEW = {name: build.replace("1.0", "2.0") for name, build in OLD.items()}


def index_of(bench):
    return json.loads((bench.channel / "linux-64/repodata.json").read_text())


def test_a_release_goes_with_its_routes_and_comes_back(published):
    before, files = index_of(published), sorted(published.channel.glob("*/*.conda"))
    command = ("withdraw", "a=2.0", "--from", published.channel)
    answer = published.answer(*command)
    assert gets(answer) == OLD and len(answer["withdrawn"]) == 4
    assert len(index_of(published)["packages.conda"]) == 4
    assert sorted(published.channel.glob("*/*.conda")) == files
    assert published.answer(*command)["withdrawn"] == []
    assert all(line.startswith("passed") for line in published.routing("fleet"))

    again = published.answer("publish", "--to", published.channel)
    assert gets(again) == OLD, "publishing undid the withdrawal"

    answer = published.answer(*command, "--undo")
    assert gets(answer) == NEW and len(answer["restored"]) == 4
    assert index_of(published) == before | {"removed": []}


def test_a_gpu_build_alone_goes_back_to_the_one_before_and_not_to_cpu(published):
    answer = published.answer("withdraw", "a=2.0=cuda*", "--from", published.channel)
    assert gets(answer) == OLD | {"ci": "2.0 cpu"}


def test_a_machine_that_is_left_with_nothing_is_named(published):
    said = published.call("withdraw", "a=*=cuda*", "--from", published.channel).said
    assert "the channel does not serve edge, serving" in said


def test_in_a_bucket(published, s3):
    bucket = f"s3://{s3.bucket}/fleet"
    assert gets(published.answer("publish", "--to", bucket, env=s3.env)) == NEW
    stored = sorted(each["path"] for each in s3.store.list("fleet/linux-64").collect())
    assert sum(path.endswith(".cdx.json") for path in stored) == 4
    command = ("withdraw", "a=2.0", "--from", bucket)
    assert gets(published.answer(*command, env=s3.env)) == OLD
    index = json.loads(bytes(s3.store.get("fleet/linux-64/repodata.json").bytes()))
    assert len(index["packages.conda"]) == len(index["removed"]) == 4
    assert {each["path"] for each in s3.store.list("fleet/linux-64").collect()} >= set(stored)
    assert gets(published.answer(*command, "--undo", env=s3.env)) == NEW


@pytest.mark.parametrize(
    ("spec", "channel", "words"),
    [
        ("a=3.0", None, "It has a 1.0, 2.0"),
        ("a-flet", None, "you meant 'a-fleet'"),
        ("a=>=<", None, "withdraw"),
        ("a", "./nowhere", "is no channel"),
        ("a", "https://prefix.invalid/mine", "keeps its own index"),
    ],
)
def test_a_bad_request_changes_nothing(published, spec, channel, words):
    before = index_of(published)
    said = published.call("withdraw", spec, "--from", channel or published.channel, code=2).said
    assert words in said and index_of(published) == before


def test_the_sbom_is_published_and_lists_what_the_package_needs_to_run(published):
    (package,) = published.channel.glob("linux-64/a-2.0-cuda129*.conda")
    (component,) = sbom_of(package)["components"]
    assert (component["name"], component["version"]) == ("cuda-version", "12.9")
    assert {"name": "feedstock-gen:role", "value": "run"} in component["properties"]


def test_an_undo_lists_nothing_that_cannot_be_installed(published):
    published.call("withdraw", "a=2.0", "--from", published.channel)
    before, undo = index_of(published), ("--from", published.channel, "--undo")
    assert "still withdrawn" in published.call("withdraw", "a-fleet", *undo, code=2).said
    next(published.channel.glob("linux-64/a-2.0-cpu*.conda")).unlink()
    assert "no longer has the file" in published.call("withdraw", "a=2.0", *undo, code=1).said
    assert index_of(published) == before
