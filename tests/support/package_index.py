"""A Python package index on loopback, and wheels to put in it."""

import hashlib
import threading
from base64 import b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from importlib.metadata import distribution
from io import BytesIO
from zipfile import ZipFile

from packaging.utils import canonicalize_name


def zipped(files):
    with ZipFile(buffer := BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def wheel(name, version="1.0", files=None, requires=(), tag="py3-none-any", python=""):
    """A mapping of the wheel's file name to its content. It has a module with its `VERSION`."""
    module = name.replace("-", "_")
    info = f"{module}-{version}.dist-info"
    fields = [f"Name: {name}", f"Version: {version}", *(f"Requires-Dist: {r}" for r in requires)]
    fields += [f"Requires-Python: {python}"] if python else []
    content = (files or {f"{module}.py": f"VERSION = '{version}'\n"}) | {
        f"{info}/METADATA": "\n".join(["Metadata-Version: 2.1", *fields, ""]),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: {tag}\n",
        f"{info}/RECORD": "",
    }
    return {f"{module}-{version}-{tag}.whl": zipped(content)}


def installed_wheel(name):
    """A real package, packed again from the files that this environment has installed."""
    found = distribution(name)
    tag = found.read_text("WHEEL").partition("Tag: ")[2].split()[0]
    own = [each for each in found.files if ".." not in each.parts and each.suffix != ".pyc"]
    content = zipped({str(each): each.read_binary() for each in own})
    return {f"{canonicalize_name(name).replace('-', '_')}-{found.version}-{tag}.whl": content}


def _page(files, project):
    links = [
        f'<a href="/files/{name}#sha256={hashlib.sha256(content).hexdigest()}">{name}</a>'
        for name, content in files.items()
        if canonicalize_name(name.partition("-")[0]) == project
    ]
    return f"<!DOCTYPE html>{''.join(links)}".encode() if links else None


@contextmanager
def package_index(files, login=None, host="127.0.0.1"):
    """Gives the index's URL, and a list of the paths that it is asked for.

    `login` is the `user:password` that it demands.
    """
    asked = []
    wanted = login and f"Basic {b64encode(login.encode()).decode()}"

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            folder, _, name = self.path.strip("/").partition("/")
            body = files.get(name) if folder == "files" else _page(files, name)
            is_allowed = not wanted or self.headers.get("Authorization") == wanted
            self.send_response(401 if not is_allowed else 404 if body is None else 200)
            self.send_header(
                "Content-Type", "application/octet-stream" if folder == "files" else "text/html"
            )
            self.end_headers()
            self.wfile.write(body if is_allowed and body else b"")

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer((host, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://{host}:{server.server_port}/simple", asked
        finally:
            server.shutdown()
