"""Head pose: its error beside MediaPipe's on report-only data, its steadiness, and its time."""

import csv
import timeit
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import pdist

from benchmarks.common import best_match, clip, options, table
from benchmarks.peers import MediaPipe
from tracker import Camera, Landmarker, Pose, Tracker, track_file
from tracker.face import Box
from tracker.markup import LEFT_EYE_CORNERS, RIGHT_EYE_CORNERS, lid_opening
from tracker.pose.head import estimate_head

STEADY_CLIPS = ("speech.mpg", "blinks.mp4", "webcam_talking.mp4", "profile_turn.avi")
TALKING_CLIPS = ("speech.mpg", "portrait_1080p.mp4", "webcam_talking.mp4", "webcam.mp4")


def centred(image: np.ndarray, box: np.ndarray) -> tuple[np.ndarray, Box]:
    """The photos come from long lenses, so each is padded until its box is in the middle."""
    x, y = (np.array(image.shape[1::-1]) - box[:2] - box[2:]).round().astype(int).tolist()
    padded = cv2.copyMakeBorder(
        image, max(y, 0), max(-y, 0), max(x, 0), max(-x, 0), cv2.BORDER_CONSTANT
    )
    return padded, Box(*(box + [max(x, 0), max(y, 0)] * 2))


def error(data: Path, model: str) -> None:
    landmarker, ours, theirs, truth = Landmarker(model), [], [], []
    with (data / "pose" / "angles.csv").open() as file, MediaPipe(data, pose=True) as peer:
        for row in csv.DictReader(file):
            corners = np.array([float(row[name]) for name in Box._fields])
            image, box = centred(cv2.imread(str(data / "pose" / row["file"])), corners)
            truth.append([float(row[name]) for name in ("pitch", "yaw", "roll")])
            ours.append(landmarker.fit(image, box).pose.angles)
            meshes, rotations = peer.meshes(image)
            best = best_match(box, [mesh[:, :2] for mesh in meshes])
            theirs.append(
                [np.nan] * 3 if best is None else Pose(rotations[best], np.zeros(3)).angles
            )
    ours, theirs = np.abs((np.subtract([ours, theirs], truth) + 180) % 360 - 180)
    found = np.isfinite(theirs[:, 0])
    rows = {
        "MediaPipe, faces it finds": theirs[found],
        "lear-tracker, the same faces": ours[found],
        "lear-tracker, all faces": ours,
    }
    table(
        ("Pose error, degrees", "Faces", "Pitch", "Yaw", "Roll", "Mean"),
        ((name, len(e), *e.mean(axis=0), e.mean()) for name, e in rows.items()),
    )


def jitter(series: np.ndarray) -> float:
    """The median length of the second difference of vectors (frames, ..., axes)."""
    return float(np.median(np.linalg.norm(np.diff(series, 2, axis=0), axis=-1)))


def steadiness(data: Path, model: str) -> None:
    def row(name: str):
        tracker = Tracker(model, max_faces=1)
        faces = [face for frame in clip(data, name, 150) for face in tracker.update(*frame)]
        solid = np.array([face.points_3d for face in faces])
        distance = np.median(solid[..., 2])
        return (
            name,
            jitter(solid[..., :2] / solid[..., 2:] * distance),
            jitter(solid - solid.mean(axis=1, keepdims=True)),
            100 * jitter(solid[..., 2:].mean(axis=1)) / distance,
            jitter(np.array([face.pose.angles for face in faces])),
        )

    header = ("Jitter", "Points, mm", "3D points about their mean, mm", "Distance, %", "Degrees")
    table(header, map(row, STEADY_CLIPS))


def drift(data: Path, model: str) -> None:
    """How far the eyes' corners wander in the head's axes: the distance between their extremes."""

    def row(name: str):
        tracks = track_file(data / "video" / name, model=model, max_faces=1)
        face = tracks.of(tracks.ids[0])
        solid = face.points_3d[:, [*RIGHT_EYE_CORNERS, *LEFT_EYE_CORNERS]]
        corners = (solid - face.translation[:, None]) @ face.rotation
        # A blink really does pull the outer corners down.
        lids = lid_opening(face.points)
        open_eyed = corners[lids > 0.8 * np.median(lids)]
        worst = max(pdist(open_eyed[:, corner]).max() for corner in range(4))
        return name, len(corners), pdist(corners.mean(axis=1)).max(), worst

    header = ("Drift, mm", "Frames", "Middle of the eye corners", "Worst corner, between blinks")
    table(header, map(row, TALKING_CLIPS))


def time(data: Path, model: str) -> None:
    image = clip(data, STEADY_CLIPS[0], 1)[0][0]
    face = Landmarker(model).detect(image)[0]
    given = face.points.copy(), face.confidence.copy(), Camera(), *image.shape[1::-1], 1.0
    best = min(timeit.repeat(lambda: estimate_head(*given), number=100, repeat=30))
    print(f"\nPose and 3D points take {1e4 * best:.0f} microseconds a face.")


SECTIONS = {f.__name__: f for f in (error, steadiness, drift, time)}

if __name__ == "__main__":
    given = options(__doc__, SECTIONS, "default").parse_args()
    for section in given.only:
        SECTIONS[section](given.data, given.model)
