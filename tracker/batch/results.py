"""The only way into a folder of results, and so the one place for the rule that guards them.

A file is replaced only by a complete result for the same content and the same range. What is
someone else's, or another input's, is refused. The rest is kept under another name.
"""

import itertools
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from filelock import Timeout

from tracker.atomic import cause_of, flush_to_disk
from tracker.batch.links import link_file, link_to, write_link_file
from tracker.batch.locks import locked
from tracker.batch.manifest import Manifest, Output, Written
from tracker.batch.names import names_following
from tracker.batch.provenance import Provenance
from tracker.batch.request import Job, jobs_in
from tracker.batch.staging import PathOf, Staging, discard_staging, has_staging
from tracker.batch.upgrade import needs_upgrade, upgrade
from tracker.errors import MediaError
from tracker.text import printable

TABLES = ("csv", "jsonl", "parquet")

log = logging.getLogger(__name__)


def may_replace(old: Output, new: Output) -> bool:
    """The rule. Another build's results cannot be made again, so they are kept too."""
    before, now = old.provenance, new.provenance
    return (
        new.complete
        and (before.content, before.modified) == (now.content, now.modified)
        and set(old.covers) <= set(new.covers)
        and before.build == now.build
    )


class Results:
    """One job's files, held by `claim`: check their names, stage them, then publish them."""

    def __init__(self, job: Job, provenance: Provenance) -> None:
        self.manifest = Manifest(job)
        upgrade(self.manifest)
        self.kept: list[Path] = []
        """Where files that were in the way have gone."""
        self.notes: list[str] = []
        """What else the user should know."""
        self._job, self._provenance = job, provenance
        self._staging = Staging(job)

    def check(self, names: Iterable[str]) -> None:
        """Raise `MediaError` unless files of these names may be published."""
        self._check(names, self.manifest.owners())

    def has_complete_table(self) -> bool:
        """Whether this content and span were read whole before. Part of them is then no gain."""
        now = self._provenance
        return any(
            (old.provenance.content, old.provenance.span) == (now.content, now.span)
            for old in self.manifest.owners().values()
            if old.kind == "csv" and old.complete
        )

    def staging(self, kind: str) -> PathOf:
        """Where to write one kind's files."""
        path_of = self._staging.add(kind)
        if kind == "pts" and not link_to(self._job.source, self._job):
            write_link_file(path_of(link_file(self._job).name), self._job.source)
        return path_of

    def publish(self, covers: list[str], complete: bool = True) -> None:
        """Give the staged files their names. A kill at any step loses nothing."""
        staged, outputs = self._staged(covers, complete)
        incoming = {
            name: file for output in outputs.values() for name, file in output.files.items()
        }
        owners = self.manifest.owners()  # afresh: tracking gave the user time to edit
        self._check(incoming, owners)
        reviewed = self.manifest.reviewed_drafts()
        displaced = {
            name: old
            for name, old in owners.items()
            if (name in incoming or self._is_displaced(old, outputs))
            and not (old is reviewed or self._is_label(name, old))
        }
        staying = {reviewed, *(old for name, old in owners.items() if name not in displaced)}
        leaving = set(displaced.values()) - staying
        before = [old for old in self.manifest.outputs if old in staying | leaving]
        with ExitStack() as stack:
            if "csv" in outputs:
                table = staged[self._job.table.name]
                stack.enter_context(
                    names_following(self.manifest, table, outputs["csv"], self.notes)
                )
            self.manifest.write(
                [replace(old, pending=True) if old in leaving else old for old in before]
                + [replace(new, pending=True) for new in outputs.values()]
            )
            self._make_way(displaced, outputs)
            for name, path in staged.items():
                (self._job.folder / name).parent.mkdir(exist_ok=True)
                path.replace(self._job.folder / name)
            self.manifest.write([*(old for old in before if old in staying), *outputs.values()])
        if reviewed and "csv" in outputs and reviewed.provenance != self._provenance:
            self.notes.append(f"{self._job.source}: its .pts files stay as you left them")

    def keep(self, names: Iterable[str], outputs: Iterable[Output] = ()) -> None:
        """Move files to the first `earlier-N` folder that has none of this job's."""
        if not (names := list(names)):
            return
        folders = (self._job.folder / f"earlier-{number}" for number in itertools.count(1))
        there = next(
            job
            for job in (replace(self._job, folder=folder) for folder in folders)
            if not any(map(os.path.lexists, [job.private, *(job.folder / name for name in names)]))
        )
        Manifest(there).write([_as_kept(output) for output in outputs])
        for name in names:
            (there.folder / name).parent.mkdir(exist_ok=True)
            (self._job.folder / name).rename(there.folder / name)
        for folder in {Path(name).parent for name in names} - {Path()}:
            with suppress(OSError):  # unless something else is in it
                (self._job.folder / folder).rmdir()
        self.kept.append(there.folder)

    def _make_way(self, displaced: dict[str, Output], outputs: dict[str, Output]) -> None:
        earlier = {}
        for name, old in displaced.items():
            if self._is_expendable(name, old, outputs.get(old.kind)):
                if not any(name in new.files for new in outputs.values()):
                    (self._job.folder / name).unlink()
            elif old.kind in TABLES and old.provenance == self._provenance and old.complete:
                self._keep_edited(self._job.folder / name)
            else:
                earlier[name] = old
        self.keep(earlier, dict.fromkeys(earlier.values()))

    def _staged(
        self, covers: list[str], complete: bool
    ) -> tuple[dict[str, Path], dict[str, Output]]:
        """Each name's staged file, and each kind's output."""
        staged, outputs = {}, {}
        # The CSV goes last: once it is in place, so are the files that belong with it.
        for kind, paths in sorted(self._staging.files().items(), key=lambda item: item[0] == "csv"):
            files = {}
            for name, path in paths.items():
                if kind != "pts":  # spares thousands of small files the wait
                    flush_to_disk(path)
                staged[name], files[name] = path, Written.of(path)
            link = link_to(self._job.source, self._job) if kind == "pts" else ""
            outputs[kind] = Output(kind, self._provenance, covers, complete, files, link)
        return staged, outputs

    def _check(self, names: Iterable[str], owners: dict[str, Output]) -> None:
        job, now = self._job, self._provenance
        refusal = f"{job.source}: will not overwrite"
        for name, old in owners.items():
            before = old.provenance
            if before.content not in ("", now.content) and old.complete and old.kind != "report":
                other = "a different file of this name" if before.source == now.source else None
                raise MediaError(
                    f"{refusal} the results of {other or before.source}; "
                    f"move {job.folder / name}, or use another folder"
                )
        for name in names:
            is_ours = name in owners and not self._is_label(name, owners[name])
            if not is_ours and _is_taken(job.folder / name):
                raise MediaError(
                    f"{refusal} {job.folder / name}, made elsewhere; move it, or use another folder"
                )

    def _is_label(self, name: str, old: Output) -> bool:
        """A corrected `.pts` file is the user's from then on: training reads it where it is."""
        return name.endswith(".pts") and not self.manifest.is_unchanged(old, name)

    def _is_displaced(self, old: Output, outputs: dict[str, Output]) -> bool:
        """Whether it is made again, or would lie beside a CSV that it does not belong with."""
        return old.kind in outputs or ("csv" in outputs and old.provenance != self._provenance)

    def _is_expendable(self, name: str, old: Output, new: Output | None) -> bool:
        if old.kind == "report":  # its pictures are of no use without their table
            return True
        if new is None:
            return False
        found = Written.of(self._job.folder / name).sha256  # an edit may keep size and time
        if name in new.files and found == new.files[name].sha256:
            return True
        return found == old.files[name].sha256 and may_replace(old, new)

    def _keep_edited(self, table: Path) -> None:
        names = (table.with_stem(f"{table.stem}.edited-{n}") for n in itertools.count(1))
        free = (
            name
            for name in names
            if not any(map(os.path.lexists, [name, replace(self._job, name=name.stem).private]))
        )
        self.kept.append(table.rename(next(free)))


@contextmanager
def claim(job: Job, provenance: Provenance) -> Iterator[Results]:
    """The job's results, for this command alone. Another that wants them waits its turn."""
    try:
        job.private.mkdir(parents=True, exist_ok=True)
        try:
            held = locked(job.private, wait=False)
        except Timeout:
            log.warning("%s: waiting for another command", printable(str(job.folder / job.name)))
            held = locked(job.private)
        with held:
            discard_staging(job)
            try:
                yield Results(job, provenance)
            finally:
                discard_staging(job)
    except MediaError:
        raise
    except OSError as error:
        raise MediaError(
            f"{job.source}: cannot write to {job.folder}: {cause_of(error)}"
        ) from error


def tidy_up(job: Job) -> None:
    """Clear what a killed command or an earlier release has left, unless the job is running."""
    if job.private.is_dir():
        with suppress(OSError), locked(job.private, wait=False):  # `Timeout` is an OSError
            discard_staging(job)
            upgrade(Manifest(job))


def tidy_folders(folders: Iterable[Path]) -> None:
    """`tidy_up` each job there that needs it, and tell of pictures that this brings to light."""
    digests = []
    for job in (job for folder in folders for job in jobs_in(folder)):
        if has_staging(job) or needs_upgrade(job):
            was_there = job.digest.exists()
            tidy_up(job)
            digests += [job.digest] * (job.digest.exists() and not was_there)
    if digests:
        log.warning(
            "pictures of faces were hidden in %s; until a report takes them in, they are in %s",
            Job.PRIVATE,
            printable(str(digests[0])) + " and the like" * (len(digests) > 1),
        )


def _as_kept(output: Output) -> Output:
    return replace(output, kept=True, link=output.link and f"../{output.link}")


def _is_taken(path: Path) -> bool:
    """Raises for a name that no file can have, which is better known before tracking than after."""
    try:
        path.lstat()
    except FileNotFoundError:
        return False
    return True
