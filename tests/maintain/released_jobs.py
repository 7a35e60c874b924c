"""Describes a project's jobs in terms that every release of feedstock-gen has.

jobs_COMMIT.txt is what this printed under that commit, in a project made by its `init`.
"""

from pathlib import Path

from feedstock_gen.feedstock.job import Selection
from feedstock_gen.feedstock.planning import plan_recipe
from feedstock_gen.generate.load.loader import load_project

# Beside each recipe's matrix: older releases, opt-in axes and pinned libraries.
REQUESTS = [
    ("onnxruntime", Selection(("cuda130_tensorrt_slim", "cuda129_nccl"), release="1.21.0")),
    ("onnxruntime", Selection(("cuda130_tensorrt",), libraries={"tensorrt": "10.14"})),
    ("onnxruntime-prebuilt", Selection(("cuda129", "cuda129_tensorrt"), release="1.26.0")),
    ("example", Selection(("cuda126",), pythons=("3.12",), archs=("80", "90"))),
    ("tensorrt", Selection(("cuda129",), release="10.14")),
]


def job_lines(root):
    project = load_project(root)
    for name, selection in [*((name, None) for name in project.recipes), *REQUESTS]:
        plan = plan_recipe(project, project.recipe(name), selection)
        for job in plan.jobs:
            hashes = ",".join(source.sha256[0][:6] for source in job.sources)
            yield (
                f"{job.name} {job.release} #{job.build_number} py={','.join(job.pythons)} "
                f"gcc={job.gcc} glibc={job.glibc} archs={','.join(job.gpu_archs)} "
                f"libraries={','.join(job.libraries.values())} sources={hashes}"
            )
        for x in plan.exclusions:
            yield f"{x.recipe}_{x.platform}_{x.variant.name} py={x.python} is out: {x.kind}"


if __name__ == "__main__":
    print("\n".join(job_lines(Path.cwd())))
