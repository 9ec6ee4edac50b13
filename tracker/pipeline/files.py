"""Tracking a file: its frames with their faces, and `track_file` on top of that."""

from collections.abc import Iterator
from os import PathLike
from typing import Any

from tracker.defaults import DEFAULT_RATE
from tracker.media.frame import Frame
from tracker.media.read.files import is_photo
from tracker.media.read.video import Video, open_video
from tracker.pipeline.loop import Tracked, run
from tracker.tables.tracks import Tracks, tracks_of
from tracker.tables.writers import Table
from tracker.tracking.offline import track_ahead
from tracker.tracking.tracker import Tracker


def track_file(
    path: str | PathLike[str],
    model: str | PathLike[str] = "default",
    *,
    start: float = 0.0,
    end: float | None = None,
    fps: float = DEFAULT_RATE,
    **options: Any,
) -> Tracks:
    """Track anything that `open_video` opens, as `lear track` does. `options` are `Tracker`'s."""
    table = Table()
    with open_video(path, start, end, fps=fps) as video:
        run(tracked(Tracker(model, **options), video), [table])
    return tracks_of(table.take())


def tracked(tracker: Tracker, video: Video) -> Tracked:
    """Every frame with its faces. A photo gets the full search for faces at once."""
    if is_photo(video.path):
        return ((frame, tracker.photo(frame)) for frame in video)
    tracker.reset()
    return track_ahead(tracker, _kept_small(video))


def _kept_small(video: Video) -> Iterator[Frame]:
    """Frames wait in the look-ahead, where the detector's colour pictures would fill memory."""
    for frame in video:
        yield frame
        frame.drop_image()
