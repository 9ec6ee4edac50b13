"""`lear live`"""

import logging
import re
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from tracker.cli.options import with_settings
from tracker.cli.streams import results_stream
from tracker.defaults import DEFAULT_SIZE, OPENTRACK_PORT, VMC_PORT
from tracker.errors import InputError
from tracker.live.udp import Address, parse_address
from tracker.pipeline.settings import Settings

MAX_MOUTH_GAIN = 10


class Shapes(StrEnum):
    auto = "auto"
    both = "both"
    arkit = "arkit"
    vrm = "vrm"


def _source(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Source", **details)


def _output(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Output", **details)


def _avatar(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Avatar", **details)


@with_settings
def live(
    settings: Settings,
    source: Annotated[
        str, typer.Argument(help="A camera's index, a stream's URL, or a file to play.")
    ] = "0",
    list_cameras: Annotated[bool, _source("List the cameras and exit.", "--list-cameras")] = False,
    size: Annotated[str, _source("The size to ask a camera for.", metavar="WxH")] = "{}x{}".format(
        *DEFAULT_SIZE
    ),
    fps: Annotated[
        float, _source("The rate to ask a camera for, or of a file with none.", min=1, max=1000)
    ] = 30,
    retry: Annotated[float, _source("Seconds to wait for a source that drops out.", min=0)] = 10,
    verify: Annotated[
        bool, _source("Check a stream's certificate; a self-signed one needs --no-verify.")
    ] = True,
    loop: Annotated[bool, _source("Play a file again and again.", "--loop")] = False,
    window: Annotated[bool, _output("Show the picture; press h there for the keys.")] = True,
    opentrack: Annotated[
        str | None,
        _output(
            f"Send head pose over UDP; the port may be left at {OPENTRACK_PORT}.",
            metavar="HOST:PORT",
        ),
    ] = None,
    vmc: Annotated[
        str | None,
        _avatar(
            f"Drive an avatar by VMC; the port may be left at {VMC_PORT}.", metavar="HOST:PORT"
        ),
    ] = None,
    vmc_avatar: Annotated[
        Path | None,
        _avatar("The avatar's file, for its skeleton, eyes and blendshapes.", metavar="FILE.vrm"),
    ] = None,
    vmc_shapes: Annotated[
        Shapes, _avatar("ARKit's blendshapes, for Perfect Sync; VRM's presets; or both.")
    ] = Shapes.auto,
    vmc_mirror: Annotated[bool, _avatar("Move as your mirror image.", "--vmc-mirror")] = False,
    vmc_mouth_gain: Annotated[
        float, _avatar(f"Multiply the mouth's movements by this, from 0 to {MAX_MOUTH_GAIN}.")
    ] = 1.0,
    jsonl: Annotated[bool, _output("Print JSON Lines on standard output.", "--jsonl")] = False,
    record: Annotated[Path | None, _output("Record video.", metavar="FILE.mp4")] = None,
    csv: Annotated[Path | None, _output("Record results.", metavar="FILE.csv")] = None,
    overlay: Annotated[bool, _output("Draw on recorded video.")] = True,
    out: Annotated[
        Path, _output("Where keys save snapshots and recordings.", "--out", "-o", metavar="DIR")
    ] = Path(),
) -> None:
    """Track a camera, a stream, or a file played in real time."""
    wanted = _size(size)
    if list_cameras:
        return _list_cameras(wanted, fps)
    if record and record.suffix.lower() != ".mp4":
        raise typer.BadParameter("the video is MP4: end its name in .mp4", param_hint="--record")
    if not 0 <= vmc_mouth_gain <= MAX_MOUTH_GAIN:
        raise typer.BadParameter(f"give 0 to {MAX_MOUTH_GAIN}", param_hint="--vmc-mouth-gain")
    if vmc is None and (vmc_avatar or vmc_mirror or vmc_mouth_gain != 1):
        raise typer.BadParameter("the avatar's options need an address", param_hint="--vmc")

    from tracker.live.interruptions import interruptions
    from tracker.live.session import Outputs, ready_tracker, watch
    from tracker.live.vmc.avatar import TYPICAL
    from tracker.live.vmc.sender import VmcOptions
    from tracker.media.live.capture import open_camera

    vmc_options = None
    if address := _address(vmc, VMC_PORT, "--vmc"):
        avatar = TYPICAL
        if vmc_avatar:
            from tracker.live.vmc.vrm_file import read_avatar  # SciPy is slow to import

            avatar = read_avatar(vmc_avatar)
        vmc_options = VmcOptions(address, avatar, vmc_shapes, vmc_mirror, vmc_mouth_gain)
    outputs = Outputs(
        window=window,
        opentrack=_address(opentrack, OPENTRACK_PORT, "--opentrack"),
        vmc=vmc_options,
        jsonl=results_stream() if jsonl else None,
        video=record,
        csv=csv,
        overlay=overlay,
        folder=out,
    )
    logging.basicConfig(format="lear: %(message)s")
    logging.getLogger("tracker").setLevel(logging.INFO)
    tracker = ready_tracker(settings, outputs)
    feed = open_camera(source, size=wanted, fps=fps, retry=retry, verify=verify, loop=loop)
    with feed, interruptions() as stopped:
        watch(feed, tracker, outputs, stopped)


def _address(text: str | None, default_port: int, option: str) -> Address | None:
    try:
        return None if text is None else parse_address(text, default_port)
    except InputError as error:
        raise typer.BadParameter(str(error), param_hint=option) from error


def _size(text: str) -> tuple[int, int]:
    if not (sides := re.fullmatch(r"([1-9][0-9]{0,4})[xX]([1-9][0-9]{0,4})", text)):
        raise typer.BadParameter(f"{text!r} is not a size, such as 1280x720", param_hint="--size")
    return int(sides[1]), int(sides[2])


def _list_cameras(size: tuple[int, int], fps: float) -> None:
    from tracker.media.live.device import describe_cameras

    none = "No camera found. Plug one in and allow access to it, or try `lear demo`."
    typer.echo("\n".join(describe_cameras(size, fps)) or none)
