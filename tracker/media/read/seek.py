"""Starting late in a file without decoding what comes before, yet with exact frame numbers."""

from typing import NamedTuple

import av

from tracker.media.read.damage import format_of

# Where every packet is one frame and has its time, counting packets counts frames.
FORMATS = ("mov", "matroska")
CODECS = ("h264", "hevc", "vp9", "av1", "prores", "mjpeg")
PROGRESSIVE = 1  # the last of FFmpeg's field orders that is not interlaced
MARGIN = 1.0  # seconds for a decoder to recover in


class SeekPoint(NamedTuple):
    """A key frame. Timestamps are in the stream's time base."""

    pts: int
    frames_before: int
    first_pts: int


def find_seek_point(stream: av.VideoStream, start: float) -> SeekPoint | None:
    """The last key frame well before `start` seconds, if there is a safe one. Uses `stream` up."""
    container, codec = stream.container, stream.codec_context
    assert isinstance(container, av.container.InputContainer)
    known = format_of(container) in FORMATS and codec.codec.canonical_name in CODECS
    if not known or codec.field_order > PROGRESSIVE:
        return None
    stamps: list[int] = []
    key = None
    for packet in container.demux(stream):
        if packet.is_discard or not packet.size:
            continue
        if packet.pts is None or not (stamps or packet.is_keyframe):
            return None
        stamps.append(packet.pts)
        time = (packet.pts - stamps[0]) * packet.time_base
        if time < 0:  # frames that refer to ones trimmed away
            return None
        if time > start:
            break
        if packet.is_keyframe and 0 < time < start - MARGIN:
            key = packet.pts
    return None if key is None else SeekPoint(key, sum(s < key for s in stamps), stamps[0])
