"""A fleet of three machines, and a tiny recipe `a` with a build for each CUDA."""

import json
import shutil

from channel_support import make_package
from workbench import Workbench

from feedstock_gen.channels import indexing

MACHINES = {"edge": "t4,driver=535", "serving": "h100,driver=580", "ci": "cpu"}
FEEDSTOCK = """origin: repackaged
axes: [cuda]
default_release: '2.0'
releases:
  '1.0': {}
  '2.0': {}
"""


def set_fleet(project, machines):
    project.write("variants/fleet.yaml", json.dumps({"fleet": machines}))


class FleetBench(Workbench):
    @classmethod
    def create(cls, root):
        bench = super().create(root)
        bench.edit("variants/matrix.yaml", "cuda: [none]", 'cuda: [none, "12.9", "13.0"]')
        base, noarch = root / "base", {"subdir": "noarch", "noarch": "generic"}
        shutil.rmtree(base)
        for cuda in ("12.9", "13.0"):
            driver = [f"__cuda >={cuda[:2]}"]
            make_package(base, "cuda-version", version=cuda, constrains=driver, **noarch)
        make_package(base, "web", **noarch)
        make_package(base, "old-web", constrains=["a <2"], **noarch)
        indexing.index(base)
        bench.recipe("a", 'echo "$PKG_VERSION $FEEDSTOCK_CUDA" >"$RESULT"')
        bench.write("recipes/a/feedstock.yaml", FEEDSTOCK)
        set_fleet(bench, MACHINES)
        return bench

    @property
    def channel(self):
        return self.root / "channel"

    def answer(self, *arguments, **options):
        return json.loads(self.call(*arguments, "--json", **options).stdout)

    def add(self, version, variant, folder="channel", name="a", **index):
        """Puts a hand-made build into an indexed folder."""
        cuda = variant[4:6] if variant.startswith("cuda") else None
        defaults = {"build_number": 200, "depends": ["__cuda", f"cuda-version {cuda}.*"]}
        index = (defaults if cuda else {"build_number": 0}) | index
        build = f"{variant}_h0000000_{index['build_number']}"
        path = make_package(self.root / folder, name, version=version, build=build, **index)
        indexing.change(self.root / folder, add={f"linux-64/{path.name}": path})
        return path

    def checks(self, *options, code=0):
        """Gives the checks of the channel as a whole, as pairs of a name and a result."""
        reports = self.answer("verify", self.channel, "--no-install", *options, code=code)
        whole = (r for r in reports["packages"] if not r["file"].endswith(".conda"))
        return [(c["name"], f"{c['status']}: {c['detail']}") for r in whole for c in r["checks"]]

    def routing(self, *machines, code=0):
        checks = self.checks(*(f"--for={each}" for each in machines), code=code)
        return [result for name, result in checks if name == "routing"]


def gets(answer):
    """Gives each machine's version and variant of `a`, from `publish --json` or `withdraw`."""
    return {
        machine["name"]: " ".join(file.split("_")[0].split("-")[-2:])
        for machine in answer["machines"]
        for file in machine["packages"]
        if "/a-fleet" not in file
    }
