"""What the tests of CI, exports and publishing share."""

import json
import os
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from obstore.store import S3Store

from feedstock_gen.channels.programs import environment_with
from feedstock_gen.tools.cache import Cache

WORKFLOW = ".github/workflows/packages.yml"
HOSTILE = ["$(id)", "`id`", "${{ secrets.X }}", 'a"b', "a'b", "a\nb"]

USER_RECIPE = """\
package:
  name: user
  version: ${{ version }}
build:
  script:
    - mkdir -p "$PREFIX/share"
    - example-saxpy cpu >"$PREFIX/share/user.txt"
requirements:
  host:
    - example-cpp
tests:
  - script: test -s "$PREFIX/share/user.txt"
about:
  license: MIT
"""


def add_user_recipe(sandbox, feedstock=""):
    """A recipe that builds against `example`."""
    sandbox.write("recipes/user/recipe.in.yaml", USER_RECIPE)
    sandbox.write("recipes/user/feedstock.yaml", f'releases: {{"1.0": {{}}}}\n{feedstock}')


def set_matrix(sandbox, **values):
    lines = (sandbox.root / "variants/matrix.yaml").read_text().splitlines()
    lines = [line for line in lines if line.partition(":")[0] not in values]
    lines += [f"{key}: {json.dumps(value)}" for key, value in values.items()]
    sandbox.write("variants/matrix.yaml", "\n".join(lines) + "\n")


def set_ci(sandbox, **values):
    sandbox.write("variants/ci.yaml", json.dumps({"ci": values}))


def commit_all(folder):
    """Commits the folder, in a new repository if it has none, and gives the commit."""

    def git(*words):
        command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid", *words]
        return subprocess.run(
            command, cwd=folder, check=True, capture_output=True, text=True
        ).stdout

    git("init", "--quiet")
    git("add", "--all")
    git("commit", "--quiet", "--no-gpg-sign", "--allow-empty", "--message", "State")
    return git("rev-parse", "HEAD").strip()


def copy_packages(job, output):
    """Puts a job's packages into another output folder, and gives their new paths."""
    copies = []
    for file in (Path(package["file"]) for package in job["packages"]):
        (output / file.parent.name).mkdir(parents=True, exist_ok=True)
        copies.append(Path(shutil.copy(file, output / file.parent.name)))
    return sorted(copies)


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.socket()) for _ in range(count)]
        for each in sockets:
            each.bind(("127.0.0.1", 0))
        return [each.getsockname()[1] for each in sockets]


@dataclass(frozen=True)
class S3Server:
    endpoint: str
    bucket = "packages"
    key_id = "test-key-id"
    secret = "test-secret-key"

    @property
    def env(self):
        return {
            "S3_ENDPOINT_URL": self.endpoint,
            "S3_REGION": "us-east-1",
            "S3_ACCESS_KEY_ID": self.key_id,
            "S3_SECRET_ACCESS_KEY": self.secret,
            "AWS_EC2_METADATA_DISABLED": "true",
        }

    @property
    def store(self):
        return S3Store(
            self.bucket,
            endpoint=self.endpoint,
            region="us-east-1",
            access_key_id=self.key_id,
            secret_access_key=self.secret,
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )


@contextmanager
def running_s3(folder):
    """SeaweedFS on loopback, with one bucket that anyone may read."""
    weed = environment_with(["seaweedfs"], Cache.at()) / "bin" / "weed"
    names = [
        f"{part}.port{x}" for part in ("master", "volume", "filer", "s3") for x in ("", ".grpc")
    ]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    server = S3Server(f"http://127.0.0.1:{ports['s3.port']}")
    keys = [{"accessKey": server.key_id, "secretKey": server.secret}]
    identities = [
        {"name": "publisher", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]},
        {"name": "anonymous", "actions": ["Read"]},
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    command = [weed, "server", "-s3", "-s3.config=s3.json", "-dir=.", "-master.telemetry=false"]
    command += [
        "-ip=127.0.0.1",
        "-ip.bind=127.0.0.1",
        "-s3.ip.bind=127.0.0.1",
        "-s3.port.iceberg=0",
    ]
    command += ["-master.volumeSizeLimitMB=64", "-volume.max=32", "-master.peers=none"]
    command += [f"-{name}={port}" for name, port in ports.items()]
    env = {"PATH": os.defpath, "HOME": str(folder), "AWS_EC2_METADATA_DISABLED": "true"}
    log = folder / "weed.log"
    with (
        log.open("w") as out,
        subprocess.Popen(command, cwd=folder, env=env, stdout=out, stderr=out) as process,
    ):
        try:
            for _ in range(600):
                assert process.poll() is None, log.read_text()
                try:
                    # An administrator's first object makes the bucket.
                    server.store.put("ready", b"ready")
                    break
                except Exception:
                    time.sleep(0.3)
            else:
                raise AssertionError(log.read_text())
            yield server
        finally:
            process.kill()
