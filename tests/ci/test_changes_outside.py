"""`--changed-since` sees the inputs of a recipe that lie outside recipes/ and variants/."""

from ship_support import commit_all
from support import Sandbox

from feedstock_gen.ci.changes import changed_since
from feedstock_gen.ci.schedule import schedule
from feedstock_gen.feedstock.planning import plan_matrix


def test_a_source_and_a_variant_config_beside_the_recipes(tmp_path):
    sandbox = Sandbox(tmp_path)
    settings = "platforms: [linux-64]\ncuda: [none]\nvariant_configs: [pinning.yaml]\n"
    sandbox.write("variants/matrix.yaml", settings)
    sandbox.add_tiny_recipe(tests="source: {path: ../../src}\n", name="own")
    sandbox.add_tiny_recipe(tests="requirements: {host: [zlib]}\n", name="pinned")
    sandbox.write("src/main.c", "")
    sandbox.write("pinning.yaml", "zlib: ['1.2']\n")
    commit_all(tmp_path)

    def changed():
        project, warnings = sandbox.load(), []
        scheduled = schedule(project, plan_matrix(project).jobs)
        found = changed_since(project, scheduled, "HEAD", None, warnings.append)
        assert not warnings
        return [placed.job.recipe for placed in found]

    sandbox.write("notes.txt", "")
    assert changed() == []
    sandbox.write("pinning.yaml", "zlib: ['1.3']\n")
    assert changed() == ["pinned"]
    sandbox.write("src/main.c", "int main() {}")
    assert changed() == ["own", "pinned"]
