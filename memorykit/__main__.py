import gc
import os
import sys

from memorykit import __version__


def collect_rarely() -> None:
    """Parsed notes are many small objects with no cycles, which need no rescanning."""
    gc.set_threshold(50_000, 20, 100)


def main() -> None:
    collect_rarely()
    # Importing numpy would start a spinning thread for each core, and no search uses them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    arguments = sys.argv[1:]
    # These go past click, which is slow to import and ends with 2 on an unknown option.
    if arguments == ["--version"]:
        return print(f"memorykit, version {__version__}")
    if "hook" in arguments:
        from memorykit.surfaces import hook

        if hook.is_hook_call(arguments):
            hook.main(arguments)

    from memorykit.surfaces import relay

    relay.write_unicode()
    if relay.run_in_listener(arguments):
        return None

    from memorykit.surfaces import cli

    code = cli.main()
    gc.freeze()  # or Python would go through all the parsed notes again before it ends
    sys.exit(code)


if __name__ == "__main__":
    main()
