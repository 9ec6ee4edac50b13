"""Model-made labels for faces that have only a box."""

from collections.abc import Sequence

import numpy as np

from tracker import markup
from tracker.geometry import transform
from tracker.landmarks import crop
from tracker.media.read.photo import read_photo
from tracker.training.data.labels import BoxedFace
from tracker.training.data.views import View, canvas_placement, cut_canvas, in_crop
from tracker.training.net.network import Voter
from tracker.training.net.validation import search
from tracker.training.run import Arrays, Run

# The least certain faces are left out.
KEPT = 0.93
# A face is seen at each of these zooms, and mirrored: the mean is better than any one look.
ZOOMS = (0.92, 1.0, 1.08)
CHUNK = 500


def model_labels(faces: Sequence[BoxedFace], voter: Voter, typical: View, run: Run) -> Arrays:
    """The `index`, `points` and `visible` of the faces that `voter` is sure of.

    `typical` is a stack of labelled faces.
    """
    seed, lean = in_crop(typical.points).mean(axis=0), lean_of(voter, typical)
    starts = run.progress(range(0, len(faces), CHUNK), "Labelling")
    found = np.concatenate([_labelled(faces[i : i + CHUNK], voter, seed, lean) for i in starts])
    for face, labels in zip(faces, found, strict=True):
        _apply_hint(face.shows, labels)
    doubt = found[..., 2].mean(axis=1) * [face.shows != "masks" for face in faces]
    index = np.sort(np.argsort(doubt)[: max(round(KEPT * len(faces)), 1)])
    return {"index": index, "points": found[index, :, :2], "visible": found[index, :, 3]}


def lean_of(voter: Voter, faces: View) -> np.ndarray:
    """(68, 2): how far the points that `voter` places lie from those it places in a mirror."""
    seed = in_crop(faces.points).mean(axis=0)
    direct, mirrored = _both_ways(voter, faces.picture, seed)
    return np.median(direct - mirrored, axis=0)[:, :2]


def _both_ways(
    voter: Voter, canvases: np.ndarray, seed: np.ndarray, zoom: float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """`search` (n, 68, 4) of the canvases, and that of their mirror images, mirrored back."""
    mirrored = search(voter, canvases[:, :, ::-1].copy(), seed, zoom)[:, markup.MIRROR]
    mirrored[..., 0] = crop.SIZE - 1 - mirrored[..., 0]
    return search(voter, canvases, seed, zoom), mirrored


def _labelled(
    faces: Sequence[BoxedFace], voter: Voter, seed: np.ndarray, lean: np.ndarray
) -> np.ndarray:
    """(n, 68, 4): `search`, in each picture's pixels."""
    images = [read_photo(face.picture) for face in faces]
    # Detectors' boxes take in the forehead.
    boxes = [box._replace(top=box.top + 0.2 * (box.bottom - box.top)) for _, box, *_ in faces]
    placements = [crop.place_on_box(box, 0.0, 1.0) for box in boxes]

    def canvases() -> np.ndarray:
        pairs = zip(images, placements, strict=True)
        return np.stack([cut_canvas(image, canvas_placement(place)) for image, place in pairs])

    def in_pictures(found: np.ndarray) -> np.ndarray:
        for face, placement in zip(found, placements, strict=True):
            face[:, :2] = transform(placement, np.ascontiguousarray(face[:, :2]))
        return found

    for _ in range(2):
        found = in_pictures(search(voter, canvases(), seed))
        placements = [crop.place_on_points(np.ascontiguousarray(f[:, :2]), 1.0) for f in found]
    registered = canvases()
    looks = np.array([_both_ways(voter, registered, seed, zoom) for zoom in ZOOMS])
    looks[:, 1, ..., :2] += lean
    return in_pictures(looks.mean(axis=(0, 1)))


def _apply_hint(shows: str, labels: np.ndarray) -> None:
    """Correct a face's labels (68, 4), in place, by what its table says that it shows."""
    if shows == "shut_eyes":
        gap = labels[markup.LOWER_LIDS, :2] - labels[markup.UPPER_LIDS, :2]
        labels[markup.UPPER_LIDS, :2] += 0.65 * gap
        labels[markup.LOWER_LIDS, :2] -= 0.2 * gap
    elif shows == "masks":
        labels[[*markup.OUTER_LIPS, *markup.INNER_LIPS], 3] = 0
