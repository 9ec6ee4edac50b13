"""A source's sound, carried into an MP4 in step with its pictures."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import cast

import av
from av.container import OutputContainer
from av.filter import Graph

from tracker.media.read.decoder import is_broadcast, open_file, packets_of
from tracker.media.read.timestamps import Timeline

SAMPLE_RATE = 48000
# Seconds kept from before the first picture: a decoder needs a run-up. Players skip it.
RUN_UP = 0.05
SURROUND = re.compile(r"[2-7]\.[01](\(.*\))?")  # FFmpeg's names, such as 5.1(side)


class Sound:
    """The first playable sound track of `path`: AAC is copied, and anything else becomes AAC.

    `first_timestamp` is that of the file's first frame, and `start` the time from there at
    which `output` begins.
    """

    def __init__(
        self, path: Path, first_timestamp: float, start: float, output: OutputContainer
    ) -> None:
        self._input = open_file(path)
        self._output = output
        self._timeline = Timeline(is_broadcast(self._input), first_timestamp)
        self._start = start
        self._written = -math.inf
        self._packets: Iterator[av.Packet] = iter(())
        tracks = [
            s for s in self._input.streams.audio if s.codec_context and s.codec_context.sample_rate
        ]
        if not tracks:
            return
        source = max(tracks, key=lambda track: track.disposition & av.stream.Disposition.default)
        # Broadcast AAC has no header of its own, and one damaged packet of it would stop the muxer.
        if source.codec_context.name == "aac" and source.codec_context.extradata:
            self._packets = self._copied(source, output.add_stream_from_template(source))
        else:
            layout = "mono" if source.codec_context.channels == 1 else "stereo"
            target = output.add_stream("aac", SAMPLE_RATE, {"aac_coder": "fast"}, layout=layout)
            self._packets = self._encoded(source, target)

    def write_until(self, time: float) -> None:
        while self._written < time and (packet := next(self._packets, None)) is not None:
            self._written = float(((packet.pts or 0) + (packet.duration or 0)) * packet.time_base)
            self._output.mux(packet)

    def close(self) -> None:
        self._input.close()

    def _timed(self, source: av.AudioStream) -> Iterator[av.Packet]:
        """The source's packets, restamped to the output's clock."""
        last = -math.inf
        with suppress(av.FFmpegError):  # the pictures' reader reports a damaged file
            for packet in packets_of(self._input):
                self._timeline.observe(packet)
                if packet.stream is not source or not packet.size:
                    continue
                tick = packet.time_base
                stamp = None if packet.pts is None else float(packet.pts * tick)
                duration = float((packet.duration or 0) * tick)
                time = self._timeline.time(stamp, duration) - self._start
                if time + duration > -RUN_UP:
                    packet.pts = packet.dts = last = int(max(round(time / tick), last + 1))
                    yield packet

    def _copied(self, source: av.AudioStream, target: av.AudioStream) -> Iterator[av.Packet]:
        for packet in self._timed(source):
            if not packet.is_corrupt:
                packet.stream = target
                yield packet

    def _encoded(self, source: av.AudioStream, target: av.AudioStream) -> Iterator[av.Packet]:
        form, graph = None, None
        for packet in self._timed(source):
            try:
                blocks = source.decode(packet)
            except av.FFmpegError:
                continue  # leaves a gap, which is filled with silence
            for samples in blocks:
                found = samples.format.name, samples.layout.name, samples.sample_rate
                if graph is None or found != form:
                    form, graph = found, _resampler(samples, target)
                graph.push(samples)
                with suppress(BlockingIOError):
                    while True:
                        yield from target.encode(cast(av.AudioFrame, graph.pull()))
        yield from target.encode(None)


def _resampler(samples: av.AudioFrame, target: av.AudioStream) -> Graph:
    """Converts sound like `samples` for `target`, filling gaps so that sound keeps its time."""
    graph = Graph()
    channels = samples.layout.nb_channels
    # The resampler mixes down only channels with known places. A recorder's tracks have none.
    unplaced = channels > 2 and not SURROUND.fullmatch(samples.layout.name)
    tracks = "+".join(f"c{channel}" for channel in range(channels))
    layout = target.codec_context.layout.name
    graph.link_nodes(
        graph.add_abuffer(
            sample_rate=samples.sample_rate,
            format=samples.format.name,
            layout=samples.layout.name,
            time_base=samples.time_base or Fraction(1, samples.sample_rate),
        ),
        graph.add("pan", f"mono|c0<{tracks}") if unplaced else graph.add("anull"),
        graph.add("aresample", f"{SAMPLE_RATE}:async=1:min_hard_comp=0.04"),
        graph.add("aformat", f"sample_fmts=fltp:channel_layouts={layout}"),
        graph.add("abuffersink"),
    ).configure()
    return graph
