"""Reading in a thread of its own, a few frames ahead of the consumer."""

import threading
from collections.abc import Generator
from contextlib import closing
from queue import Queue

from tracker.media.frame import Frame

DEPTH = 3


def prefetch(frames: Generator[Frame, None, None]) -> Generator[Frame, None, None]:
    """The same frames and errors. Closing the result ends the thread and closes `frames`."""
    queue: Queue[Frame | BaseException | None] = Queue(DEPTH)
    stop = threading.Event()

    def read() -> None:
        try:
            with closing(frames):
                for frame in frames:
                    queue.put(frame)
                    if stop.is_set():
                        return
            queue.put(None)
        except BaseException as error:
            queue.put(error)

    thread = threading.Thread(target=read, name="lear-read", daemon=True)
    thread.start()
    try:
        while isinstance(item := queue.get(), Frame):
            yield item
        if item is not None:
            raise item
    finally:
        stop.set()
        while not queue.empty():  # make room, so that the thread gets to see `stop`
            queue.get()
        thread.join()
