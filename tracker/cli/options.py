"""The options that the tracking commands share."""

import functools
import inspect
import os
from collections.abc import Callable
from typing import Annotated, Any

import typer

from tracker.errors import InputError
from tracker.pipeline.settings import Settings
from tracker.shipped import MODEL_HELP

RATES: Any = {"min": 0.001, "max": 1e5}


def _tracking(*names: str, **details: Any) -> Any:
    return typer.Option(*names, rich_help_panel="Tracking", **details)


def _camera(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="Camera, for head pose")


def _settings(
    model: Annotated[str, _tracking(help=MODEL_HELP)] = "default",
    detector: Annotated[
        str, _tracking(help="What finds new faces: default, mediapipe, or a detector file.")
    ] = "default",
    max_faces: Annotated[int | None, _tracking(min=1, help="Follow at most this many.")] = None,
    smooth: Annotated[bool, _tracking(help="Steady the points over time.")] = True,
    details: Annotated[
        bool, _tracking(help="Refine eyes and lips; measure gaze and expression.")
    ] = True,
    region: Annotated[
        str | None,
        _tracking(metavar="LEFT,TOP,RIGHT,BOTTOM", help="Take up only faces here, in pixels."),
    ] = None,
    min_face: Annotated[
        int | None, _tracking(min=12, help="The smallest face to look for, in pixels.")
    ] = None,
    fov: Annotated[float | None, _camera("Horizontal field of view, in degrees.")] = None,
    fx: Annotated[float | None, _camera("Focal length, in pixels.")] = None,
    fy: Annotated[float | None, _camera("Vertical focal length, if it differs.")] = None,
    cx: Annotated[float | None, _camera("Optical centre's x, in pixels.")] = None,
    cy: Annotated[float | None, _camera("Optical centre's y, in pixels.")] = None,
) -> Settings:
    from tracker.face import checked_box
    from tracker.pose.camera import Camera

    try:
        camera = Camera(fx, fy, cx, cy, fov)
        box = None if region is None else checked_box(region.split(","), "--region")
    except InputError as error:
        raise typer.BadParameter(str(error)) from error
    return Settings(model, detector, max_faces, smooth, box, min_face, camera, details)


def with_settings(command: Callable[..., None]) -> Callable[..., None]:
    """Replace the command's `settings: Settings` parameter by the options that make one."""
    shared = inspect.signature(_settings).parameters
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]

    @functools.wraps(command)
    def wrapped(**arguments: Any) -> None:
        # The arrays are small, so these pools would only spin. They read this when first imported.
        for pool in ("OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
            os.environ.setdefault(pool, "1")
        settings = _settings(**{name: arguments.pop(name) for name in shared})
        command(**arguments, settings=settings)

    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared.values())]
    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {p.name: p.annotation for p in parameters}
    return wrapped
