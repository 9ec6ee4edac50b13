"""Whether a file was whole. FFmpeg often passes over a hole, or a missing end, with no error."""

import math
from pathlib import Path
from uuid import UUID

import av
from av.container import InputContainer

# Seconds by which a header may overstate the length of a whole file.
SLACK = 0.15
# Bytes between two packets, and after the last, that a container's own framing can account for.
OVERHEAD, TRAILER = 1024, 32
# Formats that store packets in order, and whose readers skip what they cannot parse.
SKIPPING = ("matroska", "flv", "mxf")
DOUBT = 3  # video packets after lost bytes among which a gap in time is put down to them
TRANSPORT_PACKET_SIZES = (188, 192, 204)
ASF_FILE_PROPERTIES = UUID("8CABDCA1-A947-11CF-8EE4-00C00C205365").bytes_le


def format_of(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


class DamageDetector:
    """Watches the packets of every stream go by."""

    def __init__(self, container: InputContainer, video: av.VideoStream, rate: float) -> None:
        self._container = container
        self._format = format_of(container)
        self._video = video
        self._step = 1 / rate
        self._time = 0.0  # the latest in any stream
        self._byte = 0
        self._picture_time = -math.inf
        self._doubt = 0
        self._gif_ended = False

    def follows_hole(self, packet: av.Packet) -> bool:
        """Take note of `packet`. True if both bytes and pictures are missing before it."""
        if self._format == "gif" and (data := bytes(packet).rstrip(b"\0 \r\n")):
            self._gif_ended = data.endswith(b";")  # the decoder takes half a frame for a whole one
        if packet.pos is not None:
            if self._format in SKIPPING and 0 < self._byte < packet.pos - OVERHEAD:
                self._doubt = DOUBT
            self._byte = max(self._byte, packet.pos) + packet.size
        stamp = packet.dts if packet.pts is None else packet.pts
        if stamp is None:
            return False
        tick = float(packet.time_base)
        self._time = max(self._time, (stamp + (packet.duration or 0)) * tick)
        if packet.stream is not self._video:
            return False
        hole = self._doubt > 0 and 2.5 * self._step < stamp * tick - self._picture_time < math.inf
        self._picture_time = max(self._picture_time, stamp * tick)
        self._doubt = DOUBT if packet.is_corrupt else self._doubt - 1
        return hole

    def is_truncated(self, path: Path) -> bool:
        """After the last packet: whether the format shows that more should have come."""
        size = self._container.size or 0
        stated = (self._container.duration or 0) / av.time_base
        match self._format:
            case "mov":  # its index lists every packet
                indexes = (stream.index_entries for stream in self._container.streams)
                return any(len(i) and i[-1].pos + i[-1].size > size for i in indexes)
            case "mpegts":
                return all(size % length for length in TRANSPORT_PACKET_SIZES)
            case "asf":
                return size < _asf_size(path)
            case "gif":
                return not self._gif_ended
            case "matroska" if not stated:  # as browsers record it
                return size - self._byte > TRAILER
            case "avi":  # FFmpeg fits the duration to the bytes that are left, but not the count
                stated = float(self._video.frames * (self._video.time_base or 0))
            case other if other not in SKIPPING:
                return False
        return self._time + max(SLACK, 2 * self._step) < stated

    def ends_unread(self) -> bool:
        """After the last packet: whether much of a broadcast file was in streams not known."""
        size = self._container.size or 0
        return self._format == "mpegts" and size - self._byte > max(size / 10, 16 * OVERHEAD)


def _asf_size(path: Path) -> int:
    """The size that a WMV file states, or 0 if it was written as a stream.

    FFmpeg gives neither, and reads many a truncated file to its end with no sign of damage.
    """
    with path.open("rb") as file:
        _, _, properties = file.read(1 << 16).partition(ASF_FILE_PROPERTIES)
    streamed = int.from_bytes(properties[72:76], "little") & 1
    return 0 if streamed else int.from_bytes(properties[24:32], "little")
