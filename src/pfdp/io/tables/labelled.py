"""Labelled images, from a folder of classes or a table."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from pfdp.io.images.reading import Source, is_one_source
from pfdp.io.tables.class_folders import folder_layout
from pfdp.io.tables.image_table import read_image_table, table_layout
from pfdp.io.tables.listed import with_mask
from pfdp.io.tables.options import DataOptions, Splits
from pfdp.io.tables.splits import held_out, splits_in_words
from pfdp.io.tables.table import LABEL

_NOTHING_NAMES_PATIENTS = "each image is taken for its own patient, since nothing names one (--group does)"


@dataclass(frozen=True, init=False)
class Labelled:
    """Images with their classes and, where they are known, their patients.

    `read_labelled` makes one from a folder or a table, and `pfdp.learn.evaluate` takes one.

    Parameters
    ----------
    images : iterable of images
        Paths, bytes, binary files, arrays or `Masked` images. None is read here.
    labels : iterable
        The class of each image. Numbers and booleans become text.
    groups : iterable, optional
        The patient of each image. An evaluation never splits a patient between fitting and testing.
    sites : iterable, optional
        The clinic, camera or other source of each image. An evaluation then gives figures for each.
    held_out : iterable of bool, optional
        True for each image of a test split that is to be kept as the test.
    grouping : str, optional
        Where the groups came from, in words. Fitting and evaluation repeat it.
    notes : iterable of str, optional
        What else was decided in reading the data, in words: that its splits are pooled, for one.

    Attributes
    ----------
    images : list of images
    labels : list of str
    groups : list of str or None
    sites : list of str or None
    held_out : list of bool or None
    grouping : str
    notes : list of str

    Raises
    ------
    TypeError
        If one image, path or name stands where a collection of them belongs.
    ValueError
        If there are more or fewer labels, groups, sites or flags than images.

    Examples
    --------
    >>> import pfdp
    >>> data = pfdp.Labelled(["a.jpg", "b.jpg", "c.jpg"], [0, 0, 1], groups=["Ann", "Ann", "Bo"])
    >>> data.labels
    ['0', '0', '1']
    """

    images: list[Source]
    labels: list[str]
    groups: list[str] | None
    sites: list[str] | None
    held_out: list[bool] | None
    grouping: str
    notes: list[str]

    def __init__(
        self,
        images: Iterable[Source],
        labels: Iterable[object],
        groups: Iterable[object] | None = None,
        *,
        sites: Iterable[object] | None = None,
        held_out: Iterable[bool] | None = None,
        grouping: str | None = None,
        notes: Iterable[str] = (),
    ) -> None:
        if isinstance(images, str | os.PathLike):
            raise TypeError(
                f"images must be a list, not the one path {os.fspath(images)!r}; "
                "pfdp.read_labelled reads a folder or a table"
            )
        if is_one_source(images):
            raise TypeError("images must be a list, not one image")
        object.__setattr__(self, "images", list(images))
        object.__setattr__(self, "labels", one_name_each(labels, "labels", len(self.images), "images"))
        if groups is not None:
            groups = one_name_each(groups, "groups", len(self.images), "images")
        object.__setattr__(self, "groups", groups)
        if sites is not None:
            sites = one_name_each(sites, "sites", len(self.images), "images")
        object.__setattr__(self, "sites", sites)
        if held_out is not None:
            held_out = [bool(flag) for flag in held_out]
            one_name_each(held_out, "flags in held_out", len(self.images), "images")
        object.__setattr__(self, "held_out", held_out)
        if grouping is None:
            grouping = "each image is taken for its own patient" if groups is None else "the patients were given"
        object.__setattr__(self, "grouping", grouping)
        object.__setattr__(self, "notes", list(notes))


def one_name_each(values: Iterable[object], argument: str, count: int, cases: str) -> list[str]:
    """The values as text, checked to be one for each of `count` cases. The two words are for the messages."""
    if isinstance(values, str | bytes) or not isinstance(values, Iterable):
        raise TypeError(f"{argument} must be a list with one for each of the {cases}, not {values!r}")
    names = [str(value) for value in values]
    if len(names) != count:
        raise ValueError(f"there are {count} {cases} but {len(names)} {argument}")
    return names


def read_labelled(
    data: str | os.PathLike[str],
    label: str = LABEL,
    *,
    group: str | None = None,
    site: str | None = None,
    path: str | None = None,
    images: str | os.PathLike[str] | None = None,
    encoding: str | None = None,
    relabel: Mapping[str, str | None] | None = None,
    splits: Splits | None = None,
) -> Labelled:
    r"""List the images of a data set with their classes and patients. No image is read, but to tell masks apart.

    Parameters
    ----------
    data : str or os.PathLike
        A table (CSV or .xlsx) with a row for each image, or a folder with one subfolder for each class. The classes
        may lie in splits such as ``train`` and ``test``, and may hold masks and a subfolder for each patient.
        A ``labels.csv`` in the folder gives the patients, sites and masks of the images that it lists.
    label : str, default "label"
        The column that holds the classes; or one column for each class, between commas; or a level of folders,
        where ``"folder1"`` is the topmost that is no split.
    group : str, optional
        The column or the level that gives the patients; ``"filename"`` for the start of each file's name; or
        ``"none"`` if each image is its own patient. By default they are found, and `Labelled.grouping` says where.
    site : str, optional
        The column or the level that gives each image's clinic, camera or other source.
    path : str, optional
        The column that names the images, with or without their extensions. By default it is found.
    images : str or os.PathLike, optional
        The folder at which a table's paths start. By default it is the table's own.
    encoding : str, optional
        Of a CSV file, such as ``"cp1252"``. By default it is UTF-8, or UTF-16 if the file says so.
    relabel : mapping of str to str or None, optional
        New labels by the old ones. None leaves a label's images out, and ``"*"`` stands for every other label.
    splits : {"pool", "keep"}, optional
        Whether the splits are pooled, as by default, or the test split is marked in `Labelled.held_out`.

    Returns
    -------
    Labelled
        Each image once, as its path or, with a mask, as a `Masked`. Labels or groups that differ only in letter case
        or spacing take their commonest spelling.

    Raises
    ------
    TableError
        If the table cannot be read, lists a missing file, has a blank label or group, labels an image in two ways,
        or has a column that may be the patient's. The message names the option that settles it.
    ValueError
        If the folder's images are not all in subfolders of classes, its levels could be read in two ways, or an
        option does not fit the data.
    OSError
        If `data` or `images` does not exist or cannot be opened.

    Examples
    --------
    >>> import pathlib, tempfile, pfdp
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     for name in ("a.jpg", "b.jpg", "c.jpg"):
    ...         pathlib.Path(folder, name).touch()
    ...     table = pathlib.Path(folder, "photos.csv")
    ...     _ = table.write_text("photo,label,patient_id\na,normal,7\nb,Normal,7\nc,flu,8\n")
    ...     data = pfdp.read_labelled(table, relabel={"flu": "ill"})
    >>> data.labels, data.groups
    (['normal', 'normal', 'ill'], ['7', '7', '8'])
    >>> data.grouping
    "the column 'patient_id' gives the patients"
    """
    options = DataOptions(group=group, site=site, path=path, images=images, encoding=encoding, relabel=relabel)
    if os.path.isdir(data):
        layout = folder_layout(Path(data), label, options)
    else:
        layout = table_layout(read_image_table(data, label, options), label, options)
    groups, grouping = layout.grouping or (None, _NOTHING_NAMES_PATIENTS)
    return Labelled(
        images=map(with_mask, layout.paths, layout.masks, strict=False),
        labels=layout.labels,
        groups=groups,
        sites=layout.sites,
        held_out=held_out(layout.parts, splits),
        grouping=grouping,
        notes=layout.notes + splits_in_words(layout.parts, splits),
    )
