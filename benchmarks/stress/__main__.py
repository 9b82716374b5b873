"""Is anything lost among writers or in a crash, and does a large vault cost only its share?"""

import argparse
import sys

from benchmarks.common import configure, scratch_home
from benchmarks.stress.appends import appends
from benchmarks.stress.kills import kills
from benchmarks.stress.scaling import scaling
from benchmarks.stress.turns import turns
from benchmarks.stress.writers import writers

PARTS = ("appends", "writers", "turns", "kills", "scaling")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS)
    parser.add_argument("--items", type=int, default=10_000)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=3)
    options, failed = parser.parse_args(), False
    if not set(options.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    with scratch_home() as folder:
        configure("[index]\nvectors = false\n")
        if "appends" in options.parts:
            print(race := appends(folder), flush=True)
            failed |= bool(race.lost or race.doubled)
        if "writers" in options.parts:
            print(tally := writers(folder, options.items), flush=True)
            failed |= bool(tally.lost or tally.doubled)
        if "turns" in options.parts:
            print(waits := turns(folder), flush=True)
            failed |= bool(waits.refused or waits.lost)
        if "kills" in options.parts:
            for n, command in enumerate(("index", "migrate", "distill")):
                print(result := kills(folder, command, (options.kills + n) // 3), flush=True)
                failed |= bool(result.lost or result.differing)
        if "scaling" in options.parts:
            for name, (small, large) in scaling(folder, options.rounds).items():
                print(f"{name:22}{small:7.3f} s{large:8.3f} s{large / small:6.1f} times")
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
