import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers.get("Range")))
        if self.path not in server.files:
            self.send_error(404)
            return
        body = server.files[self.path]
        start = int((self.headers.get("Range") or "bytes=0-")[6:].partition("-")[0])
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", str(len(body) - start))
        self.send_header("Content-Type", "text/html" if self.path.endswith("/") else "text/plain")
        self.end_headers()
        self.wfile.write(body[start : start + (server.cut_after or len(body))])
        if server.hang:
            server.released.wait(120)


@pytest.fixture
def server():
    """A file server on loopback. `cut_after` breaks each reply; with `hang` it stalls there."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.requests = {}, []
        server.cut_after, server.hang, server.released = None, False, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.released.set()
        server.shutdown()


@pytest.fixture
def own_cache(tmp_path):
    """A cache that has only the programs, which are slow to install."""
    from feedstock_gen.tools.cache import Cache

    folder = tmp_path / "cache"
    folder.mkdir()
    Cache.at().programs.mkdir(parents=True, exist_ok=True)
    (folder / "programs").symlink_to(Cache.at().programs)
    return folder
