"""The core is one translation unit, so every file sees every name. These tests keep what it borrows in plain view."""

import re
from pathlib import Path

import pytest

CORE = Path(__file__).parents[2] / "src/pfdp/core"
SOURCES = {path.stem: path.read_text(encoding="utf-8") for path in sorted(CORE.glob("*/*.pxi"))}
#: They hold the language that all the others are written in, and need no mention.
EVERYWHERE = {"simd", "system"}


def code_of(text):
    """Without comments, docstrings and the C that is quoted in them."""
    return re.sub(r'""".*?"""|#[^\n]*', "", text, flags=re.DOTALL)


def constants_of(text):
    code = code_of(text)
    enums = re.findall(r"^cdef enum.*:.*\n((?:    .*\n)+)", code, re.MULTILINE)
    members = [name for body in enums for name in re.findall(r"^    ([A-Z]\w+)", body, re.MULTILINE)]
    declarations = re.findall(r"^(?:cdef float|    const (?:float|double)\*?) ([A-Z][A-Z_, ]+)\b", code, re.MULTILINE)
    return members + [name for names in declarations for name in names.split(", ")]


def names_defined(text):
    code = code_of(text)
    functions = re.findall(r"^cdef [\w *]*?(\w+)\(", code, re.MULTILINE)
    types = re.findall(r"^(?:cdef (?:struct|union|enum|class)|ctypedef fused) (\w+)", code, re.MULTILINE)
    return {*functions, *types, *constants_of(text)}


def files_used(name):
    """A function counts where it is called, since a local variable may share its name."""
    mentioned = set(re.findall(r"\b[A-Z]\w+|(?<![.\w])\w+(?=\()", code_of(SOURCES[name])))
    return {other for other in SOURCES.keys() - EVERYWHERE - {name} if names_defined(SOURCES[other]) & mentioned}


@pytest.mark.parametrize("name", SOURCES)
def test_each_file_says_what_it_uses(name):
    heading = SOURCES[name].partition("\n\n")[0].replace("\n#", "")
    description, _, uses = heading.partition(" Uses: ")
    assert description.startswith("# ")
    assert set(uses.removesuffix(".").split(", ")) == (files_used(name) or {"nothing"})


@pytest.mark.parametrize("name", sorted(SOURCES.keys() - EVERYWHERE))
def test_constants_carry_their_subject(name):
    """The prefix comes from the file's name, or from the enum that a constant belongs to."""
    subjects = [name, *re.findall(r"^cdef (?:enum|struct) (\w+)", SOURCES[name], re.MULTILINE)]
    for constant in constants_of(SOURCES[name]):
        prefix, _, rest = constant.lower().partition("_")
        assert rest, constant
        assert any(prefix in subject.lower() for subject in subjects), constant
