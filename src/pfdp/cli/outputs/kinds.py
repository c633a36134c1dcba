"""Tells an earlier output of pfdp from a user's own file, by what it holds.

Tables are read to their end, since a note may stand in any row. Whatever is in doubt counts as the user's.
"""

import csv
import io
import json
import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import IO

from pfdp.cli.jobs import copy_rows
from pfdp.cli.jobs.result_rows import FIRST_COLUMNS, LAST_COLUMNS, PATIENT_COLUMNS
from pfdp.cli.outputs.signed_images import is_signed
from pfdp.models import file as model_file
from pfdp.models.patient.result import PatientResult

#: Every kind shows itself within this many bytes, so that a large file of another kind is never read whole.
_START_BYTES = 1024
_ARCHIVE_START = b"PK"

#: The patterns of headings are matched against them joined by line ends. Before the finder, results ended with the
#: model's own columns.
_PATIENT_HEADINGS = "\n" + "\n".join(PATIENT_COLUMNS)
_LAST_HEADINGS = "\n" + "\n".join(LAST_COLUMNS) + f"({_PATIENT_HEADINGS})?"
_RESULT_HEADINGS = "\n".join(FIRST_COLUMNS) + rf"((\ncount_.*)*|{_PATIENT_HEADINGS})({_LAST_HEADINGS})?"
_FEATURE_HEADINGS = r"path\nproblem(\nx\ny\nsize\nangle\nresponse(\ndescriptors_\d+)+|(\nhistogram_\d+)+|(\ncount_.*)+)"
_FEATURE_ARRAYS = [
    {"path", "failed", "problem", "image", *own}
    for own in (["x", "y", "size", "angle", "response", "descriptors"], ["histogram"], ["counts"])
]
_TABLE_HEADINGS = rb"label +score  (note +(box +)?)?(path|patient)\n"
_TABLE_ROW = re.compile(rb".+  (-|\d\.\d\d)  ")
#: For each format of `pfdp copies`, its headings, and a row from which the group and the score are taken.
_COPY_FORMATS = {
    copy_rows.CSV_HEADINGS: r'(\d+),(?:[^",]*|"(?:[^"]|"")*"),([\d.]+)\r\n',
    copy_rows.TABLE_HEADINGS: r" *(\d+) +([\d.]+)  .*\n",
    "": r'\{"group": (\d+), "path": "(?:[^"\\]|\\.)*", "score": ([\d.]+)\}\n',
}
_MODEL_START = rb'\s*\{\s*"format":\s*"%s"' % model_file.FORMAT.encode()
_PAGE_END = b"</html>"


@dataclass(frozen=True)
class Kind:
    #: As in "this file is not ...".
    description: str
    #: Takes a file's first bytes, and the file at its start.
    recognise: Callable[[bytes, IO[bytes]], bool]

    def is_in(self, path: Path) -> bool:
        try:
            with path.open("rb") as file:
                start = file.read(_START_BYTES)
                file.seek(0)
                return self.recognise(start, file)
        except OSError, ValueError, RuntimeError, csv.Error, zipfile.BadZipFile:
            return False


def _are_results(start: bytes, file: IO[bytes]) -> bool:
    if start.startswith(b'{"path": '):
        return _are_json_results(file)
    if re.match(_TABLE_HEADINGS, start):
        file.readline()
        return all(map(_TABLE_ROW.match, file))
    return _is_csv(start, file, _RESULT_HEADINGS, _is_result_row)


def _is_result_row(row: list[str]) -> bool:
    """It has a verdict or a problem. A label given to a refused photo, or a remark on a verdict, is the user's."""
    _, label, score, problem = row[: len(FIRST_COLUMNS)]
    if problem:
        return not label and not score
    return bool(label) and 0 <= float(score) <= 1


def _are_json_results(file: IO[bytes]) -> bool:
    known = {field.name for field in fields(PatientResult)}
    needed = set(FIRST_COLUMNS)
    # To parse every line would take as long as screening a small photo, so one is parsed for each number of keys.
    key_counts = set()
    for line in file:
        if not (line.startswith(b'{"path": ') and line.endswith(b"}\n")):
            return False
        key_count = line.count(b'":')
        if key_count not in key_counts and not needed <= json.loads(line).keys() <= known:
            return False
        key_counts.add(key_count)
    return True


def _are_features(start: bytes, file: IO[bytes]) -> bool:
    if start.startswith(_ARCHIVE_START):
        with zipfile.ZipFile(file) as archive:
            return {name.removesuffix(".npy") for name in archive.namelist()} in _FEATURE_ARRAYS
    return _is_csv(start, file, _FEATURE_HEADINGS, _is_feature_row)


def _is_feature_row(row: list[str]) -> bool:
    """It has no values if it has a problem."""
    _, problem, first_value = row[:3]
    return not (problem and first_value)


def _is_csv(start: bytes, file: IO[bytes], pattern: str, is_row: Callable[[list[str]], bool]) -> bool:
    if not start.startswith((b"path,", b'"path",')):
        return False
    with io.TextIOWrapper(file, encoding="utf-8", newline="") as text:
        rows = csv.reader(text)
        headings = next(rows)
        if not re.fullmatch(pattern, "\n".join(headings)):
            return False
        return all(len(row) == len(headings) and is_row(row) for row in rows)


def _are_copies(start: bytes, file: IO[bytes]) -> bool:
    """A user's table may have the same columns, so the groups must count up from 1, with two images or more each."""
    headings = next(text for text in _COPY_FORMATS if start.startswith(text.encode()))
    if not (headings or start.startswith(b'{"group": 1, ')):
        return False
    row = re.compile(_COPY_FORMATS[headings])
    text = file.read().decode()
    position = len(headings)
    groups = []
    while position < len(text):
        found = row.match(text, position)
        if not found or float(found[2]) > 1:
            return False
        groups.append(int(found[1]))
        position = found.end()
    runs = [(group, len(list(rows))) for group, rows in groupby(groups)]
    return all(group == number and size > 1 for number, (group, size) in enumerate(runs, 1))


def _is_model(start: bytes, file: IO[bytes]) -> bool:
    if start.startswith(_ARCHIVE_START):
        with zipfile.ZipFile(file) as archive:
            if "model.json" not in archive.namelist():
                return False
            with archive.open("model.json") as main:
                start = main.read(_START_BYTES)
    return re.match(_MODEL_START, start) is not None


def _is_flat_model(start: bytes, file: IO[bytes]) -> bool:
    return start.startswith(model_file.FLAT_MAGIC)


def _is_report(title: bytes, start: bytes, file: IO[bytes]) -> bool:
    if not (start.startswith(b"<!doctype html>") and b"<title>%s</title>" % title in start):
        return False
    file.seek(-len(start), os.SEEK_END)
    return file.read().rstrip().endswith(_PAGE_END)


RESULTS = Kind("results as pfdp screen wrote them", _are_results)
FEATURES = Kind("features as pfdp features wrote them", _are_features)
COPIES = Kind("groups as pfdp copies wrote them", _are_copies)
ALIGNED_IMAGE = Kind("an image as pfdp match wrote it", is_signed)
MODEL = Kind("a pfdp model", _is_model)
FLAT_MODEL = Kind("a flat model as pfdp export wrote it", _is_flat_model)
SCREENING_REPORT = Kind("a report of pfdp screen", partial(_is_report, b"pfdp screening"))
EVALUATION_REPORT = Kind("a report of pfdp evaluate", partial(_is_report, b"pfdp evaluation"))
MATCH_REPORT = Kind("a report of pfdp match", partial(_is_report, b"pfdp match"))
COPIES_REPORT = Kind("a report of pfdp copies", partial(_is_report, b"pfdp copies"))
