"""Looks and smiles: against a model-labelled list, and in scenes with a known geometry."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from benchmarks.common import options, table
from tracker import Box, Camera, Landmarker, Tracks, summarise, track_file
from tracker.face import bounds
from tracker.study.looks import IN_LINE, looked_at
from tracker.study.measurable import sure_of_gaze
from tracker.study.people import Observed, observe
from tracker.study.signals import recording_of
from tracker.tables.schema import rows_at
from tracker.tables.tracks import tracks_of

HEADER = ("True", "Measured", "Found", "False", "Precision", "Recall", "Where measured")
SIZE, PEOPLE, SCENES = (1920, 1080), 24, 200
# The degrees by which each view's sitter faces the picture's right.
VIEWS = {"left_3quarter": -45, "front": 0, "right_3quarter": 45}


def scores(tally: Counter[str]) -> tuple:
    true, measured, found, false = (tally[key] for key in ("true", "measured", "found", "false"))
    shares = (found / whole if whole else "" for whole in (found + false, true, measured))
    return true, measured, found, false, *shares


def count(tally: Counter[str], true: bool, measured: bool, given: bool, right: bool) -> None:
    """`right` is whether what was `given` is the true event, and not one towards someone else."""
    tally.update(true=true, measured=true and measured)
    tally.update(found=given and right, false=given and not right)


def id_at(tracks: Tracks, frame: int, x: str, y: str, size: str) -> int | None:
    rows = np.flatnonzero((tracks.frame == frame - 1) & (tracks.id >= 0))
    middles = (tracks.points[rows].min(axis=1) + tracks.points[rows].max(axis=1)) / 2
    near = rows[np.hypot(*(middles - (float(x), float(y))).T) < 0.35 * float(size)]
    return int(tracks.id[near[0]]) if len(near) else None


def is_measured(observed: Observed, part: str, frame: int) -> bool:
    measurable = observed.parts[part]
    return not measurable.reason and any(frame in own.frame for _, own in measurable.stretches)


def footage(large: Path) -> None:
    lines = Path(__file__).with_name("looks_and_smiles.csv").read_text().splitlines()
    clips, tallies = defaultdict(list), defaultdict(Counter)
    for label in csv.DictReader(line for line in lines if not line.startswith("#")):
        clips[label["clip"]].append(label)
    for clip, labels in clips.items():
        tracks = track_file(next((large / "footage").glob(f"{clip}.*")))
        everyone = {o.person.face_id: o for o in observe(clip, recording_of(tracks), {})}
        for label in labels:
            frame = int(label["frame"])
            observed = everyone.get(id_at(tracks, frame, label["x"], label["y"], label["size"]))
            events = observed.events if observed else []
            now = {e.event: e for e in events if e.first_frame <= frame <= e.last_frame}
            for kind, part in (("smile", "mouth"), ("look", "gaze")):
                right = true = label[kind] == "yes"
                if true and kind == "look" and kind in now:
                    place = label["towards_x"], label["towards_y"], label["size"]
                    right = now[kind].towards == id_at(tracks, frame, *place)
                if label[kind]:
                    measured = bool(observed) and is_measured(observed, part, frame)
                    count(tallies[kind], true, measured, kind in now, right)
    table(("In footage", *HEADER), ((kind, *scores(tallies[kind])) for kind in tallies))


def lenses(large: Path) -> None:
    def row(name: str) -> tuple:
        clip = large / "footage" / name
        summaries = (summarise(track_file(clip, camera=Camera(fov=f))) for f in (50, None, 80))
        return name, *(sum(p.looking_seconds or 0.0 for p in each.people) for each in summaries)

    header = ("Seconds of looks", "At 50°", "With no camera", "At 80°")
    table(header, map(row, ("three_people.avi", "card_table.mp4")))


class Sitter(NamedTuple):
    """A studio photo of a head, with the face in its middle."""

    image: np.ndarray
    points: np.ndarray
    turn: float


def sitters(large: Path, landmarker: Landmarker) -> tuple[list[Sitter], float]:
    """And the mm in a pixel. All share one scale, so that heads keep their own sizes."""
    found, pupils = [], []
    for view, turn in VIEWS.items():
        for path in sorted((large / "london" / f"neutral_{view}").glob("*.jpg"))[:PEOPLE]:
            photo = cv2.imread(str(path), cv2.IMREAD_REDUCED_COLOR_4)
            face = landmarker.detect(photo)[0]
            middle = face.points.mean(axis=0)
            head = cv2.getRectSubPix(photo, (201, 201), middle.tolist())
            found.append(Sitter(head, face.points - middle + 100, turn))
            pupils += [np.linalg.norm(face.irises[0] - face.irises[1])] * (not turn)
    return found, 63 / float(np.nanmedian(pupils))


def facing(place: np.ndarray) -> np.ndarray:
    """The rotation of a camera that is turned to `place`."""
    return Rotation.align_vectors([place], [(0, 0, 1)])[0].as_matrix()


def pasted(image: np.ndarray, sitter: Sitter, mm: float, place: np.ndarray, lens: Camera) -> Box:
    """Draw the sitter as `lens` sees them at `place`, and give their box."""
    to_ray = np.array([[mm, 0, -100 * mm], [0, mm, -100 * mm], [0, 0, np.linalg.norm(place)]])
    move = lens.matrix(*SIZE) @ facing(place) @ to_ray
    cv2.warpPerspective(sitter.image, move, SIZE, image, borderMode=cv2.BORDER_TRANSPARENT)
    return bounds(cv2.perspectiveTransform(sitter.points[None], move)[0])


def layouts(people: list[Sitter], lens: Camera) -> Iterator[tuple[list[Sitter], np.ndarray, bool]]:
    """Two sitters and their places: the second on the first's line of gaze, or 45° or more off."""
    rng, made = np.random.default_rng(0), 0
    while made < SCENES:
        pair, looks = [people[n] for n in rng.choice(len(people), 2)], made % 2 == 0
        place = rng.uniform((-900, -150, 1200), (900, 150, 2500))
        bearing = np.radians(
            pair[0].turn + (0 if looks else rng.choice([-90, -60, -45, 45, 60, 90]))
        )
        way = facing(place) @ (np.sin(bearing), 0, -np.cos(bearing))
        places = np.array([place, place + rng.uniform(600, 1200) * way])
        pixels = lens.project(places, SIZE)
        reach = 180 * lens.matrix(*SIZE)[0, 0] / places[:, 2:]
        is_inside = (pixels > reach).all() and (pixels + reach < SIZE).all()
        if places[1, 2] > 600 and is_inside and np.ptp(pixels[:, 0]) > reach.sum():
            made += 1
            yield pair, places, looks


def geometry(large: Path) -> None:
    unknown = Landmarker()
    people, mm = sitters(large, unknown)

    def rows() -> Iterator[tuple]:
        for fov in (35, 60, 90):
            lens = Camera(fov=fov)
            landmarkers = {"not described": unknown, "described": Landmarker(camera=lens)}
            tallies = defaultdict(Counter)
            for pair, places, looks in layouts(people, lens):
                image = np.full((*SIZE[::-1], 3), 215, np.uint8)
                boxes = [pasted(image, s, mm, at, lens) for s, at in zip(pair, places, strict=True)]
                for name, landmarker in landmarkers.items():
                    faces = [landmarker.fit(image, box) for box in boxes]
                    both = recording_of(tracks_of(np.array(list(rows_at(1, 0, faces))))).faces
                    target = looked_at(both, np.arange(2))[0]
                    measured = bool(sure_of_gaze(both)[0] and target != IN_LINE)
                    count(tallies[name], looks, measured, bool(measured and target == 1), looks)
            yield from ((f"{fov}°, {name}", *scores(tallies[name])) for name in tallies)

    table(("Known geometry", *HEADER), rows())


SECTIONS = {"footage": footage, "lenses": lenses, "geometry": geometry}

if __name__ == "__main__":
    parser = options(__doc__, SECTIONS)
    parser.add_argument("--large", type=Path, required=True, help="holds footage and london")
    arguments = parser.parse_args()
    for section in arguments.only:
        SECTIONS[section](arguments.large)
