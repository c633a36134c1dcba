"""`pfdp info`."""

import platform
from importlib import metadata

import click

from pfdp.runtime import isa
from pfdp.runtime.cores import usable_cores

_LIBRARIES = [
    "numpy",
    "pillow",
    "simplejpeg",
    "filelock",
    "pillow-heif",
    "pydicom",
    "imagecodecs",
    "onnxruntime",
    "scikit-learn",
    "numba",
    "torch",
    "distributed",
]


@click.command()
def info() -> None:
    """Show the build in use, the threads and the versions."""
    rows = {
        "pfdp": metadata.version("pfdp"),
        "instruction set": f"{isa.name} (this processor runs: {', '.join(isa.available)})",
        "threads": str(usable_cores()),
        "python": f"{platform.python_version()} on {platform.system()} {platform.machine()}",
    }
    for library in _LIBRARIES:
        rows[library] = _version_of(library)
    width = max(map(len, rows))
    for name, value in rows.items():
        click.echo(f"{name:<{width}}  {value}")


def _version_of(library: str) -> str:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return "not installed"
