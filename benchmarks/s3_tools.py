"""What `nodes.py` does with its S3 server from inside their network."""

import random
import sys
import time
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def make(port, *buckets):
    """Waits until the server takes files."""
    for bucket in buckets:
        for _ in range(600):
            try:
                _ask(port, "PUT", f"/{bucket}")
                if _ask(port, "PUT", f"/{bucket}/ready", b"yes").status == 200:
                    break
            except OSError:
                pass
            time.sleep(0.2)
        else:
            sys.exit("The S3 server did not start.")


def copy(source, target):
    from ideameter.records.storage import Location

    source, target = Location.of(source), Location.of(target)
    for file in source.files() if source.is_folder() else []:
        (target / file.path.removeprefix(f"{source.path}/")).write_bytes(file.read_bytes())
    if not source.is_folder():
        target.write_bytes(source.read_bytes())


def proxy(port, server_port, share_file):
    """Fails a share of the requests. Half of the failed ones took effect, as when only the answer is lost."""
    draw = random.Random(0)

    class Handler(BaseHTTPRequestHandler):
        protocol_version, disable_nagle_algorithm = "HTTP/1.1", True

        def forward(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            share, chance = float(Path(share_file).read_text() or 0), draw.random()
            status, headers = 503, {}
            content = b"<Error><Code>SlowDown</Code></Error>"
            if share < 1 and chance >= share / 2:
                # The server checks no keys, and would refuse a signature that it cannot check.
                sent = {name: own for name, own in self.headers.items() if name.lower() not in _OWN_HEADERS}
                answer = _ask(server_port, self.command, self.path, body, sent)
                if chance >= share:
                    status, headers, content = answer.status, dict(answer.getheaders()), answer.read()
            self.send_response_only(status)
            headers.pop("Transfer-Encoding", None)
            for name, value in ({"Content-Length": len(content)} | headers).items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(b"" if self.command == "HEAD" else content)

        do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = forward

    ThreadingHTTPServer(("127.0.0.1", int(port)), Handler).serve_forever()


_OWN_HEADERS = ("authorization", "expect")


def _ask(port, method, path, body=b"", headers=None):
    connection = HTTPConnection("127.0.0.1", int(port), timeout=60)
    connection.request(method, path, body, headers or {})
    return connection.getresponse()


if __name__ == "__main__":
    {"make": make, "copy": copy, "proxy": proxy}[sys.argv[1]](*sys.argv[2:])
