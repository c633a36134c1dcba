"""`pfdp info`."""

import platform
from importlib import metadata

import click

from pfdp.runtime import isa
from pfdp.runtime.cores import usable_cores

_LIBRARIES = [
    "numpy",
    "pillow",
    "pillow-heif",
    "pydicom",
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
        rows[library] = next((found.version for found in metadata.distributions(name=library)), "not installed")
    for name, value in rows.items():
        click.echo(f"{name:<16} {value}")
