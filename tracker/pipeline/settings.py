"""The choices that decide what is tracked, as one value that can travel to a worker."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tracker.pose.camera import Camera
    from tracker.tracking.tracker import Tracker


@dataclass(frozen=True)
class Settings:
    """`Tracker`'s arguments."""

    model: str = "default"
    detector: str = "default"
    max_faces: int | None = None
    smooth: bool = True
    region: tuple[float, float, float, float] | None = None
    min_face: int | None = None
    camera: "Camera | None" = None
    details: bool = True

    def tracker(self) -> "Tracker":
        from tracker.tracking.tracker import Tracker

        return Tracker(**vars(self))
