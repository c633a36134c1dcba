"""What a data set says about each of its images, whether it is a folder or a table."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field

from pfdp.io.tables.groups import Grouping
from pfdp.io.tables.levels import levels_named, names_at, patients_in_paths
from pfdp.io.tables.options import DataOptions
from pfdp.io.tables.splits import Folders, Part


@dataclass(kw_only=True)
class Layout:
    """Each list has one entry for each image."""

    paths: list[str]
    labels: list[str]
    masks: list[str | None]
    parts: list[Part | None]
    levels: Sequence[Folders]
    #: These two are None until a column or the paths give them.
    grouping: Grouping | None = None
    sites: list[str] | None = None
    notes: list[str] = field(default_factory=list)

    def complete_from_paths(self, options: DataOptions, class_levels: Collection[int] = ()) -> None:
        """Takes from the folders and the files' names the patients and the sites that no column gave."""
        taken = set(class_levels)
        site = options.get("site")
        if self.sites is None and site is not None:
            self.sites = names_at(site, self.levels, self.paths, "--site")
            taken.update(levels_named(site))
        if self.grouping is None:
            self.grouping = patients_in_paths(self.paths, self.levels, self.labels, options.get("group"), taken)
