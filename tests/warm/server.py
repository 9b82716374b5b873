"""Import memorykit once, then fork a process for each stand-in, until stdin closes."""

import fcntl
import gc
import marshal
import os
import pkgutil
import runpy
import select
import socket
import sys
from contextlib import suppress
from importlib import import_module

MODULES = (
    *("filelock", "markdown_it", "memorykit.memory", "memorykit.search.index"),
    *("memorykit.surfaces.cli", "memorykit.surfaces.hook.respond"),
    "memorykit.surfaces.service.daemon",
)


def serve(listening):
    """Returns only in a forked process, with the arguments that it is to run."""
    while sys.stdin not in select.select([sys.stdin, listening], [], [])[0]:
        with listening.accept()[0] as client, client.makefile("rb") as request:
            descriptors = socket.recv_fds(client, 1, 4)[1]
            arguments, folder, environment = marshal.load(request)
            if "mcp" in arguments:
                import_module("memorykit.surfaces.mcp_server")
            gc.freeze()
            if not os.fork():
                listening.close()
                fork_and_report(client)
                take_over(*descriptors, folder, environment)
                return arguments
            for descriptor in descriptors:
                os.close(descriptor)
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    os._exit(0)


def fork_and_report(client):
    """Returns in the child. The parent tells the stand-in the child's id, and then its code."""
    if pid := os.fork():
        with suppress(ConnectionError):
            client.sendall(b"%d\n" % pid)
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        with suppress(ConnectionError):
            client.sendall(b"%d\n" % code)
        os._exit(0)


def take_over(stdin, stdout, stderr, lifeline, folder, environment):
    # When the stand-in ends, its pipe closes, and the kernel kills this process with SIGIO.
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    if select.select([lifeline], [], [], 0)[0]:
        os._exit(1)
    for number, descriptor in enumerate((stdin, stdout, stderr)):
        os.dup2(descriptor, number)
        os.close(descriptor)
    # The old streams remember what kind of file they were opened on.
    sys.stdin = open(0, closefd=False)  # noqa: SIM115
    sys.stdout = open(1, "w", closefd=False)  # noqa: SIM115
    sys.stderr = open(2, "w", buffering=1, errors="backslashreplace", closefd=False)  # noqa: SIM115
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)


gc.disable()
for module in MODULES:
    import_module(module)
for command in pkgutil.iter_modules(sys.modules["memorykit.surfaces.cli"].__path__):
    import_module(f"memorykit.surfaces.cli.{command.name}")
option, program, *rest = serve(socket.socket(fileno=int(sys.argv[1])))
gc.enable()
sys.argv = [option, *rest]
if option == "-m":
    runpy.run_module(program, run_name="__main__", alter_sys=True)
else:
    exec(program, {"__name__": "__main__"})
