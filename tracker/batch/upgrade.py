"""Bringing an earlier release's hidden folder up to date. It held faces and absolute paths."""

from dataclasses import replace
from pathlib import Path

from tracker.atomic import atomic_write
from tracker.batch.links import link_file, link_to, write_link_file
from tracker.batch.manifest import Manifest, Output, Written
from tracker.batch.old_manifests import FORMAT_1_FILE
from tracker.batch.request import Job

OLD_DIGEST = "digest.json"
OLD_FILES = (FORMAT_1_FILE, OLD_DIGEST, "errors.json")


def needs_upgrade(job: Job) -> bool:
    return Manifest(job).is_old or any((job.private / name).exists() for name in OLD_FILES)


def upgrade(manifest: Manifest) -> None:
    """Call it with the job's lock. The results themselves are not touched."""
    job = manifest.job
    if manifest.is_old:
        manifest.write([_upgraded(output, manifest) for output in manifest.outputs])
    if manifest.outputs:  # one that could not be read may be readable tomorrow
        for name in OLD_FILES:
            (job.private / name).unlink(missing_ok=True)


def _upgraded(output: Output, manifest: Manifest) -> Output:
    job, files = manifest.job, dict(output.files)
    for name, file in files.items():
        if not file.sha256 and manifest.is_unchanged(output, name):
            files[name] = Written.of(job.folder / name)
    if output.kind == "report":
        files = _digest_in_sight(job) if output is manifest.latest("report") else {}
    link = output.link and link_to(Path(output.link), job)
    if output.link and not link and not output.kept and not link_file(job).exists():
        with atomic_write(link_file(job)) as unfinished:
            write_link_file(unfinished, Path(output.link))
        files[link_file(job).name] = Written.of(link_file(job))
    return replace(output, files=files, link=link)


def _digest_in_sight(job: Job) -> dict[str, Written]:
    """The pictures wait beside their table, until a report takes them in."""
    hidden = job.private / OLD_DIGEST
    if not (hidden.is_file() and job.table.exists()):
        return {}
    pictures = hidden.read_bytes()
    if job.digest.exists() and job.digest.read_bytes() != pictures:  # the user's own file
        return {}
    with atomic_write(job.digest) as unfinished:
        unfinished.write_bytes(pictures)
    return {job.digest.name: Written.of(job.digest)}
