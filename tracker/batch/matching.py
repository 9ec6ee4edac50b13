"""Who is who in two tables of one input, judged by where the faces are in each frame."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tracker.tables.reader import read_columns

POINTS = (8, 27, 36, 45, 48, 54)  # chin, bridge of the nose, and corners of the eyes and mouth
# Two fits are of one face if their middles are within this share of its size.
MAX_DISTANCE = 0.3
# The share of a new id's matched rows that must be one person's. Below it, the id mixes people.
MIN_PURITY = 0.9
# The share of the shorter track that must match, of the frames that both tables cover.
MIN_OVERLAP = 0.5
FRAME_SPACING = 1e7  # pixels, so that the nearest face is always one of the same frame


class Places(NamedTuple):
    """A table's faces."""

    frames: np.ndarray
    """Every frame that is listed, with a face or without."""
    frame: np.ndarray
    id: np.ndarray
    middle: np.ndarray
    size: np.ndarray

    def rows_per_id(self, frames: np.ndarray) -> Counter[int]:
        return Counter(self.id[np.isin(self.frame, frames)].tolist())

    def coordinates(self) -> np.ndarray:
        return np.column_stack([self.middle, FRAME_SPACING * self.frame])


def read_places(table: Path) -> Places:
    axes = [f"{axis}_{point}" for point in POINTS for axis in "xy"]
    columns = read_columns(table, ("frame", "face_id", *axes), ("frame", *axes))
    points = np.column_stack([columns[name] for name in axes]).reshape(-1, len(POINTS), 2)
    frame, ids = columns["frame"], np.nan_to_num(columns["face_id"]).astype(int)
    found = np.isfinite(points).all(axis=(1, 2)) & np.isfinite(frame)
    sizes = np.ptp(points[found], axis=1).max(axis=1)
    return Places(np.unique(frame), frame[found], ids[found], points[found].mean(axis=1), sizes)


def new_ids(old: Places, new: Places, names: Mapping[int, str]) -> dict[int, list[int]]:
    """For each old id, the new ids that are surely that person's. Old ids of one name are one."""
    from scipy.spatial import KDTree  # slow to import, and seldom needed

    distances, nearest = KDTree(old.coordinates()).query(new.coordinates())
    matched = distances < MAX_DISTANCE * new.size
    votes: dict[int, Counter[int]] = defaultdict(Counter)
    for new_id, old_id in np.column_stack([new.id[matched], old.id[nearest[matched]]]).tolist():
        votes[new_id][old_id] += 1
    old_rows, new_rows = old.rows_per_id(new.frames), new.rows_per_id(old.frames)
    moves = defaultdict(list)
    for new_id, counts in sorted(votes.items()):
        ((best, _),) = counts.most_common(1)
        name = names.get(best)
        person = [id for id in counts if names.get(id) == name] if name else [best]
        shared = sum(counts[id] for id in person)
        shorter = min(new_rows[new_id], sum(old_rows[id] for id in person))
        if shared >= MIN_PURITY * counts.total() and shared >= MIN_OVERLAP * shorter:
            for id in person:
                moves[id].append(new_id)
    return dict(moves)
