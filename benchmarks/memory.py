"""A kernel's memory over 5,000 updates of an explorer, and over 50 reruns of its cell.

python benchmarks/memory.py [explorer]
"""

import sys

import nbformat
from nbclient import NotebookClient

MEGABYTES = "gc.collect()\nprint(round(psutil.Process().memory_info().rss / 1e6))"
UPDATES = """
slider = next(control for control in explorer.controls.values() if hasattr(control, "max"))
for value in np.random.default_rng().uniform(slider.min, slider.max, {}):
    slider.value = value
"""


def main(name="lda_vs_qda"):
    start, cell = "import gc, psutil, numpy as np\nfrom gdalib import explorers", f"explorers.{name}()"
    stages = {
        "500 updates": [start, f"explorer = {cell}", UPDATES.format(500)],
        "5,000 more": [UPDATES.format(5000)],
        "10 runs of the cell": [cell] * 10,
        "50 more": [cell] * 50,
    }
    sources = [source for stage in stages.values() for source in [*stage, MEGABYTES]]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in sources])
    NotebookClient(notebook, timeout=None, store_widget_state=False).execute()
    sizes = (cell.outputs[0].text.strip() for cell in notebook.cells if cell.source == MEGABYTES)
    for stage, size in zip(stages, sizes, strict=True):
        print(f"After {stage}: {size} MB")


if __name__ == "__main__":
    main(*sys.argv[1:2])
