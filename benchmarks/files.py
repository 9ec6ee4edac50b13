"""`lear track` against decoding and transcoding; its memory; short clips; each writer.

python -m benchmarks.files [DATA] [--only speed memory clips writers]

Needs ffmpeg and a POSIX system. Commands are timed whole, start-up included.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.common import options, table
from tracker import Tracker, open_video
from tracker.batch.outputs import writer
from tracker.batch.request import Job
from tracker.media.write.encoder import X264_OPTIONS
from tracker.media.yuv import YuvFrame
from tracker.pipeline.loop import run
from tracker.report.page import Entry, write_report
from tracker.tables.reader import read_csv

DECODE = """import av, sys
container = av.open(sys.argv[1])
container.streams.video[0].codec_context.thread_type = "AUTO"
for frame in container.decode(video=0): pass"""
# Linux starts a child's peak memory at its parent's, so commands start from a small process.
LAUNCH = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(*resource.getrusage(resource.RUSAGE_CHILDREN)[:3])"""
FFMPEG = ["ffmpeg", "-nostdin", "-v", "error", "-y"]
CLIPS = 200
WAYS = {"`--no-overlay`": ["--no-overlay"], "With overlay": []}


class Cost(NamedTuple):
    seconds: float
    cpu: float
    megabytes: float


def cost(*command: object, **environment: str) -> Cost:
    launch = [sys.executable, "-c", LAUNCH, *map(str, command)]
    began = time.perf_counter()
    printed = subprocess.check_output(launch, env=os.environ | environment)
    user, system, peak = map(float, printed.split())
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - began, user + system, peak * unit / 1e6)


def track(source: Path, *flags: str) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        return cost(sys.executable, "-m", "tracker", "track", source, "-o", out, *flags)


def decode(source: Path) -> Cost:
    return cost(sys.executable, "-c", DECODE, source)


def swinging(source: Path, target: Path, seconds: float) -> Path:
    """The first `seconds` of a clip, forwards and then backwards, so that it loops with no cut."""
    graph = f"trim=end={seconds},split[a][b];[b]reverse[c];[a][c]concat"
    coding = ["-c:v", "libx264", "-preset", "veryfast", "-crf", "18", "-t", str(2 * seconds)]
    subprocess.run(
        [*FFMPEG, "-i", source, "-vf", graph, "-af", "apad", *coding, target], check=True
    )
    return target


def looped(source: Path, times: int) -> Path:
    target = source.with_stem(f"{source.stem}_{times}")
    loop = ["-stream_loop", str(times - 1), "-i", source, "-c", "copy"]
    subprocess.run([*FFMPEG, *loop, target], check=True)
    return target


def compared(work: str, ours: Cost, other: Cost) -> tuple:
    return work, ours.seconds, other.seconds, ours.seconds / other.seconds, ours.cpu / other.cpu


def speed(large: Path, small: Path) -> None:
    minute = looped(large, 12)
    coding = [word for name, value in X264_OPTIONS.items() for word in (f"-{name}", value)]
    transcode = [*FFMPEG, "-i", minute, "-c:v", "libx264", *coding, "-c:a", "copy"]
    grainy = large.with_stem("grainy")  # decoding slows with the bit rate: this is a phone's
    grain = ["-vf", "noise=alls=6:allf=t", "-preset", "veryfast", "-b:v", "17M", "-c:a", "copy"]
    subprocess.run([*FFMPEG, "-i", large, *grain, grainy], check=True)
    grainy = looped(grainy, 12)
    work = f"`--no-overlay` at {grainy.stat().st_size * 8 / 60e6:.0f} Mbit/s, against decoding"
    rows = [compared(work, track(grainy, "--no-overlay"), decode(grainy))]
    ffmpeg = cost(*transcode, large.with_stem("x"))
    rows.append(compared("With overlay, against ffmpeg", track(minute), ffmpeg))
    table(("1080p H.264, 1 minute", "Ours, s", "Other, s", "Ratio", "Ratio of CPU time"), rows)


def memory(large: Path, small: Path) -> None:
    clips = looped(large, 12), looped(large, 120)
    table(
        ("Peak memory at 1080p, MB", "1 minute", "10 minutes"),
        (
            (name, *(track(clip, *flags).megabytes for clip in clips))
            for name, flags in WAYS.items()
        ),
    )


def clips(large: Path, small: Path) -> None:
    folder = small.with_name("clips")
    folder.mkdir()
    for number in range(CLIPS):
        shutil.copy(small, folder / f"{number}.mp4")
    whole = looped(small, CLIPS)
    ways = WAYS | {"`--no-overlay --jobs 2`": ["--no-overlay", "--jobs", "2"]}
    table(
        (f"{CLIPS} clips of 2 s, 360p", "Clips, s", "As one, s", "Ratio", "Ratio of CPU time"),
        (
            compared(name, track(folder, *flags), track(whole, *flags))
            for name, flags in ways.items()
        ),
    )


def writers(large: Path, small: Path) -> None:
    tracker = Tracker()
    sample = [(frame, tracker.update(frame, frame.time)) for frame in open_video(small)]
    job = Job(small, small.parent, "results")

    def results(count: int):
        for index in range(count):
            frame, faces = sample[index % len(sample)]
            yield YuvFrame(index, index / 25, frame.planes, frame.tags), faces

    def write(kind: str, count: int) -> None:
        (folder := small.with_name(f"{kind}{count}")).mkdir()
        with open_video(small) as video:
            run(results(count), [writer(kind, lambda name: folder / Path(name).name, job, video)])

    def read(count: int) -> None:
        read_csv(next(small.with_name(f"csv{count}").iterdir()))

    def page(count: int) -> None:
        digest = next(small.with_name("report500").rglob("digest.*"))
        entry = Entry("a.mp4", next(small.with_name("csv500").iterdir()), digest)
        write_report([entry] * (count // 10), [], small.with_suffix(".html"))

    kinds = ("csv", "jsonl", "parquet", "pts", "overlay", "report")
    works = {f"Writing: {kind}": lambda count, kind=kind: write(kind, count) for kind in kinds}
    works |= {"Reading the CSV": read, "The page, for 50 and 500 inputs": page}

    def row(name: str, work) -> tuple:
        costs = []
        for count in (10, 500, 5000):  # the first pays for imports
            began = time.process_time()
            work(count)
            costs.append(1000 * (time.process_time() - began))
        return name, round(costs[1]), round(costs[2]), costs[2] / costs[1]

    table(
        ("CPU time, ms", "500 frames", "5,000 frames", "Growth"), (row(*w) for w in works.items())
    )


def main() -> None:
    parts = {part.__name__: part for part in (speed, memory, clips, writers)}
    arguments = options(__doc__, parts).parse_args()
    videos = arguments.data / "video"
    with tempfile.TemporaryDirectory() as folder:
        large = swinging(videos / "portrait_1080p.mp4", Path(folder, "large.mp4"), 2.5)
        small = swinging(videos / "expressions.mp4", Path(folder, "small.mp4"), 1)
        track(small)  # so that nothing is left to compile
        print(f"{os.cpu_count()} cores")
        for name in arguments.only:
            parts[name](large, small)


if __name__ == "__main__":
    main()
