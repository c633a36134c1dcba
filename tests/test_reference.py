"""Every public name is in the reference, and has a docstring that names each parameter and shows an example."""

import dataclasses
import inspect
import re
from functools import cached_property
from pathlib import Path

import pytest

import pfdp

REFERENCE = (Path(__file__).parents[1] / "docs/api.md").read_text(encoding="utf-8")
PUBLIC = {
    f"{package.__name__}.{name}": getattr(package, name)
    for package in (pfdp, pfdp.learn, pfdp.recipes)
    for name in package.__all__
    if not inspect.ismodule(getattr(package, name))
}


def missing_from(reference):
    """The names that no table under their own package's heading has in its first column."""
    listed = set()
    for section in reference.split("\n## "):
        package = section.partition("\n")[0].strip("`")
        for cell in re.findall(r"^\|([^|]*)\|", section, re.MULTILINE):
            listed.update(f"{package}.{name}" for name in re.findall(r"`(\w+)`", cell))
    return [name for name in PUBLIC if name not in listed]


def test_every_name_is_in_the_reference():
    assert missing_from(REFERENCE) == []


@pytest.mark.parametrize("name", ["Model", "lbp"])
def test_that_check_can_fail(name):
    assert missing_from(REFERENCE.replace(f"`{name}`", "")) == [f"pfdp.{name}"]


def documented_members():
    """A method with a docstring of one line serves pfdp's other modules, and is not public."""
    for name, value in PUBLIC.items():
        yield name, value
        for member, own in vars(value).items() if inspect.isclass(value) else []:
            is_code = inspect.isroutine(own) or isinstance(own, property | cached_property)
            if is_code and not member.startswith(("_", "set_")) and "\n" in (inspect.getdoc(own) or ""):
                yield f"{name}.{member}", getattr(value, member)


MEMBERS = dict(documented_members())


def parameters_of(value):
    if dataclasses.is_dataclass(value):
        return [field.name for field in dataclasses.fields(value) if field.init]
    if inspect.isroutine(value) and not isinstance(value, cached_property):
        return [name for name in inspect.signature(value).parameters if name != "self"]
    if inspect.isclass(value) and "__init__" in vars(value):
        return list(inspect.signature(value).parameters)
    return []


@pytest.mark.parametrize("name", MEMBERS)
def test_docstring(name):
    value = MEMBERS[name]
    assert ">>> " in inspect.getdoc(value).partition("Examples\n--------")[2]
    bases = [base for base in getattr(value, "__mro__", [])[1:] if base in PUBLIC.values()]
    text = "\n".join(map(inspect.getdoc, [value, *bases]))
    # An entry starts a line, with one name or several between commas.
    entries = re.findall(r"^((?:\w+, )*\w+)(?: :.*)?$", text, re.MULTILINE)
    described = {entry for names in entries for entry in names.split(", ")}
    assert [parameter for parameter in parameters_of(value) if parameter not in described] == []
    if inspect.isroutine(value) and not isinstance(value, cached_property):
        returned = inspect.signature(value).return_annotation
        assert returned in (None, "None") or "Returns\n-------" in text
