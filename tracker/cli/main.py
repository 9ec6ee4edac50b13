"""The `lear` command. Subcommands import what is heavy only when they run."""

import atexit
import gc
import os
import signal
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from tracker.cli.demo import demo
from tracker.cli.draw import draw
from tracker.cli.evaluate import evaluate
from tracker.cli.live import live
from tracker.cli.paths import expanded
from tracker.cli.streams import complain, guard_streams, without_credentials
from tracker.cli.summarise import summarise
from tracker.cli.track import track
from tracker.cli.train import train
from tracker.errors import LearError
from tracker.install import explaining_missing_libraries
from tracker.version import PROGRAM


class _Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        """A usage error quotes the argument at fault, which may be a camera's URL."""
        try:
            return super().invoke(ctx)
        except Exception as error:
            if hasattr(error, "message"):  # Typer does not export the errors' base class
                error.message = without_credentials(error.message)
            raise


app = typer.Typer(
    cls=_Commands,
    help="Track faces: 68 points with confidence, stable ids and head pose.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command()(demo)
app.command()(live)
app.command()(track)
app.command()(summarise)
app.command()(draw)
app.command()(train)
app.command()(evaluate)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(PROGRAM)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the release."),
    ] = False,
) -> None:
    pass


def _exit_on_termination() -> None:
    """By default these signals skip all tidying up, and unfinished files hold faces."""
    for name in ("SIGTERM", "SIGHUP"):
        ending = getattr(signal, name, None)
        if ending and signal.getsignal(ending) == signal.SIG_DFL:  # nohup ignores SIGHUP
            signal.signal(ending, lambda number, _: sys.exit(128 + number))


def _skip_last_sweep() -> None:
    """Collecting the libraries' objects at exit takes a fifth of a second."""
    if "torch" not in sys.modules:  # whose Triton would print a page about leaks
        gc.freeze()


def main() -> None:
    if getattr(sys, "frozen", False):  # a frozen program's workers start by running it again
        import multiprocessing

        multiprocessing.freeze_support()
    # Ten lines on a missing camera or an odd picture would bury ours.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    atexit.register(_skip_last_sweep)
    guard_streams()
    _exit_on_termination()
    arguments = sys.argv[1:]
    if sys.platform == "win32":  # Typer's own expansion would change the $ and % of a password
        arguments = [word for argument in arguments for word in expanded(argument)]
    try:
        with explaining_missing_libraries():
            app(arguments)
    except LearError as error:
        complain(str(error))
        raise SystemExit(1) from None
