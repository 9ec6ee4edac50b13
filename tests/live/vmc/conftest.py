from contextlib import ExitStack, closing

import pytest

from tests.live.test_opentrack import frame_at
from tests.live.vmc.puppet import Puppet, received
from tracker.live.subject import Subject
from tracker.live.vmc.sender import VmcOptions, VmcSender


@pytest.fixture
def subject():
    return Subject()


@pytest.fixture
def connect(receiver, subject):
    """Starts a sender. What it returns sends a frame of faces, and gives the posed puppet."""

    def connect(puppet=None, **options):
        puppet = puppet or Puppet()
        sender = VmcSender(VmcOptions(receiver.getsockname(), **options), subject)
        senders.enter_context(closing(sender))

        def show(*faces, time=0):
            for sink in (subject, sender):
                sink.write(frame_at(time), list(faces))
            return puppet.apply(received(receiver))

        return show

    with ExitStack() as senders:
        yield connect


@pytest.fixture
def show(connect):
    return connect()
