"""`gdalib lab`: copy the lessons, then open JupyterLab on the first."""

from pathlib import Path

from jupyterlab.labapp import LabApp
from traitlets.config import Config

from gdalib.cli.copy import copy
from gdalib.cli.lessons import work_folder
from gdalib.cli.server import serve

FIRST = "00_start_here.ipynb"


def lab(folder: Path | None, options: list[str]) -> None:
    folder = folder or work_folder()
    copy(folder, solutions=None)
    config = Config()
    if (folder / FIRST).exists():
        config.LabApp.default_url = f"/lab/tree/{FIRST}"
    # These three would otherwise call other hosts.
    config.LabApp.news_url = None
    config.LabApp.check_for_updates_class = "jupyterlab.NeverCheckForUpdate"
    config.LabApp.extension_manager = "readonly"
    serve(LabApp, folder, config, options)
