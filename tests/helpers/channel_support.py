"""Small packages made without a build, and a loopback server whose answers a test writes."""

import hashlib
import io
import json
import tarfile
import threading
import zipfile
from contextlib import contextmanager
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import zstandard

from feedstock_gen.channels.destinations import destination
from feedstock_gen.model.reporter import Reporter
from feedstock_gen.publish.publishing import PublishOptions, publish_packages, read_packages
from feedstock_gen.tools.cache import Cache


def _tar(files, mode=0o644):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as tar:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode = len(content), mode
            tar.addfile(member, io.BytesIO(content))
    return zstandard.compress(buffer.getvalue())


def make_package(channel, name, *, content=b"text", info=None, mode=0o644, **index):
    """Writes a sound package with one file into `channel`. `info` adds JSON files to info/."""
    defaults = {"version": "1.0", "build": "0", "build_number": 0, "subdir": "linux-64"}
    index = {"name": name, "depends": [], "timestamp": 1_700_000_000_000} | defaults | index
    listed = {
        "_path": f"share/{name}",
        "path_type": "hardlink",
        "sha256": hashlib.sha256(content).hexdigest(),
        "size_in_bytes": len(content),
    }
    paths = {"paths": [listed], "paths_version": 1}
    metadata = {"index.json": index, "paths.json": paths, "about.json": {}} | (info or {})
    texts = {f"info/{file}": json.dumps(value).encode() for file, value in metadata.items()}
    stem = f"{name}-{index['version']}-{index['build']}"
    path = channel / index["subdir"] / f"{stem}.conda"
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for member, data in {
            "metadata.json": '{"conda_pkg_format_version": 2}',
            f"pkg-{stem}.tar.zst": _tar({listed["_path"]: content}, mode),
            f"info-{stem}.tar.zst": _tar(texts),
        }.items():
            # A ZipInfo has a fixed date, so the same arguments give the same bytes.
            archive.writestr(zipfile.ZipInfo(member), data)
    return path


def publish(project, output, to, trusted=False, **options):
    """Publishes in this process, and gives each result by its package's name and build string."""
    target = destination(str(to), Cache.at(), Reporter(), trusted=trusted)
    packages = read_packages(output)
    report = publish_packages(project, packages, target, Reporter(), PublishOptions(**options))
    return {f"{p.name} {p.build}": result for p, result in report.results.items()}


def hotfix(index, patched, withdrawn):
    """Does to a parsed repodata.json what a channel's owner does."""
    index["packages.conda"][patched] |= {"depends": ["numpy <2"], "reviewed_by": "owner"}
    del index["packages.conda"][withdrawn]
    index["removed"] = [withdrawn]
    index["info"]["contact"] = "owner"
    return index


@dataclass(frozen=True)
class Received:
    method: str
    path: str
    headers: Message
    body: bytes


@contextmanager
def serving(answer, tls=None):
    """Yields a server on loopback, with `host` and `received`.

    `answer(request)` gives a status, and optionally a body and headers.
    """

    class Handler(BaseHTTPRequestHandler):
        def body(self):
            if self.headers["Transfer-Encoding"] != "chunked":
                return self.rfile.read(int(self.headers["Content-Length"] or 0))
            content = b""
            while size := int(self.rfile.readline(), 16):
                content += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
            return content

        def reply(self, status, body=b"", headers=None):
            self.send_response(status)
            for name, value in ({"Content-Length": len(body)} | (headers or {})).items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(body)

        def do_GET(self):
            request = Received(self.command, self.path, self.headers, self.body())
            server.received.append(request)
            self.reply(*answer(request))

        do_HEAD = do_PUT = do_POST = do_PATCH = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.host, server.received = f"127.0.0.1:{server.server_port}", []
        server.handle_error = lambda *_: None  # clients hang up on answers that they do not need
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
