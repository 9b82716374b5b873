"""The listener's process, as a hook starts it and as it restarts after an upgrade."""

import contextlib
import sys

from listener.server import AlreadyServed
from memorykit.surfaces.service.daemon import serve

if __name__ == "__main__":
    with contextlib.suppress(AlreadyServed):
        serve(background=sys.argv[1:] == ["background"])
