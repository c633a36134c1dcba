"""Writes the page as a static folder. `make web` runs it."""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

import click
import jinja2

import pfdp
from pfdp.errors import MissingExtraError
from pfdp.features.counts import MatchCounts
from pfdp.models.base import ScreeningModel
from pfdp.models.flat.file import flat_bytes
from pfdp.models.flat.limits import limits_of

HERE = Path(__file__).parent
ENGLISH = HERE / "texts.json"
TEMPLATES = ("index.html", "manifest.json")
WORKER = "service-worker.js"
#: In a script or a style sheet, a comment that has its lines to itself.
COMMENT = re.compile(rb"^ *(//[^\n]*|/\*((?!\*/).)*\*/)\n", re.MULTILINE | re.DOTALL)


def folder(model: ScreeningModel[Any], wasm: bytes, texts: dict[str, Any]) -> dict[str, bytes]:
    """Each file's content, by its name."""
    files = {path.name: _content(path) for path in sorted([HERE / "pfdp.js", *HERE.glob("page/[!.]*")])}
    files |= {"pfdp.wasm": wasm, "model.bin": flat_bytes(model)}
    assert isinstance(model, pfdp.Model)  # no other kind has a flat form
    _check_translation(texts, model)
    version = hashlib.sha256(b"".join(files.values()) + json.dumps(texts).encode()).hexdigest()[:8]

    for name in TEMPLATES:
        files[name] = _rendered(files[name], texts=texts, version=version)
    worker = files.pop(WORKER)
    digests = {name: _digest(content) for name, content in files.items()}
    files[WORKER] = _rendered(worker, digests=digests, version=version)
    return files | {"pfdp.d.ts": (HERE / "pfdp.d.ts").read_bytes()}


def read_texts(path: Path) -> dict[str, Any]:
    """A table must have the entries of the English one, with the same names between braces."""
    try:
        texts = json.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise click.ClickException(f"{path} is not JSON in UTF-8: {error}") from None
    found = _entries(texts)
    for key, english in _entries(json.loads(ENGLISH.read_bytes())).items():
        if not isinstance(found.get(key), str):
            raise click.ClickException(f"{path} has no text at {key}, which in English is {english!r}")
        if _placeholders(found[key]) != _placeholders(english):
            raise click.ClickException(f"{path} must keep the names between braces at {key}, as in {english!r}")
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Z][a-z]{3})?(-[A-Z]{2}|-\d{3})?", texts["language"]):
        raise click.ClickException(f"{path} must give its language as a tag, such as sw or pt-BR")
    return dict(texts)


def _content(path: Path) -> bytes:
    """Comments are a quarter of the page's code, and a phone needs none."""
    content = path.read_bytes()
    return COMMENT.sub(b"", content) if path.suffix in (".js", ".css") else content


def _entries(table: Any, key: str = "") -> dict[str, Any]:
    """The leaves of a table, by their paths."""
    if not isinstance(table, dict | list):
        return {key: table}
    found: dict[str, Any] = {}
    for name, part in table.items() if isinstance(table, dict) else enumerate(table):
        found |= _entries(part, f"{key}/{name}")
    return found


def _placeholders(text: str) -> set[str]:
    return set(re.findall(r"\{(.*?)\}", text))


def _check_translation(texts: dict[str, Any], model: pfdp.Model) -> None:
    """A user must be able to read the reasons and the limits, which come from the model in English."""
    if texts["language"].split("-")[0] == "en":
        return
    assert isinstance(model.features, MatchCounts)
    findings = [probe.finding for probe in model.features.probes if probe.finding]
    shown = [model.classes[1], *findings, *model.cautions, *limits_of(model)]
    if missing := {text: "" for text in shown if not texts.get("model", {}).get(text)}:
        listed = json.dumps(missing, indent=2, ensure_ascii=False)
        raise click.ClickException(f'translate these texts of the model\'s, under "model" in the table:\n{listed}')


def _rendered(template: bytes, **values: Any) -> bytes:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment.from_string(template.decode()).render(values).encode()


def _digest(content: bytes) -> str:
    """As `fetch` takes it."""
    return "sha256-" + base64.b64encode(hashlib.sha256(content).digest()).decode()


@click.command()
@click.argument("wasm", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--model", default="throat", help="A model from `pfdp fit throat`. By default, the bundled one.")
@click.option("--texts", default=ENGLISH, type=click.Path(exists=True, dir_okay=False, path_type=Path))
def main(wasm: Path, out: Path, model: str, texts: Path) -> None:
    """Write the page, with the WebAssembly build WASM, into the folder OUT."""
    try:
        files = folder(pfdp.load_model(model), wasm.read_bytes(), read_texts(texts))
    except (pfdp.ModelError, MissingExtraError, OSError) as error:
        raise click.ClickException(str(error)) from None
    out.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        (out / name).write_bytes(content)
    click.echo(f"{out}: {len(files)} files, {sum(map(len, files.values())) / 1000:.0f} kB")


if __name__ == "__main__":
    main()
