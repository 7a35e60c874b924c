"""The examples that end each command's --help, by the command's name."""

EXAMPLES: dict[str, dict[str, str]] = {
    "": {
        "build --for here --with-deps --accept-license --install env": (
            "Get TensorRT running on this machine."
        ),
        "matrix --why": "Show the jobs, and why the others are left out.",
        "build --help": "Show the options and examples of one command.",
    },
    "render": {
        "render": "Write every generated file.",
        "render --check": "Fail, with a diff, if a generated file is out of date.",
    },
    "matrix": {
        "matrix --why": "Show the jobs, and why the others are left out.",
        "matrix --changed-since origin/main --json": "List the jobs that a branch changes.",
    },
    "catalog": {
        "catalog": "Show every catalog.",
        "catalog tensorrt --cuda 12.9": "Show the TensorRT releases for one CUDA version.",
    },
    "check": {
        "check": "Check the whole matrix.",
        "check --variant cuda130_tensorrt --python 3.12": "Check one job.",
        "check --for a100,driver=550": "Check the job that gives that machine TensorRT.",
    },
    "build": {
        "build --variant cpu --prebuilt --python 3.12": "Repackage Microsoft's CPU wheel.",
        "build --variant cuda130_tensorrt --prebuilt --with-deps --dry-run": (
            "List the jobs, their downloads and their licenses, and build nothing."
        ),
        "build --for here --with-deps --accept-license --install env": (
            "Build what suits this machine, with TensorRT, and install it into env/."
        ),
        "build --for fleet --with-deps --accept-license": (
            "Build the fewest packages that serve the fleet, and the metapackage that routes."
        ),
        "build --variant cuda129_tensorrt --arch 90": "Compile for one GPU architecture.",
    },
    "verify": {
        "verify output": "Check every package that you have built.",
        "verify /srv/channel --for fleet": "Ask what each machine gets, and whether it runs there.",
        "verify --model model.onnx": "Ask whether TensorRT runs a model whole.",
        "verify --model model.onnx --for t4 --save-options providers.json": (
            "Write the settings with which a program runs it on that machine."
        ),
        "verify --prefix env --gpu": "Prove that an environment runs on this machine's GPU.",
    },
    "bump": {"bump onnxruntime-prebuilt 1.32.1": "Add a version, with its wheels' hashes."},
    "export": {"export container --help": "Show the options and examples of one export."},
    "export feedstock": {
        "export feedstock example --to ../example-feedstock": "Export the recipe `example`.",
    },
    "export workflow": {
        "export workflow --shards 8": "In a feedstock: compile each job on eight runners.",
    },
    "export environment": {
        "export environment --for fleet --with fastapi --channel /srv/channel --to app": (
            "Write app/pixi.toml and its lock, with an environment for each machine."
        ),
    },
    "export requirements": {
        "export requirements --for h100,driver=580 >requirements.txt": "Pin the wheels for pip.",
    },
    "export container": {
        "export container --variant cuda130 --prebuilt --to image": (
            "Write image/Dockerfile, with the packages that it installs."
        ),
    },
    "publish": {
        "publish --to /srv/channel": "Add the packages of output/ to a folder.",
        "publish --to s3://bucket/channel --skip-existing": "Add the new ones to a bucket.",
    },
    "withdraw": {
        "withdraw onnxruntime=1.26.0 --from /srv/channel": "Take the fleet back a release.",
        "withdraw onnxruntime=1.26.0 --from /srv/channel --undo": "List that release again.",
    },
    "ci": {"ci summary --help": "Show the arguments of one step."},
    "ci summary": {"ci summary reports": "Print a run's summary from its report-* artifacts."},
    "ci gather": {"ci gather reports packages --to proved": "Keep the packages that passed."},
    "clean": {
        "clean --dry-run": "Show the caches' sizes, and delete nothing.",
        "clean --all": "Free the downloads and the compiler cache too.",
    },
    "init": {
        "init my-packages --recipe example": "Start a project for a package of your own.",
        "init my-packages": "Start one with every bundled recipe.",
    },
    "upgrade": {
        "upgrade --check": "Report what would change.",
        "upgrade": "Bring the project up to this version of the tool.",
        "upgrade --recipe tensorrt": "Also add the bundled recipe of TensorRT.",
    },
    "add-axis": {
        "add-axis tensorrt": "Add a TensorRT variant to the feedstock in this folder.",
        "add-axis dss --host libcudss-dev --cmake-arg -DUSE_CUDSS=ON": "Add one of your own.",
    },
}
