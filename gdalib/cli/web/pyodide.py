"""Pyodide, which is Python built for browsers. Every file of it is checked by its hash."""

import hashlib
from pathlib import Path

import pooch

from gdalib.cli.errors import CommandError
from gdalib.datasets.messages import offline

VERSION = "314.0.3"
PYTHON = f"{VERSION[0]}.{VERSION[1:3]}"  # Pyodide's version starts with that of its Python.
URL = f"https://cdn.jsdelivr.net/pyodide/v{VERSION}/full/"  # Where Pyodide's makers publish it.
LOCK = "pyodide-lock.json"  # It gives the hashes of the packages.
RUNTIME = {
    LOCK: "c963d22858f6bcb8f41586a2142f03905ab370c88ea22a86a2736e95fac2a8f3",
    "pyodide.mjs": "5cfc46f5dcbaf2a16f26e2363f441873eb424762609cc03db00d6a2ace4d00e5",
    "pyodide.asm.mjs": "1a9775427ef6e8abaa7db88ece0515422d1886915ae5c9093776410c865dfd8d",
    "pyodide.asm.wasm": "e7f8fac36f8bf11085309cbc5c829b3ec3057c18bf1d73b05a6741612d63cdbf",
    "python_stdlib.zip": "444c770dfd75a32097fc0a7d5c1413fd3140601f49c3a1f2e9af0376fcd124b4",
}


def read(name: str, sha256: str, folder: Path | None) -> bytes:
    """Return one of Pyodide's files from the folder. With no folder, download it once and cache it."""
    if folder is None:
        return _download(name, sha256).read_bytes()
    try:
        content = (folder / name).read_bytes()
    except OSError as error:
        raise CommandError(
            f"Cannot read {folder / name}: {error.strerror}. --pyodide needs a folder with Pyodide {VERSION}."
        ) from None
    if hashlib.sha256(content).hexdigest() != sha256:
        raise CommandError(f"{folder / name} has the wrong hash. It is damaged, or not of Pyodide {VERSION}.")
    return content


def _download(name: str, sha256: str) -> Path:
    def fetch(url: str, output: str, _: object) -> None:
        if offline():
            raise OSError("GDALIB_OFFLINE forbids downloads")
        print(f"Fetching {name}", flush=True)
        pooch.HTTPDownloader(progressbar=True, timeout=30)(url, output, None)

    cache = Path(pooch.os_cache("gdalib")) / f"pyodide-{VERSION}"
    pooch.get_logger().setLevel("WARNING")
    try:
        return Path(pooch.retrieve(URL + name, f"sha256:{sha256}", name, cache, downloader=fetch))
    except ValueError:
        reason = "what arrived has the wrong hash"
    except OSError as error:
        reason = str(error)
    raise CommandError(
        f"Could not get {URL}{name}: {reason}. Run this again to continue, "
        f"or name a folder that holds Pyodide {VERSION} with --pyodide."
    )
