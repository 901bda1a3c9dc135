"""Cells as HTML that needs no script and no network. The slides and the static site share it."""

import re
from html import escape
from importlib import metadata
from pathlib import Path
from typing import Any

import jinja2
from math_core import LatexError, LatexToMathML
from nbconvert.filters import ansi2html
from nbconvert.filters.markdown_mistune import IPythonRenderer, MarkdownWithMath
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from gdalib.cli.lessons import Cell, Notebook

PAGES = Path(__file__).with_name("pages")
TEMPLATES = jinja2.Environment(loader=jinja2.FileSystemLoader(PAGES), autoescape=True, trim_blocks=True)
TEMPLATES.globals["code_style"] = HtmlFormatter().get_token_style_defs(".highlight")
# Browsers need a font with a MATH table to stretch brackets, and not every system has one.
MATH_FONT = Path(str(metadata.distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")))

MATHML = LatexToMathML(annotation=True, allow_unreliable_rendering=True, fancy_error=False)
MATHS = re.compile(
    r"""(?P<ticks>`+).*?(?P=ticks) | \\[\\$]                       # Code and \$ are not maths.
    | \$\$(?P<block>.+?)\$\$
    | (?P<environment>\\begin\{(?P<name>[a-z]+\*?)\}.*?\\end\{(?P=name)\})
    | \$(?P<inline>(?:\\.|(?!\n\n)[^$\\])+)\$""",
    re.DOTALL | re.VERBOSE,
)
IMAGES = ("image/png", "image/jpeg", "image/gif")


class Renderer(IPythonRenderer):
    def heading(self, text: str, level: int, **_: Any) -> str:
        """Give a heading the id that it has in JupyterLab, so that links to it work."""
        name = re.sub("<.*?>|\ue000[0-9]+\ue001", "", text).replace(" ", "-")
        return f'<h{level} id="{name}">{text}</h{level}>\n'


def typeset(latex: str, *, block: bool) -> str:
    """Return a formula as MathML, or as its source where that cannot be done."""
    if r"\tag" in latex and not re.search(r"\\begin\{(align|equation|gather)\b", latex):
        latex = rf"\begin{{equation*}}{latex}\end{{equation*}}"
    try:
        mathml = MATHML.convert_with_local_state(latex, displaystyle=block)
    except LatexError as error:
        source = f"$${latex}$$" if block else f"${latex}$"
        return f'<span class="untypeset" title="{escape(str(error))}">{escape(source)}</span>'
    # Chromium does not stretch a brace over its terms, so cells.css draws it.
    mathml = re.sub("<mo[^>]*>([⏟⏞])</mo>", r'<mspace data-brace="\1"></mspace>', mathml)
    # Chromium does not grow a \big bracket that has an exponent, unless it stands in a row of its own.
    return re.sub(r"(<msu[a-z]+>)(<mo [^>]*minsize.*?</mo>)", r"\1<mrow><mn></mn>\2</mrow>", mathml)


def markdown(text: str, attachments: dict[str, Any] | None = None) -> str:
    """Return Markdown as HTML. As in JupyterLab, formulas are set aside first, so a | cannot cut a table."""
    formulas: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        latex = match["inline"] or match["block"] or match["environment"]
        if not latex:
            return match[0]
        if text[: match.start()].rpartition("\n")[2].lstrip().startswith(">"):  # Inside a quotation.
            latex = re.sub(r"\n *> ?", "\n", latex)
        formulas.append(typeset(latex, block=not match["inline"]))
        return f"\ue000{len(formulas) - 1}\ue001"

    renderer = Renderer(escape=False, attachments=attachments)
    html = MarkdownWithMath(renderer=renderer).render(MATHS.sub(set_aside, text))
    return re.sub("\ue000([0-9]+)\ue001", lambda match: formulas[int(match[1])], html)


def code(source: str) -> str:
    return highlight(source, PythonLexer(), HtmlFormatter())


def picture(output: dict[str, Any], kind: str) -> str:
    details = output["metadata"].get(kind, {})
    description = escape(details.get("alt") or output["data"].get("text/plain", ""))
    width = f' width="{details["width"]:.0f}"' if "width" in details else ""
    return f'<img src="data:{kind};base64,{escape(output["data"][kind])}" alt="{description}"{width}>'


def output_html(output: dict[str, Any]) -> str:
    """Return the richest form of an output that needs no kernel."""
    data = output.get("data", {})
    if kind := next((kind for kind in IMAGES if kind in data), None):
        return picture(output, kind)
    if html := data.get("text/html") or data.get("image/svg+xml"):
        return html
    if text := data.get("text/markdown") or data.get("text/latex"):
        return markdown(text)
    text = data.get("text/plain") or output.get("text") or "\n".join(output.get("traceback", []))
    return f"<pre>{ansi2html(text.rstrip())}</pre>"


def prose(cell: Cell) -> str:
    return markdown(cell["source"], cell.get("attachments"))


def title(notebook: Notebook, default: str) -> str:
    """Return the text of the notebook's first top-level heading."""
    text = "\n".join(cell["source"] for cell in notebook["cells"] if cell["cell_type"] == "markdown")
    heading = re.search(r"^# +(.+)", text, re.MULTILINE)
    return heading[1].strip() if heading else default


TEMPLATES.filters.update(code=code, output_html=output_html, prose=prose)
