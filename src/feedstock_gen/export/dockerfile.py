"""The Dockerfile of one variant: a stage that installs, and one that holds only the result."""

import shlex
from dataclasses import dataclass

from feedstock_gen.feedstock.job import BUILD_ONLY_PACKAGES, Job
from feedstock_gen.generate.write.generated import MARK
from feedstock_gen.model.platforms import FACTS
from feedstock_gen.model.versions import major, spec_name

PREFIX = "/opt/env"
_USER_ID = 10001
LOCK_FILE = "conda.lock"
LOCAL_CHANNEL = "file:///context/channel"

# ONNX Runtime opens libcudnn.so by that name, and such links belong to the -dev packages.
_STRIP = f"""\
# Some packages bring development files along. Those go, but for the links without a version,
# by which programs open libraries.
RUN cd {PREFIX} \\
 && unwanted="$(ls conda-meta | sed -E 's/-[^-]+-[^-]+[.]json$//' \\
      | grep -Ex '{BUILD_ONLY_PACKAGES}' || true)" \\
 && if [ -n "$unwanted" ]; then \\
      find . -type l -name '*.so' | tar -cf /tmp/links.tar -T - \\
      && /context/installer/micromamba remove --yes --force --prefix {PREFIX} $unwanted \\
      && tar -xf /tmp/links.tar \\
      && find . -xtype l -delete; \\
    fi \\
 && rm -rf include share/doc share/info share/man \\
 && find . -name '*.a' -delete
"""


@dataclass(frozen=True)
class Image:
    job: Job
    base: str
    specs: tuple[str, ...]
    channels: tuple[str, ...]
    """Remote ones, without their credentials."""
    is_locked: bool
    """Where the specs could not be solved beforehand, the image's build solves them."""
    has_local_channel: bool
    needs_credentials: bool
    devel: bool
    command: str


def _install_stage(image: Image) -> str:
    variant = image.job.variant
    channels = [LOCAL_CHANNEL] * image.has_local_channel + list(image.channels)
    settings = [
        "MAMBA_ROOT_PREFIX=/context/cache",
        "MAMBA_SSL_VERIFY=/context/installer/cacert.pem",
    ]
    settings += [f"CONDA_OVERRIDE_CUDA={variant.cuda}"] * (variant.has_cuda and not image.is_locked)
    secret = "--mount=type=secret,id=auth,target=/root/.mamba/auth/authentication.json \\\n    "
    arguments = [
        "--override-channels --channel-priority flexible",
        *(f"--channel {shlex.quote(channel)}" for channel in channels),
        *map(shlex.quote, image.specs),
    ]
    notes = [
        "# An image is built without a driver, so the solver is told of one."
    ] * variant.has_cuda
    if image.is_locked:
        arguments = [f"--file /context/{LOCK_FILE}"]
        notes = [f"# The lock has what was solved for {shlex.join(image.specs)}"]
        notes.append(f"COPY {LOCK_FILE} /context/{LOCK_FILE}")
    lines = [
        "FROM ${BASE_IMAGE} AS install",
        "USER 0",
        "COPY installer /context/installer",
        *["COPY channel /context/channel"] * image.has_local_channel,
        *notes,
        "ENV " + " \\\n    ".join(settings),
        f"RUN {secret * image.needs_credentials}"
        f"/context/installer/micromamba create --yes --prefix {PREFIX} \\",
        "      " + " \\\n      ".join(arguments),
    ]
    return "\n".join(lines) + "\n" + ("" if image.devel else _STRIP)


def _final_stage(image: Image) -> str:
    variant = image.job.variant
    settings = [f"PATH={PREFIX}/bin:${{PATH}}", f"CONDA_PREFIX={PREFIX}", "HOME=/home/app"]
    settings += [f"CMAKE_PREFIX_PATH={PREFIX}"] * image.devel
    if any(spec_name(spec).startswith("onnxruntime") for spec in image.specs):
        settings.append("ORT_DISABLE_TELEMETRY=1")  # an image's environment is never activated
    if variant.has_cuda:
        settings += [
            "NVIDIA_VISIBLE_DEVICES=all",
            "NVIDIA_DRIVER_CAPABILITIES=compute,utility",
            # A driver serves every later CUDA of its major version.
            f'NVIDIA_REQUIRE_CUDA="cuda>={major(variant.cuda)}.0"',
        ]
    lines = [
        f"FROM ${{BASE_IMAGE}} AS {'devel' if image.devel else 'runtime'}",
        "USER 0",
        f"RUN echo 'app:x:{_USER_ID}:{_USER_ID}::/home/app:/bin/sh' >>/etc/passwd \\",
        f" && echo 'app:x:{_USER_ID}:' >>/etc/group \\",
        f" && install -d -o {_USER_ID} -g {_USER_ID} /home/app",
        f"COPY --from=install {PREFIX} {PREFIX}",
        "ENV " + " \\\n    ".join(settings),
        f"USER {_USER_ID}:{_USER_ID}",
        "WORKDIR /home/app",
        f'CMD ["{image.command}"]',
    ]
    return "\n".join(lines) + "\n"


def dockerfile_text(image: Image) -> str:
    job = image.job
    head = (
        f"{MARK} (`export container`): {job.recipe} {job.release}, {job.variant.name}.\n"
        f"# Build it for {FACTS[job.platform].docker}, "
        f"on a base with glibc {job.glibc} or later.\n"
        f"ARG BASE_IMAGE={image.base}\n"
    )
    return "\n".join([head, _install_stage(image), _final_stage(image)])
