"""What the manifests say of the files that a search finds."""

import functools
from pathlib import Path

from tracker.batch.manifest import Manifest, Output
from tracker.batch.request import jobs_in


class Records:
    """Each folder's manifests are read once, however many of its files are asked about."""

    def __init__(self) -> None:
        self._listed_in = functools.cache(_listed_in)

    def output_of(self, path: Path) -> Output | None:
        """The output that wrote the file. A video's `.pts` files are one folder further down."""
        folder = path.parent
        own = self._listed_in(folder).get(path.name)
        if own or path.suffix != ".pts":
            return own
        return self._listed_in(folder.parent).get(f"{folder.name}/{path.name}")

    def is_result(self, path: Path) -> bool:
        """Whether we wrote it. A file that merely has such a name is the user's."""
        return self.output_of(path) is not None

    def is_kept(self, path: Path, searched: Path) -> bool:
        """Whether it is an earlier result, and its folder is not the very one that is searched."""
        output = self.output_of(path)
        if not (output and output.kept):
            return False
        folder = path.parent if path.name in output.files else path.parent.parent
        return searched in folder.parents


def _listed_in(folder: Path) -> dict[str, Output]:
    outputs = (output for job in jobs_in(folder) for output in Manifest(job).outputs)
    return {name: output for output in outputs for name in output.files}
