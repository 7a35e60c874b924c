"""`ci gather` and `ci summary`, on the reports that a run with faults leaves."""

import json

import pytest

from feedstock_gen.ci.run_reports import RunReports, gather
from feedstock_gen.ci.run_summary import markdown
from feedstock_gen.model.errors import InputError, WorkError

pytestmark = pytest.mark.quick


class Run:
    def __init__(self, folder):
        self.reports, self.artifacts, self.target = (folder / n for n in ("r", "a", "t"))
        self.reports.mkdir()
        self.rows = []

    def add(self, name, status="success", *, files=(), error=None, **row):
        self.rows.append({"name": name, "gpu_runner": None, "needs": [], "shards_of": None} | row)
        (self.reports / "plan.json").write_text(json.dumps({"include": self.rows}))
        if status:
            (self.reports / f"{name}.status").write_text(f"{status}\n")
        tests = [{"name": "script", "status": "skipped"}]
        packages = [{"file": f"/w/output/{file}", "size": 1, "tests": tests} for file in files]
        answer = {"jobs": [{"packages": packages, "error": error}]}
        (self.reports / f"{name}.build.json").write_text(json.dumps(answer))
        for file in (self.artifacts / f"packages-{name}" / file for file in files):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(name)

    def gathered(self):
        list(gather(RunReports(self.reports), self.artifacts, self.target))
        return {file.name: file.read_text() for file in self.target.glob("*/*")}


@pytest.fixture
def run(tmp_path):
    return Run(tmp_path)


def test_only_what_passed_every_planned_check_is_gathered(run):
    run.add("good", files=["linux-64/a.conda", "noarch/n.conda"])
    run.add("twin", files=["noarch/n.conda"], gpu_runner="t4")
    (run.reports / "twin-gpu.status").write_text("success\n")
    run.add("falls-back", files=["linux-64/b.conda"], gpu_runner="t4")
    (run.reports / "falls-back-gpu.status").write_text("failure\n")
    run.add("no-gpu-came", files=["linux-64/c.conda"], gpu_runner="t4")
    run.add("user", files=["linux-64/d.conda"], needs=["falls-back"])
    run.add("lost", None)
    (run.reports / "lost.build.json").write_text('{"jobs": [')

    assert run.gathered() == {"a.conda": "good", "n.conda": "good"}
    summary = markdown(RunReports(run.reports))
    assert "## 2 of 6 jobs passed" in summary
    assert "`falls-back` | **failed on the GPU**" in summary
    assert "`no-gpu-came` | **left no report on the GPU**" in summary
    assert "`user` | **needs falls-back**" in summary
    assert "| 2 skipped | none ran |" in summary


def test_a_package_that_did_not_arrive_stops_the_merge(run):
    run.add("good", files=["linux-64/a.conda"])
    (run.artifacts / "packages-good/linux-64/a.conda").unlink()
    with pytest.raises(WorkError, match=r"good passed, but .* lacks its linux-64/a\.conda"):
        run.gathered()


def test_an_error_stays_text_in_the_summary(run):
    run.add("bad", "failure", error="a | b\n<img src=x> https://host/t/hunter2/x")
    (line,) = [line for line in markdown(RunReports(run.reports)).splitlines() if "img" in line]
    assert line.startswith("- `bad`: a &#124; b &lt;img")
    assert "hunter2" not in line


def test_a_folder_with_no_plan_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"has no plan\.json"):
        RunReports(tmp_path)
