"""Times `optimise` on tilt and azimuth as a whole process, with its checks, for hexagonal grids."""

import argparse
import tempfile
import time
from pathlib import Path

from program import DEFAULT_BINARY, call_json, overrides

SETTINGS = (
    "ue.per_sector=200",
    "optimise.electrical_tilt_deg=[0, 15]",
    "optimise.azimuth_change_deg=[-20, 20]",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    parser.add_argument("--rings", type=int, nargs="+", default=[3, 10], help="2 is 57 sectors")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    for rings in arguments.rings:
        settings = overrides([*SETTINGS, f"layout.rings={rings}", "layout.wrap_around=false", *arguments.set])
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            plan = call_json(arguments.binary, "optimise", *settings, "-o", folder)
            seconds = time.perf_counter() - start
        sectors = 3 + 9 * rings * (rings + 1)
        print(
            f"{sectors} sectors, {200 * sectors} UEs on {plan['backend']}: {seconds:.1f} s, of which the "
            "search "
            f"{plan['search_s']:.1f}; {plan['gain']:+.2f} {plan['gain_unit']} with {plan['changes']} changes",
            flush=True,
        )


if __name__ == "__main__":
    main()
