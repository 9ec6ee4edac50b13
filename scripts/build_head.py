"""Builds models/head.npz, the 3D face, from ICT-FaceKit alone.

python -m scripts.build_head ICT-FaceKit
"""

import json
import sys
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.spatial import Delaunay

from tracker import markup
from tracker.markup import CHIN, JAW, MIRROR, POINTS
from tracker.model_file import ModelFile, shipped_file

COMPONENTS = 12
PUPILS_MM = 63
VIEWS = 17
SURFACE_SPACING_MM, FOREHEAD_MM = 5, 30

# ICT-FaceKit's meshes start with the face, and that starts with its front, which has no ears.
FACE_VERTICES, FRONT_VERTICES = 9409, 6706
IDENTITIES = 100
# From its cm, with y up and z towards the viewer.
TO_CAMERA_AXES = np.array([10, -10, -10])
FLIP = np.array([-1, 1, 1])
EYE_CORNERS = [*markup.RIGHT_EYE_CORNERS, *markup.LEFT_EYE_CORNERS]

# Its landmarks are Multi-PIE's. iBUG's lie on the brows and not above them, reach the nostrils'
# wings, and start lower on the ear. These are the moves on the right side: x and y in mm.
MOVES = {
    **dict.fromkeys(markup.RIGHT_BROW, (0, 7)),
    markup.RIGHT_NOSTRIL: (-2, -3),
    markup.RIGHT_NOSTRIL + 1: (-1, -1),
    markup.RIGHT_EAR: (0, 4),
    markup.RIGHT_EAR + 1: (0, 2),
}
# The standard deviation of each expression that moves the points; both sides move together.
EXPRESSIONS = {
    "jawOpen": 0.2,
    "jawForward": 0.8,  # some jaws drop straight down, where jawOpen swings back
    "mouthSmile": 0.5,
    "mouthFrown": 0.2,
    "mouthUpperUp": 0.25,
    "mouthLowerDown": 0.25,
    "mouthStretch": 0.2,
    "mouthPucker": 0.2,
    "mouthFunnel": 0.15,
    "mouthLeft": 0.08,
    "mouthRight": 0.08,
    "browDown": 0.4,
    "browInnerUp": 0.3,
    "browOuterUp": 0.3,
}
MEAN_SMILE = 0.3


def read_vertices(path: Path) -> np.ndarray:
    """The face's vertices (n, 3), in mm in the camera's axes."""
    with path.open() as file:
        lines = islice((line for line in file if line.startswith("v ")), FACE_VERTICES)
        return np.loadtxt(lines, usecols=(1, 2, 3)) * TO_CAMERA_AXES


def read_face_kit(folder: Path) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The mean face (n, 3), its independent deviations (m, n, 3), and the landmarks' vertices."""
    neutral = read_vertices(folder / "generic_neutral_mesh.obj")

    def deviation(name: str) -> np.ndarray:
        files = [*folder.glob(f"{name}_[LR].obj")] or [folder / f"{name}.obj"]
        return np.sum([read_vertices(file) - neutral for file in files], axis=0)

    deviations = [deviation(f"identity{number:03}") for number in range(IDENTITIES)]
    deviations += [spread * deviation(name) for name, spread in EXPRESSIONS.items()]
    landmarks = json.loads((folder / "vertex_indices.json").read_text())["idx_to_landmark_verts"]
    for point, (x, y) in MOVES.items():
        landmarks[point] = nearest(neutral, neutral[landmarks[point]] + (x, y, 0))
        landmarks[MIRROR[point]] = nearest(neutral, neutral[landmarks[point]] * FLIP)
    return neutral + MEAN_SMILE * deviation("mouthSmile"), np.array(deviations), np.array(landmarks)


def nearest(vertices: np.ndarray, place: np.ndarray) -> int:
    return int(np.linalg.norm(vertices - place, axis=1).argmin())


def point_noise() -> np.ndarray:
    noise = np.full(POINTS, 1.7)
    noise[[*markup.RIGHT_BROW, *markup.LEFT_BROW]] = 3
    noise[list(JAW)] = 4.5
    noise[CHIN - 3 : CHIN + 4] = 8  # or an opening jaw tips the head
    noise[EYE_CORNERS] = 1  # tendons tie them to the skull
    noise[markup.UPPER_LIDS] = 20  # they blink
    noise[markup.LEFT_MOUTH_CORNER + 1 : markup.INNER_LIPS[0]] = noise[markup.LOWER_LIP] = 4
    return noise


def surface_vertices(mean: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """The jaw, and the foremost vertex in each cell of a grid that reaches up the forehead."""
    points = mean[landmarks, :2]
    forehead = points[[*markup.RIGHT_BROW, *markup.LEFT_BROW]] - (0, FOREHEAD_MM)
    inside = Delaunay(np.concatenate([points, forehead])).find_simplex(mean[:, :2]) >= 0
    inside &= mean[:, 2] < mean[landmarks, 2].max()
    by_depth = np.flatnonzero(inside)[mean[inside, 2].argsort()]
    cells = np.round(mean[by_depth, :2] / SURFACE_SPACING_MM).astype(int)
    return np.union1d(
        by_depth[np.unique(cells, axis=0, return_index=True)[1]], landmarks[list(JAW)]
    )


def standardised(shapes: np.ndarray) -> np.ndarray:
    """A mean and its deviations (1 + m, n, 3), whose first 68 vertices are the landmarks.

    The origin is the middle of the mean's landmarks. Every face that they can make has its pupils
    63 mm apart and its eyes where the mean has them, so no expression moves the origin.
    """
    shapes = shapes - shapes[:, :POINTS].mean(axis=1, keepdims=True)
    pupils = (shapes[:, markup.LEFT_EYE, 0] - shapes[:, markup.RIGHT_EYE, 0]).mean(axis=1)
    shapes[1:] -= (pupils[1:] / pupils[0])[:, None, None] * shapes[0]
    shapes[1:] -= shapes[1:, EYE_CORNERS].mean(axis=1, keepdims=True)
    return shapes * PUPILS_MM / pupils[0]


def principal_components(shapes: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The mean, and the mixes of deviations that move the landmarks most against their noise."""
    mean, deviations = shapes[0], shapes[1:]
    weights = 1 / noise[:, None]
    moves = (deviations[:, :POINTS] * weights).reshape(len(deviations), -1)
    # The fit has its own scale and shift, so no component is spent on those.
    free = np.reshape([mean[:POINTS] * weights, *(axis * weights for axis in np.eye(3))], (4, -1))
    moves -= moves @ np.linalg.pinv(free) @ free
    mixes = np.linalg.svd(moves, full_matrices=False)[0][:, :COMPONENTS]
    return np.concatenate([[mean], np.tensordot(mixes.T, deviations, 1)])


def outline(mean: np.ndarray, landmarks: np.ndarray) -> np.ndarray:
    """(views, 17, 3): the move of each far jaw point to the cheek's outline at its own height."""
    front, moves = mean[:FRONT_VERTICES], np.zeros((VIEWS, len(JAW), 3))
    mouth_corner = mean[landmarks[markup.RIGHT_MOUTH_CORNER], 0]
    for point in JAW[:CHIN]:
        start = mean[landmarks[point]]
        level = (abs(front[:, 1] - start[1]) < 2.5) & (front[:, 2] <= start[2])
        # Lips and nose stand out further in profile, but are no part of the jaw's line.
        cheek = front[level & (front[:, 0] <= max(start[0], mouth_corner))]
        for view, sin_yaw in enumerate(np.linspace(-1, 1, VIEWS)):
            if sin_yaw > 0:
                reach = -cheek[:, 0] * np.sqrt(1 - sin_yaw**2) - cheek[:, 2] * sin_yaw
                soft_max = np.exp((reach - reach.max()) / 0.5)
                moves[view, point] = np.average(cheek, axis=0, weights=soft_max) - start
    return moves + moves[::-1, ::-1] * FLIP


def build(folder: Path) -> dict[str, np.ndarray]:
    mean, deviations, landmarks = read_face_kit(folder)
    kept = np.concatenate([landmarks, surface_vertices(mean, landmarks)])
    # With each deviation's mirror image beside it, a mirrored face gets the mirrored pose.
    twins = [nearest(mean, vertex * FLIP) for vertex in mean[kept]]
    both = np.concatenate([deviations[:, kept], deviations[:, twins] * FLIP]) / np.sqrt(2)
    noise = point_noise()
    basis = principal_components(standardised(np.concatenate([[mean[kept]], both])), noise)
    scale = np.ptp(basis[0, :POINTS, 0]) / np.ptp(mean[landmarks, 0])
    shapes = {
        "basis": basis[:, :POINTS],
        "surface": basis[:, POINTS:],
        "outline": scale * outline(mean, landmarks),
    }
    arrays = {name: shape.transpose(0, 2, 1) for name, shape in shapes.items()} | {"noise": noise}
    return {name: array.astype(np.float32) for name, array in arrays.items()}


if __name__ == "__main__":
    ModelFile("head", {}, build(Path(sys.argv[1]) / "FaceXModel")).write(shipped_file("head.npz"))
