import ast
import random
import subprocess
import sys
from xml.sax.saxutils import escape, quoteattr

import pytest

import gnsim
from gnsim import DataError
from gnsim.formats import SUFFIXES, convert, read

LISP = """; a note (
(defun big "" () ()
  (print ")") ; )
  (> x 1))
(defun helper "" () () 1)"""
JAVASCRIPT = """// a note {
function big(token) {
  if (helper("}")) { /* } */ }
  return x > 1; }
function helper() {}"""


@pytest.mark.parametrize("code", [LISP, JAVASCRIPT])
def test_the_source_stands_beside_its_predicate_and_none_is_lost(xgn, tmp_path, code):
    path = xgn(cells='<predicate input="a" output="c">big</predicate>', code=escape(code))
    convert(path, tmp_path / "model.py")
    text = (tmp_path / "model.py").read_text(encoding="utf-8")
    note, *big, helper = (f"# | {line}\n" for line in code.splitlines())
    assert "\n\n" + "".join(big) + 'big = W("big")\n' in text
    assert text.index("net = ") < text.index(note) < text.index(helper)


def test_deep_data_does_not_swell_the_python(onlinegn, load, tmp_path):
    value = [1] * 1000
    for _ in range(44):
        value = [value]
    load(onlinegn(tokens=[{"host": "a", "initialChars": {"v": value}}]))
    assert (tmp_path / "model.py").stat().st_size < 5000


def test_an_existing_output_is_kept_unless_asked(xgn, tmp_path):
    output = tmp_path / "model.py"
    output.write_text("mine")
    with pytest.raises(DataError, match="--force.*overwrite=True"):
        convert(xgn(), output)
    with pytest.raises(DataError, match="malformed"):
        convert(xgn(code="<"), output, overwrite=True)
    assert output.read_text() == "mine"
    convert(xgn(), output, overwrite=True)
    assert "net = Net(" in output.read_text()


def test_wrong_paths_are_explained(xgn, tmp_path):
    (tmp_path / "large.xml").write_bytes(b" " * 10_000_001)
    for source, output, message in [
        (xgn(), "net.txt", "must end in"),
        (read(xgn()).net, "net.py", "Python already"),
        (tmp_path / "net.txt", "net.py", "give an XGN file"),
        (tmp_path / "absent.xml", "net.py", "Cannot read .*absent.xml"),
        (tmp_path / "large.xml", "net.py", "limit of 10 MB"),
    ]:
        with pytest.raises(DataError, match=message):
            convert(source, tmp_path / output)


def test_one_tools_file_becomes_the_others(xgn, tmp_path):
    said = convert(xgn(c='char="big"', code=escape(LISP), places='<place id="e"/>'), tmp_path / "net.JSON")
    assert all(words in " ".join(said.dropped) for words in ("'e': left out", "source of the", "`leave`"))
    assert "'big'" in said.to_port[0]
    assert "'big'" in read(tmp_path / "net.JSON").to_port[0]


PIECES = [
    *"\"'\\\n\r\x85\u2028\u2029\u202e#{}()/ \tж",
    *['"""', "'''", "\nMARK()\n", '"+MARK()+"', "# coding: utf-7 +AAo-MARK()", "# ruff: noqa", "\\N{"],
    *["net", "W", "GNError", "class", "None", "l", "float", "__builtins__", "build", "ｎｅｔ", "(defun "],
]


def hostile(rng, more=()):
    return "".join(rng.choices([*PIECES, *more], k=rng.choice([1, 1, 5]))).strip() or "x"


def hostile_xgn(rng, write):
    def attribute():
        return quoteattr(hostile(rng))

    predicate = hostile(rng)
    return write(
        z=f'name={attribute()} lifeTime="3"',
        c=f"name={attribute()} char={attribute()} {rng.choice(['', 'x-y=' + attribute()])}",
        d=f'name={attribute()} merge="true" mergeRule={attribute()}',
        cells=f'<predicate input="a" output="c">{escape(predicate)}</predicate>',
        places=f"<place id={quoteattr(hostile(rng) + '!')} name={attribute()}/>",
        tokens=f'<generator id="g" name={attribute()} host="a" type="conditional" predicate={attribute()}>'
        f"<char name={attribute()} type={attribute()}>{escape(hostile(rng))}</char></generator>",
        code=f"<import fundefs={attribute()}/>"
        + escape(f"{hostile(rng)}(defun {predicate} {hostile(rng)}){hostile(rng)}"),
    )


def hostile_json(rng, write):
    def text():
        return hostile(rng, "\0\x0c\x1a\x1b\x1c")

    id = text() + "!"
    chars = {text(): [text() + "\ud800", {text(): float("inf")}]}
    return write(
        [("a", id, text()), ("a", "d", text())],
        places={"c": {"id": id, "name": text(), "charFunc": text()}, "d": {"mergeFunction": text()}},
        tokens=[{"host": "a", "name": text(), "initialChars": chars, "x" + text(): 1}],
        name=text(),
        splitFunction=text(),
        code=text() + text(),
    )


def test_no_text_from_a_file_becomes_code(xgn, onlinegn, load, tmp_path):
    for seed in range(200):
        rng = random.Random(seed)
        path = hostile_xgn(rng, xgn) if seed % 2 else hostile_json(rng, onlinegn)
        convert(path, tmp_path / f"model{seed}.py")
        tree = ast.parse((tmp_path / f"model{seed}.py").read_bytes())  # bytes, so that a cookie would count
        called = {ast.unparse(node.func) for node in ast.walk(tree) if isinstance(node, ast.Call)}
        assert called <= {*dir(gnsim), "float"}, seed
        assert {type(node) for node in tree.body[2:]} <= {ast.Assign, ast.FunctionDef}, seed
        load(path)
        for suffix in (".xml", ".json") if seed < 60 else ():
            convert(path, tmp_path / f"again{suffix}", overwrite=True)
            assert len(read(tmp_path / f"again{suffix}").net.places) == len(read(path).net.places), seed
    pytest.importorskip("ruff")
    subprocess.run([sys.executable, "-m", "ruff", "check", "--isolated", "--no-cache", tmp_path], check=True)


def test_a_damaged_file_converts_or_gets_a_data_error(xgn, onlinegn, load):
    rng = random.Random(1)
    paths = [
        xgn(z='type="and(a,or(a,b))" lifeTime="2"', capacities="<capacities>1 2 3 4</capacities>", code=LISP),
        onlinegn([("a", "c", "big", 2), ("a", "d")], splitFunction="big", code=JAVASCRIPT, priority=2),
    ]
    outcomes = set()
    for path in paths:
        sound = path.read_bytes()
        for _ in range(400):
            at = rng.randrange(len(sound))
            new = rng.choice([b"", b"0", b"-", b"a", b" ", b"/", b"null", b"\xff", b"1e999", b"9" * 5000])
            path.write_bytes(sound[:at] + new + sound[at + rng.randrange(3) :])
            try:
                load(path)
                outcomes.add("converted")
            except DataError as error:
                assert f"{path}, line " in str(error) or f"{path}, $" in str(error)
                outcomes.add("refused")
    assert outcomes == {"converted", "refused"}


def test_the_samples_convert_and_draw(shared, load, tmp_path):
    samples = {path.name: path for path in shared.glob("samples/*/*") if path.suffix in SUFFIXES}
    with pytest.raises(DataError, match="line 10.*older dialect"):
        read(samples.pop("dipole.xml"))
    assert len(samples) >= 11
    for path in samples.values():
        gnsim.draw(load(path), tmp_path / "net.svg")
        assert "not found" not in " ".join(read(path).to_port)
