"""Measures the recipes on the real data, and rewrites their tables: python -m benchmarks.accuracy [NAME...]"""

import sys
from importlib import import_module

from benchmarks.inputs import DATA

if DATA is None:
    sys.exit("PFDP_DATA must name the folder of real images")
for name in sys.argv[1:] or [
    "finder",
    "pairs",
    "copies",
    "throat",
    "clips",
    "papers",
    "coverage",
    "xray",
    "subjects",
    "custom",
    "pallor",
    "segmentation",
    "optimiser",
    "influenza",
]:
    import_module(f"benchmarks.accuracy.{name}").main()
