"""The manifests of releases 0.1.0 and 0.2.0, read as today's."""

import json
import re
from pathlib import Path, PureWindowsPath
from typing import Any

from tracker.batch.provenance import place_of, stamp
from tracker.batch.request import Job

FORMAT_1_FILE = "record.json"

Stored = dict[str, Any]
"""An `Output` as JSON."""


def from_format_1(job: Job) -> list[Stored]:
    """It has no hash of a file, nor of an input's content alone, so its results are all kept."""
    record = json.loads((job.private / FORMAT_1_FILE).read_bytes())
    outputs: list[Stored] = [
        {
            "kind": kind,
            "provenance": {
                "build": "0.1.0",
                "source": record["input"],
                "modified": (output["origin"] or {}).get("input", ""),
            },
            "covers": [],
            "complete": bool(output["origin"]),
            "files": files,
        }
        for kind, output in record["outputs"].items()
        for files in (output.get("older", {}), output["files"])
    ]
    listed = [(job.folder / name, file) for old in outputs for name, file in old["files"].items()]
    if not any(stamp(path) == tuple(file) for path, file in listed):  # a copy, with its own times
        for path, file in listed:
            _, file[1] = stamp(path) or (0, 0)
    return from_format_2(job, outputs)


def from_format_2(job: Job, outputs: list[Stored]) -> list[Stored]:
    """It names each input by its absolute path, and does not say which results were set aside."""
    tables = [output["provenance"] for output in outputs if output["kind"] == "csv"]
    for output in outputs:
        provenance = output["provenance"]
        if output["kind"] == "pts":
            output["link"] = provenance["source"]
            # Drafts that a later run moved away stayed listed, as if the user had deleted them.
            output["pending"] = bool(tables) and provenance != tables[-1]
        elif output["kind"] == "page":  # its list of errors is in the page too
            output["files"].pop(f"{job.private.relative_to(job.folder).as_posix()}/errors.json", 0)
    for output in outputs:
        path = output["provenance"]["source"]
        source = PureWindowsPath(path)  # takes either kind of slash
        output["provenance"] |= {"source": source.name, "place": path and place_of(path)}
        output["kept"] = _was_kept(job, source)
    return outputs


def _was_kept(job: Job, source: PureWindowsPath) -> bool:
    """Such a folder's job has a manifest in the folder above, and no input from one of its name."""
    folder = Path(job.folder).resolve()
    return (
        bool(re.fullmatch(r"earlier-\d+", folder.name))
        and source.parent.name != folder.name
        and Job(job.source, folder.parent, job.name).private.is_dir()
    )
