"""Times whole mpirun commands on the cpu backend, one thread a rank, and compares their results."""

import argparse
import statistics
import sys
import tempfile
import time
from pathlib import Path

from program import DEFAULT_BINARY, MPIRUN, call


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY, help="from make MPI=1")
    parser.add_argument("--ranks", type=int, nargs="+", default=[2, 4, 8])
    parser.add_argument("--drops", type=int, default=192, help="of the default scenario")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    job = [arguments.binary, "run", "--set", f"drops={arguments.drops}", "--backend", "cpu", "--threads", 1]
    medians = {}
    with tempfile.TemporaryDirectory() as folder:
        for ranks in [1, *arguments.ranks]:
            seconds = []
            for _ in range(arguments.repeats):
                start = time.monotonic()
                call(*MPIRUN, "-n", ranks, *job, "--force", "-o", f"{folder}/{ranks}.h5")
                seconds.append(time.monotonic() - start)
            call(arguments.binary, "compare", f"{folder}/1.h5", f"{folder}/{ranks}.h5")
            medians[ranks] = statistics.median(seconds)
            print(
                f"{ranks:3} ranks {medians[ranks]:8.2f} s {medians[1] / medians[ranks]:6.2f} times one",
                flush=True,
            )
    return 0


if __name__ == "__main__":
    sys.exit(main())
