"""JupyterLite, built for the site's `run` folder."""

import json
import subprocess
import sys
import tempfile
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from jupyter_core.paths import jupyter_path

from gdalib.cli.errors import CommandError
from gdalib.cli.render import TEMPLATES
from gdalib.cli.web import packages
from gdalib.cli.web.packages import Files
from gdalib.cli.web.pyodide import LOCK, PYTHON

KERNEL = "@jupyterlite/pyodide-kernel-extension"
EXTENSIONS = [KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget"]
KERNEL_WHEELS = ("ipykernel", "piplite", "pyodide_kernel")


def extension(name: str) -> Path:
    for folder in [
        Path(sys.prefix, "share/jupyter/labextensions"),
        *map(Path, jupyter_path("labextensions")),
    ]:
        if (folder / name).is_dir() and find_spec("jupyterlite_core") and find_spec("tqdm"):
            return folder / name
    raise CommandError(
        "--live needs gdalib's `web` extra. Use `python3 run.py export DIR --live`, which installs it, "
        "or `pip install jupyterlite-core jupyterlite-pyodide-kernel tqdm`."
    )


def settings(lock: bytes) -> dict[str, Any]:
    startup = f"/lib/python{PYTHON}/site-packages/startup.py"
    kernel = {
        "pyodideUrl": "./pyodide/pyodide.mjs",
        "disablePyPIFallback": True,
        "loadPyodideOptions": {
            "lockFileURL": f"./pyodide/{LOCK}?{zlib.crc32(lock):x}",
            "packages": list(json.loads(lock)["packages"]),
            "env": {"PYTHONSTARTUP": startup},
        },
    }
    return {"exposeAppInBrowser": True, "litePluginSettings": {f"{KERNEL}:kernel": kernel}}


def build(contents: Files) -> Files:
    """Return the files that `jupyter lite build` makes for these notebooks."""
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        for path, content in contents.items():
            (work / "files" / path).parent.mkdir(parents=True, exist_ok=True)
            (work / "files" / path).write_bytes(content)
        options = {
            "contents": ["files"],
            "federated_extensions": [str(extension(name)) for name in EXTENSIONS],
            "ignore_sys_prefix": True,
            "no_sourcemaps": True,
            "disable_addons": [f"jupyterlite-pyodide-kernel-{addon}" for addon in ("pyodide", "lock")],
        }
        (work / "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": options}))
        command = [sys.executable, "-m", "jupyterlite_core", "build", "--output-dir=site", "--lite-dir=."]
        result = subprocess.run(command, cwd=work, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise CommandError(f"JupyterLite's build failed:\n{(result.stdout + result.stderr)[-2000:]}")
        paths = filter(Path.is_file, (work / "site").rglob("*"))
        return {path.relative_to(work / "site").as_posix(): path.read_bytes() for path in paths}


def run_folder(contents: Files, pyodide: Path | None) -> Files:
    """Return every file of the `run` folder, which holds these notebooks."""
    wheels = [path for name in KERNEL_WHEELS for path in extension(KERNEL).glob(f"static/pypi/{name}-*.whl")]
    python = packages.python(pyodide, wheels)
    print("Building JupyterLite.", flush=True)
    files = build(contents) | {f"pyodide/{name}": content for name, content in python.items()}
    config = json.loads(files["jupyter-lite.json"])
    config["jupyter-config-data"] |= settings(python[LOCK])
    files["jupyter-lite.json"] = json.dumps(config, indent=1).encode()
    del files["repl/index.html"]  # It runs any code in its address, within reach of a student's stored work.
    notice = TEMPLATES.get_template("notice.html").render().encode()
    for app in ("lab", "notebooks", "tree"):
        files[f"{app}/index.html"] = files[f"{app}/index.html"].replace(b"</body>", notice + b"</body>")
    return files
