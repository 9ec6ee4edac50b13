"""Tracking a file: its frames with their faces, and `track_file` and `crop_file` on top of that."""

from collections import defaultdict
from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np

from tracker.crops.cropping import checked_size, crop_face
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


def crop_file(
    path: str | PathLike[str],
    part: str = "face",
    size: int | None = None,
    *,
    start: float = 0.0,
    end: float | None = None,
    fps: float = DEFAULT_RATE,
    **options: Any,
) -> dict[int, np.ndarray]:
    """What `lear track --crop` encodes: for each id, uint8 BGR (its rows, size, size, 3).

    `options` are `Tracker`'s.
    """
    size = checked_size(part, size)
    crops: dict[int, bytearray] = defaultdict(bytearray)  # stacking arrays would hold them twice
    with open_video(path, start, end, fps=fps) as video:
        for frame, faces in tracked(Tracker(**options), video):
            for face in faces:
                crops[face.id].extend(crop_face(frame, face, part, size).data)
    return {
        id: np.frombuffer(crops[id], np.uint8).reshape(-1, size, size, 3) for id in sorted(crops)
    }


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
