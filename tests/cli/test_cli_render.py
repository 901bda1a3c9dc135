"""Cells become the HTML that a reader of the notebook would expect."""

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_output

from gdalib.cli.render import markdown, output_html


def parse(html):
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize(
    ("text", "formulas"),
    [
        ("$a_1$ and $b_2 * c * d$", ["a_1", "b_2 * c * d"]),
        ("$$\na\n- b\n$$", ["a\n- b"]),
        ("> $$a\n> + b$$", ["a\n+ b"]),
        ("$$a\n> b$$", ["a\n> b"]),
        ("<details><summary>Why $x$?</summary>\n\n$y$\n\n</details>", ["x", "y"]),
        (r"$$x \tag{3}$$", [r"\begin{equation*}x \tag{3}\end{equation*}"]),
        (r"\begin{align}a &= b\end{align}", [r"\begin{align}a &= b\end{align}"]),
        (r"From \$5 to \$6", []),
        ("`$a$` and\n```python\nprint('$b$')\n```\n$c$", ["c"]),
        ("Just $5.\n\nOr $6.", []),
    ],
)
def test_formulas_are_found_and_nothing_else_is(text, formulas):
    assert [tag.text.strip() for tag in parse(markdown(text)).select("math annotation")] == formulas


def test_a_bar_in_a_formula_does_not_cut_a_table():
    assert len(parse(markdown("| a | b |\n|---|---|\n| $p(y|x)$ | 2 |")).select("td")) == 2


def test_a_formula_that_cannot_be_typeset_is_shown_as_written():
    assert parse(markdown(r"$\nonsense <b>$")).select_one(".untypeset").text == r"$\nonsense <b>$"


def test_a_heading_keeps_its_formula_and_its_anchor():
    assert parse(markdown("## The prior $p$")).select_one("h2#The-prior- > math")


def test_printed_text_and_descriptions_stay_text():
    text = '<b>"win"</b> $5 & $6'
    assert parse(output_html(new_output("stream", text=text))).pre.text == text
    still = new_output("display_data", {"image/png": "AAAA"}, metadata={"image/png": {"alt": text}})
    assert parse(output_html(still)).img["alt"] == text
