"""Drive a real Jupyter server from a real browser. The browser tests and the benchmark share this."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat

COMMANDS = {"gdalib": ["gdalib", "lab"], "lab": ["jupyterlab"], "notebook": ["notebook"]}
QUIET = ["--LabApp.news_url=None", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]


def chromium():
    return next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)


@dataclass
class Server:
    kind: str
    folder: Path
    address: str
    token: str

    def write(self, *sources):
        """Save a new notebook with these code cells, and return its name."""
        name = f"scratch_{secrets.token_hex(3)}.ipynb"
        kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
        cells = [nbformat.v4.new_code_cell(source) for source in sources]
        nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), self.folder / name)
        return name

    def open(self, page, name):
        route = "notebooks" if self.kind == "notebook" else f"lab/workspaces/{secrets.token_hex(3)}/tree"
        page.goto(f"{self.address}/{route}/{name}?token={self.token}")
        wait_for_kernel(page)

    def run(self, page, name):
        self.open(page, name)
        command(page, "notebook:run-all-cells")

    def stop_kernels(self, page):
        headers = {"Authorization": f"token {self.token}"}
        for session in page.request.get(f"{self.address}/api/sessions", headers=headers).json():
            page.request.delete(f"{self.address}/api/sessions/{session['id']}", headers=headers)


@contextmanager
def server(folder, kind="gdalib"):
    """Serve a folder on loopback with `gdalib lab`, or with stock JupyterLab or Notebook."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    token, home = secrets.token_hex(16), folder / ".jupyter"
    options = [f"--port={port}", f"--IdentityProvider.token={token}", "--no-browser", "--allow-root", *QUIET]
    options += ["--LabApp.expose_app_in_browser=True", "--JupyterNotebookApp.expose_app_in_browser=True"]
    private = {f"JUPYTER_{name}_DIR": str(home / name) for name in ("CONFIG", "DATA", "RUNTIME")}
    with open(folder / ".log", "w") as log:
        arguments = [sys.executable, "-m", *COMMANDS[kind], str(folder), *options]
        process = subprocess.Popen(arguments, env=os.environ | private, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 120
        while not _listening(port):
            assert process.poll() is None and time.monotonic() < deadline, (folder / ".log").read_text()
            time.sleep(0.1)
        yield Server(kind, folder, f"http://127.0.0.1:{port}", token)
    finally:
        process.terminate()
        process.wait(60)


def _listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def wait_for_kernel(page):
    kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
    page.wait_for_function(f"{kernel}?.status === 'idle' && {kernel}.connectionStatus === 'connected'")


def command(page, name, arguments=None):
    """Run one of JupyterLab's menu commands, and wait for it to finish."""
    page.evaluate("async ([n, a]) => { await jupyterapp.commands.execute(n, a) }", [name, arguments or {}])


def reveal(page, source):
    """Scroll to the first code cell that holds this text, and return that cell's explorer."""
    page.evaluate(
        """async (source) => {
            const notebook = jupyterapp.shell.currentWidget.content;
            const holds = ({ model }) => model.type === "code" && model.sharedModel.source.includes(source);
            await notebook.scrollToItem((notebook.activeCellIndex = notebook.widgets.findIndex(holds)));
        }""",
        source,
    )
    explorer = page.locator(".jp-Cell.jp-mod-active .gdalib-explorer").first
    explorer.locator("canvas[data-frames]").wait_for()
    explorer.evaluate("(node) => node.scrollIntoView({ block: 'center' })")
    settle(explorer)
    return explorer


def settle(explorer):
    """Wait until Python has answered all input, and the answer is painted."""
    explorer.evaluate("() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))")
    explorer.locator("canvas[aria-busy=false]").wait_for()


def picture(explorer):
    settle(explorer)
    return explorer.locator("canvas").evaluate("(canvas) => canvas.toDataURL()")


def drag(page, target, dx, dy=0):
    box = target.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x + dx, y + dy, steps=8)
    page.mouse.up()
