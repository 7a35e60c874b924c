"""Projects that the `init` of each release made.

project_0c39942.tar.gz is that commit's, less the wheel of feedstock-gen under vendor/.
"""

import json
import tarfile
from pathlib import Path

import pytest
from released_jobs import job_lines
from support import Sandbox

from feedstock_gen.maintain.starter import first_release_files
from feedstock_gen.tools.writing import write_files

HERE = Path(__file__).parent


def released_project(commit, root):
    if commit == "17d6e0d":
        files = first_release_files()
    else:
        with tarfile.open(HERE / f"project_{commit}.tar.gz") as tar:
            files = {each.name: tar.extractfile(each).read() for each in tar if each.isfile()}
    write_files(root, {root / path: data for path, data in files.items()})
    return Sandbox(root), (HERE / f"jobs_{commit}.txt").read_text().splitlines()


def jobs_of(lines):
    """Each job's name and Pythons. Default releases move with the catalogs and with `upgrade`."""
    return [(words[0], words[3]) for words in map(str.split, lines) if words[2].startswith("#")]


def test_the_first_release_plans_exactly_as_it_did(tmp_path):
    _, expected = released_project("17d6e0d", tmp_path)
    assert list(job_lines(tmp_path)) == expected


@pytest.mark.parametrize("commit", ["17d6e0d", "0c39942"])
def test_a_project_upgrades_plans_the_same_jobs_and_builds(tmp_path, commit):
    project, lines = released_project(commit, tmp_path)

    def matrix():
        rows = json.loads(project.run("matrix", "--json").stdout)["include"]
        return [(row["name"], row["python"]) for row in rows]

    assert jobs_of(job_lines(tmp_path)) == jobs_of(lines)
    before = matrix()
    project.run("upgrade")
    project.run("render", "--check")
    assert matrix() == before
    (job,) = project.json("build", "example", "--variant=cpu", "--python=none")["jobs"]
    assert {test["status"] for test in job["packages"][0]["tests"]} == {"passed"}
