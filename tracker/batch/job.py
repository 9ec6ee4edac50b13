"""One input, from its frames to its finished files."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from tracker.batch.names import check_names
from tracker.batch.outputs import file_name, writer
from tracker.batch.provenance import described, modified, provenance_of
from tracker.batch.request import Job, Outcome, Request
from tracker.batch.results import claim
from tracker.errors import InputError, MediaError
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.media.read.video import Video, open_video
from tracker.pipeline.files import tracked
from tracker.pipeline.loop import Sink, run
from tracker.pipeline.settings import Settings
from tracker.tables.writers import JsonLinesWriter
from tracker.tracking.tracker import Tracker

Progress = Callable[[float], None]
"""Takes the share of an input that has been done."""

_kept = threading.local()


def process(job: Job, request: Request, progress: Progress = lambda _: None) -> Outcome:
    """Write whichever of the job's outputs are missing. The input's faults go in the outcome."""
    tracker = _reused_tracker(request.settings)
    try:
        return _write_missing(_Pass(job, request, tracker, progress))
    except MediaError as error:
        failure = Outcome(job, error=str(error))
    except InputError as error:
        failure = Outcome(job, error=f"{job.source}: {error}")
    except Exception as error:  # one input must not end a night's work
        failure = Outcome(job, error=f"{job.source}: failed with {type(error).__name__}: {error}")
    if "overlay" not in request.outputs:
        return failure
    # The overlay may be the cause even of another file's failure: it fills a disk fastest.
    return process(job, request.without_overlay(), progress).after(failure)


def stream(job: Job, request: Request, file: TextIO) -> Outcome:
    """Write JSON Lines to `file`, and nothing else."""
    tracking = _Pass(job, request, _reused_tracker(request.settings), lambda _: None)
    try:
        with tracking.open() as video:
            return tracking.run(video, [JsonLinesWriter(file, str(job.source))])
    except MediaError as error:
        return Outcome(job, error=str(error))


class _Pass:
    """One reading of an input."""

    def __init__(self, job: Job, request: Request, tracker: Tracker, progress: Progress) -> None:
        self.job, self.request = job, request
        self._tracker, self._progress = tracker, progress
        self._outcome = Outcome(job)

    def open(self) -> Video:
        return open_video(
            self.job.source, self.request.start, self.request.end, fps=self.request.fps
        )

    def run(self, video: Video, sinks: Iterable[Sink]) -> Outcome:
        run(self._counted(video), sinks)
        return self._outcome

    def _counted(self, video: Video) -> Iterator[tuple[Frame, list[Face]]]:
        """A reading error ends the frames normally, so that the rows so far are kept."""
        outcome, start = self._outcome, self.request.start
        span = min(self.request.end or math.inf, video.duration or math.inf) - start
        try:
            for frame, faces in tracked(self._tracker, video):
                outcome.count(frame.index, bool(faces))
                if outcome.frames % 16 == 0 and span > 0:
                    self._progress(min((frame.time - start) / span, 1))
                yield frame, faces
        except MediaError as error:
            outcome.error = str(error)


def _write_missing(tracking: _Pass) -> Outcome:
    job, request = tracking.job, tracking.request
    provenance = provenance_of(job.source, request)
    with tracking.open() as video, claim(job, provenance) as results:
        if not (kinds := results.manifest.missing(request.outputs, provenance)):
            return Outcome(job, skipped=True)
        results.check(filter(None, (file_name(kind, job) for kind in kinds)))
        if "pts" in kinds and (labels := results.manifest.latest("pts")):
            results.check(labels.files)  # the new names are not known yet, but much the same
        if "csv" in kinds:
            check_names(results.manifest)
        sinks = (writer(kind, results.staging(kind), job, video) for kind in kinds)
        outcome = tracking.run(video, sinks)
        if not outcome.error and modified(job.source) != provenance.modified:
            outcome.error = f"{job.source}: it changed while it was read"
        if outcome.error and results.has_complete_table():
            return Outcome(job, error=f"{outcome.error}; the complete results from before stay")
        if outcome.frames:
            results.publish(outcome.covers, complete=not outcome.error)
            outcome.kept, outcome.notes = results.kept, results.notes
    return outcome


def _reused_tracker(settings: Settings) -> Tracker:
    """One a thread, because making it takes longer than a short clip does."""
    description = described(settings)
    if getattr(_kept, "description", None) != description:
        _kept.tracker, _kept.description = settings.tracker(), description
    return _kept.tracker
