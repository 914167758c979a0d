import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

# `analyse` sets this too, but other tests may have started JAX by then.
os.environ["PJRT_NPROC"] = "1"
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def own_kernels(tmp_path_factory):
    """Keeps what the tests compile out of the user's cache."""
    os.environ.setdefault("JAX_COMPILATION_CACHE_DIR", str(tmp_path_factory.mktemp("kernels")))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public data sets that GENESYNERGY_DATA names."""
    folder = os.environ.get("GENESYNERGY_DATA")
    if not folder:
        pytest.skip("GENESYNERGY_DATA is not set")
    return Path(folder).resolve()


@pytest.fixture
def server():
    """A loopback web server. `replies` maps a path to its body, its status, or a list of those to give in turn."""
    site = SimpleNamespace(replies={}, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append(self.path)
            reply = site.replies.get(self.path, site.replies.get(self.path.split("?")[0], 404))
            if isinstance(reply, list):
                reply = reply.pop(0)
            if callable(reply):
                return reply(self)
            status, body = (reply, b"") if isinstance(reply, int) else (200, reply)
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            return self.wfile.write(body)

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        site.url = f"http://127.0.0.1:{httpd.server_port}"
        threading.Thread(target=httpd.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        yield site
        httpd.shutdown()
