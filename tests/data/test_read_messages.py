"""read_messages gives every message whole and as typed, or names what is wrong."""

import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gdalib.datasets import ReadWarning, read_messages

pytestmark = pytest.mark.filterwarnings("ignore::gdalib.datasets.ReadWarning")

TEXTS = [
    "See you at the café, ok?",
    "WIN £500; call now",
    'she said "hi"',
    "NA",
    "Dear Jo,\n\nThanks, Al",
    "",
]
LABELS = ["ham", "spam", "ham", "ham", "spam", "ham"]
TABLE = pd.DataFrame({"label": LABELS, "text": TEXTS})
CLEAN = TABLE.to_csv(index=False, lineterminator="\n")


def read(content, **options):
    return read_messages(io.BytesIO(content.encode() if isinstance(content, str) else content), **options)


def workbook():
    content = io.BytesIO()
    TABLE.to_excel(content, index=False)
    return content.getvalue()


SAVED_AS = {
    "clean": CLEAN,
    "no header": TABLE.to_csv(index=False, header=False),
    "text first": TABLE[["text", "label"]].to_csv(index=False),
    "text first, no header": TABLE[["text", "label"]].to_csv(index=False, header=False),
    "tabs": TABLE.to_csv(index=False, sep="\t"),
    "semicolons, all quoted": TABLE.to_csv(index=False, sep=";", quoting=csv.QUOTE_ALL),
    "Windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "UTF-16": CLEAN.encode("utf-16"),
    "title": "My inbox\nSaved on,Monday\n\n" + CLEAN,
    "unknown names": CLEAN.replace("label,text", "Art,Nachricht"),
    "an index and extra columns": TABLE.assign(label_num=[0, 1, 0, 0, 1, 0], message_id=range(6)).to_csv(),
    "empty columns": TABLE.assign(a="", b="").to_csv(index=False, header=["v1", "v2", "", ""]),
    "padded labels": CLEAN.replace("\nham,", "\n ham ,"),
    "repeated header": CLEAN.replace("ham,NA", "label,text\nham,NA"),
    "workbook": workbook(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_every_form_gives_the_same_messages(form):
    assert read(SAVED_AS[form]) == (TEXTS, LABELS)


@pytest.mark.parametrize(
    "texts",
    [
        ['"see you', "win", 'she said "ok', "NA"],
        ['"see you', "win", 'bye"', "null"],
        ['"Hello"', "win", "007", " padded "],
        ["one, two", "a\tb", "1,5", "end,"],
        ["", "text", "x", "y"],
    ],
)
@pytest.mark.parametrize("form", ["{1}\t{0}\n", "{0}\t{1}\n"])
def test_lines_with_tabs_come_through_as_typed(texts, form):
    labels = ["ham", "spam", "ham", "ham"]
    assert read("".join(map(form.format, texts, labels))) == (texts, labels)


@pytest.mark.parametrize(
    ("content", "texts", "labels"),
    [
        ("ham,hi, you, there\nspam,win\nham,ok\n", ["hi, you, there", "win", "ok"], ["ham", "spam", "ham"]),
        ("text,spam\nhi, you,0\nwin now,1\n", ["hi, you", "win now"], ["0", "1"]),
        ("label, text\nham, hi, you\nspam, win\n", ["hi, you", "win"], ["ham", "spam"]),
        ('ham,"see you\nspam,win\nham,5" nail\n', ['"see you', "win", '5" nail'], ["ham", "spam", "ham"]),
        (
            'ham\t"hi, you"\nspam\twin\nham\t"so, ok"\nham\tx\n',
            ["hi, you", "win", "so, ok", "x"],
            ["ham", "spam", "ham", "ham"],
        ),
        ('ham,"Ok\nbye"\nham,Ok\nspam,win\n', ["Ok\nbye", "Ok", "win"], ["ham", "ham", "spam"]),
        ('label, text\nham,"hi, you"\nspam, win\n', ["hi, you", "win"], ["ham", "spam"]),
        ("spam,free sms\nham,hello there\n", ["free sms", "hello there"], ["spam", "ham"]),
        (
            "Email No.,Email Text,Email Type\n1,hi you,Safe\n2,win,Phishing\n",
            ["hi you", "win"],
            ["Safe", "Phishing"],
        ),
        ("1\t" + "long " * 40000 + "\n0\tshort\n", ["long " * 40000, "short"], ["1", "0"]),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_other_shapes(content, texts, labels):
    assert read(content) == (texts, labels)


@pytest.mark.parametrize(
    ("content", "said", "option", "texts"),
    [
        ("ham\thi\nno label\nspam\twin\n", r"line 2.*skip=\[2\]", {"skip": [2]}, ["hi", "win"]),
        ("label,text\nham,hi\n,lost\nspam,win\n", "line 3", {"skip": [3]}, ["hi", "win"]),
        ("ham,hello\nsee you, then\nham,a bit later\n", "line 2", {"skip": [2]}, ["hello", "a bit later"]),
        (
            'ham,"a, b"\nspam,"win\nham,"ok"\n',
            "Line 2 .*quoted=False",
            {"quoted": False},
            ['"a, b"', '"win', '"ok"'],
        ),
        (
            "a,b,c\nhi you,hi all,x\nwin it,win now,y\nso so,so long,x\nno no,no way,y\n",
            "text=",
            {"text": "a", "label": "c"},
            ["hi you", "win it", "so so", "no no"],
        ),
        ("a,b,text\nx,p,hi\ny,q,win\n", "label=", {"label": "b"}, ["hi", "win"]),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_doubt_names_its_place_and_the_option_that_settles_it(content, said, option, texts):
    with pytest.raises(ValueError, match=said):
        read(content)
    assert read(content, **option)[0] == texts


def test_a_guessed_header_and_a_lone_label_are_said():
    with pytest.warns(ReadWarning, match="line 1 as the header"):
        read(SAVED_AS["unknown names"])
    with pytest.warns(ReadWarning, match="Line 21 .*'hma'"):
        read("ham\thi you\nspam\twin now\n" * 10 + "hma\tok then\n")


@pytest.mark.parametrize(
    ("content", "options", "said"),
    [
        ("", {}, "No line"),
        ("just words\n", {}, "No line"),
        ("label,text\n", {}, "no messages"),
        (CLEAN, {"text": "body"}, "'label', 'text'"),
    ],
)
def test_what_holds_no_messages_is_refused(content, options, said):
    with pytest.raises(ValueError, match=said):
        read(content, **options)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.lists(st.text("ab é\"',;\t\n😀", max_size=12), min_size=2, max_size=6),
    st.sampled_from(",;\t"),
    st.booleans(),
)
def test_what_pandas_writes_comes_back(texts, sep, text_first):
    labels = ["ham", "spam", "ham", "spam", "ham", "spam"][: len(texts)]
    table = pd.DataFrame({"label": labels, "text": texts}).iloc[:, :: -1 if text_first else 1]
    assert read(table.to_csv(sep=sep, index=False)) == (texts, labels)


def test_the_sms_collection(shared_file):
    path = shared_file("SMSSpamCollection")
    texts, labels = read_messages(path)
    assert (len(texts), labels.count("spam")) == (5574, 747)
    assert "".join(map("{}\t{}\n".format, labels, texts)) == path.read_text(encoding="utf-8")


def test_the_spilled_messages_of_the_kaggle_copy_are_rejoined(shared_file):
    path = shared_file("spam.csv")
    texts, labels = read_messages(path)
    cells = pd.read_csv(path, encoding="cp1252", keep_default_na=False).to_numpy()
    spilled = [i for i, row in enumerate(cells) if any(row[2:])]
    assert (len(texts), labels.count("spam"), len(spilled)) == (5572, 747, 50)
    assert all(texts[i] == ",".join(cells[i, 1:]).rstrip(",").replace("\r", "\n") for i in spilled)
