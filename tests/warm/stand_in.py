"""Have the server run these arguments, and end as that process does. Killing this kills it."""

import _signal  # `signal` and `socket` take longer to import than all the rest takes
import _socket
import marshal
import os
import sys

address, *arguments = sys.argv[1:]
server = _socket.socket(_socket.AF_UNIX)
server.connect(address)
lifeline, _ = os.pipe()
descriptors = b"".join(number.to_bytes(4, sys.byteorder) for number in (0, 1, 2, lifeline))
server.sendmsg([b"\0"], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, descriptors)])
server.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))

with open(server.fileno(), "rb", closefd=False) as answers:
    pid = int(answers.readline())
    _signal.signal(_signal.SIGTERM, lambda number, _: os.kill(pid, number))
    code = int(answers.readline())
os._exit(code if code >= 0 else 128 - code)
