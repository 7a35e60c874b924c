"""`publish` ships whole jobs that match their recipe, and loses nothing of a channel."""

import json
import shutil

import pytest
from handmade import package
from workbench import with_outputs

from feedstock_gen.channels.s3 import Bucket


def publish(bench, *options, code=0):
    return bench.call("publish", "--to", bench.root / "shop", *options, code=code).said


def shipped(bench):
    return sorted(path.name.split("-")[0] for path in bench.root.glob("shop/*/*.conda"))


def foreign(bench, name, folder="output"):
    return package(name=name, build="h1234567_0", depends=()).pack(bench.root / folder)


@pytest.fixture
def job(bench):
    with_outputs(bench, "old", "x", "y")
    bench.build("a")


def test_a_dropped_output_does_not_go_out(bench, job):
    with_outputs(bench, "old", "x")
    assert "no longer has the output y" in publish(bench, code=1)
    assert shipped(bench) == []
    bench.build("a")
    publish(bench)
    assert shipped(bench) == ["x"]


def test_a_job_whose_recipe_has_changed_is_held_back_and_other_packages_are_not(bench, job):
    foreign(bench, "theirs")
    with_outputs(bench, "new", "x", "y")
    assert "the recipe has changed since it was built" in publish(bench, code=1)
    assert shipped(bench) == ["theirs"]


def test_what_else_leaves_a_package_without_its_recipe(bench):
    bench.recipe("other", "true")
    bench.recipe("a", "touch $RESULT")
    bench.build("a")
    settings = "recipes/a/feedstock.yaml"
    for change in (
        (bench.root / "recipes/a/build.sh").unlink,
        lambda: bench.edit(settings, "'1.0'", "'2.0'"),
        lambda: bench.edit(settings, "releases:", "build_number: 1\nreleases:"),
        lambda: shutil.rmtree(bench.root / "recipes/a"),
    ):
        change()
        assert "held back" in publish(bench, code=1)
        bench.recipe("a", "touch $RESULT")
    assert shipped(bench) == []
    publish(bench)
    assert shipped(bench) == ["a"]


def test_skipping_ships_no_new_output_beside_the_old_ones(bench, job):
    publish(bench)
    with_outputs(bench, "new", "x", "y", "z")
    bench.build("a")
    assert "from another state of the recipe" in publish(bench, "--skip-existing", code=1)
    assert shipped(bench) == ["x", "y"]


def test_half_a_job_and_the_halves_of_two_builds_are_held_back(bench, job):
    (y,) = bench.packages("y-*")
    old = shutil.move(y, bench.root)
    assert "is not whole without" in publish(bench, code=1)

    with_outputs(bench, "new", "x", "y")
    bench.build("a")
    shutil.copy(old, y)
    assert "another state of the recipe" in publish(bench, code=1)
    assert shipped(bench) == []


@pytest.mark.quick
def test_an_entry_whose_file_is_elsewhere_is_dropped_only_when_asked(bench):
    def listed():
        index = json.loads((bench.root / "shop/linux-64/repodata.json").read_text())
        return sorted(entry["name"] for entry in index["packages.conda"].values())

    old = foreign(bench, "old")
    publish(bench)
    old.unlink()
    (bench.root / "shop/linux-64" / old.name).unlink()
    foreign(bench, "new")
    assert "--prune" in publish(bench)
    assert listed() == ["new", "old"]
    publish(bench, "--prune")
    assert listed() == ["new"]


@pytest.mark.quick
@pytest.mark.parametrize(
    ("address", "advice"),
    [
        ("prefix.dev/my-channel", "https://prefix.dev/my-channel"),
        ("anaconda.org/me", "https://anaconda.org/me"),
        ("user@host:/srv/channel", "rsync"),
    ],
)
def test_a_servers_address_makes_no_folder(bench, monkeypatch, address, advice):
    foreign(bench, "new")
    monkeypatch.chdir(bench.root)
    before = sorted(bench.root.iterdir())
    assert advice in bench.call("publish", "--to", address, code=2).said
    assert sorted(bench.root.iterdir()) == before


@pytest.mark.quick
@pytest.mark.parametrize(("name", "style"), [("my.bucket", "path"), ("mine", "virtual-host")])
def test_a_bucket_with_a_dot_stays_out_of_the_hosts_name(name, style):
    keys = {"S3_ACCESS_KEY_ID": "id", "S3_SECRET_ACCESS_KEY": "secret"}
    bucket = Bucket.at(f"s3://{name}/channel", keys)
    assert bucket.style == bucket.upload_environment["S3_ADDRESSING_STYLE"] == style
