"""Builds models/head.npz, the deformable 3D face, from labelled faces and MediaPipe's depth.

unshare -n python -m scripts.build_head $DATA
"""

import sys
from pathlib import Path

import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.spatial.transform import Rotation

from benchmarks.peers import MediaPipe
from scripts.refine_head import PUPILS_MM, refined
from tracker import Landmarker, markup
from tracker.media.read.photo import read_photo
from tracker.model_file import ModelFile, shipped_file
from tracker.picture import ArrayPicture
from tracker.tracking.identity import SIDE, texture
from tracker.training.data.datasets import Sample, read_dataset, split_by_photo
from tracker.training.data.labels import read_boxes
from tracker.training.data.views import registered

DEVIATIONS = 14
MESH = 468  # the rest of MediaPipe's vertices are the irises
RIGID = [0, 1, 15, 16, *markup.NOSE_BRIDGE, *markup.NOSE_BASE, 36, 39, 42, 45]


def observe(data: Path, faces: list[Sample]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the training faces that MediaPipe fits well: labels, meshes and rotations."""
    seen = []
    with MediaPipe(data, pose=True) as peer:
        for sample in faces:
            for mesh, rotation in zip(*peer.meshes(sample.image()), strict=True):
                error = np.linalg.norm(peer.to_68 @ mesh[:, :2] - sample.points, axis=1).mean()
                if error < 0.05 * markup.eye_distance(sample.points):
                    seen.append((sample.points, mesh[:MESH], rotation))
    return tuple(map(np.array, zip(*seen, strict=True)))


def standardise(shapes: np.ndarray) -> np.ndarray:
    """Shapes (n, points, 3) with their rigid points about zero and their pupils 63 mm apart."""
    pupils = shapes[:, markup.LEFT_EYE].mean(axis=1) - shapes[:, markup.RIGHT_EYE].mean(axis=1)
    centred = shapes - shapes[:, RIGID].mean(axis=1, keepdims=True)
    return centred * (PUPILS_MM / np.linalg.norm(pupils, axis=1))[:, None, None]


def build(labels: np.ndarray, meshes: np.ndarray, rotations: np.ndarray) -> dict[str, np.ndarray]:
    frontal = Rotation.from_matrix(rotations).magnitude() < np.radians(12)
    gaps = labels[frontal, :, None] - meshes[frontal, None, :, :2]
    nearest = np.linalg.norm(gaps, axis=-1).mean(axis=0).argmin(axis=1)
    labelled = np.concatenate([labels, meshes[:, nearest, 2:]], axis=2)
    upright = np.concatenate([labelled, meshes], axis=1) @ rotations
    shapes = standardise(upright)
    # A turned face's jaw is labelled on its outline, so the jaw follows the mesh instead.
    on_mesh = shapes[:, markup.POINTS + nearest[:17]]
    shapes[:, :17] = on_mesh + (shapes[frontal, :17] - on_mesh[frontal]).mean(axis=0)

    flipped = shapes * (-1, 1, 1)
    mean = shapes.mean(axis=0)[markup.POINTS :]
    twin = np.linalg.norm(mean[:, None] - mean * (-1, 1, 1), axis=-1).argmin(axis=1)
    shapes = np.concatenate([shapes, flipped[:, [*markup.MIRROR, *(markup.POINTS + twin)]]])
    mean = shapes.mean(axis=0)
    deviations = (shapes - mean).reshape(len(shapes), -1)
    mixes = np.linalg.svd(deviations[:, : 3 * markup.POINTS], full_matrices=False)[0]
    basis = (mixes[:, :DEVIATIONS].T @ deviations / np.sqrt(len(shapes))).reshape(-1, *mean.shape)
    modes = np.concatenate([[mean - mean[: markup.POINTS].mean(axis=0)], basis]).transpose(0, 2, 1)

    noise = np.full(markup.POINTS, 1.5)
    noise[[*markup.RIGHT_BROW, *markup.LEFT_BROW]] = 3
    noise[list(markup.JAW)] = 4
    noise[[37, 38, 43, 44]] = 20  # the upper lids blink
    noise[[55, 56, 57, 58, 59, 65, 66, 67]] = 4
    return {
        "modes": modes[..., : markup.POINTS].astype(np.float32),
        "relief": modes.astype(np.float32),
        "noise": noise.astype(np.float32),
    }


def flat_faces(data: Path, faces: list[Sample]) -> tuple[np.ndarray, np.ndarray]:
    """Points and their visibility: labelled faces, and model-labelled ones for real profiles."""
    landmarker = Landmarker()
    wild = (
        landmarker.fit(read_photo(path), box)
        for path, box in read_boxes(data / "wild" / "boxes.csv")
    )
    rows = [(face.points, face.visibility) for face in wild if face.score > 0.95]
    rows += [(face.points, np.ones(markup.POINTS)) for face in faces]
    return tuple(map(np.array, zip(*rows, strict=True)))


def common_face(faces: list[Sample]) -> dict[str, np.ndarray]:
    """What `tracker.tracking.identity` needs: a grid that bends with the points, and its mean."""
    mean = np.mean([registered(face.points) for face in faces], axis=0)
    places = np.stack(np.meshgrid(np.linspace(14, 81, SIDE), np.linspace(4, 82, SIDE)), axis=-1)
    spline = RBFInterpolator(mean, np.eye(markup.POINTS), smoothing=300)
    grid = spline(places.reshape(-1, 2)).astype(np.float32)
    textures = [texture(ArrayPicture(face.image()), face.points, grid) for face in faces]
    return {"grid": grid, "texture": np.mean(textures, axis=0)}


if __name__ == "__main__":
    data = Path(sys.argv[1])
    training, _ = split_by_photo(read_dataset([data / "300w" / "train"]))
    arrays = build(*observe(data, training)) | common_face(training)
    arrays["modes"] = refined(arrays["modes"], arrays["noise"], *flat_faces(data, training))
    ModelFile("head", {}, arrays).write(shipped_file("head.npz"))
