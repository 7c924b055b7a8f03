"""On a GPU: `auto` takes the CPU for a short job, and passes over tensor cores that give a wrong sum.

Exit status: 0 if every check holds, 1 otherwise.
"""

import argparse
import json
import os
import subprocess
import sys
from pathlib import Path

from program import DEFAULT_BINARY, backends

SHORT, LONG = "drops=1", "drops=2000"


def choice(binary: Path, setting: str, **environment: str) -> tuple[str, str]:
    """The backend that ran the job, and the messages."""
    command = [str(binary), "run", "--set", setting, "--json", "--force", "-o", f"{binary}-choice.h5"]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=True)
    os.remove(command[-1])
    return json.loads(done.stdout)["backend"], done.stderr


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, default=DEFAULT_BINARY)
    binary = parser.parse_args().binary.resolve()
    has_tensor = backends(binary)["tensor"]["usable"]
    faulty, messages = choice(Path(f"{binary}-faulty"), LONG, FAULT_IN_PRODUCT="1")
    checks = {
        "a short job runs on the CPU": choice(binary, SHORT)[0] == "cpu",
        "a long job runs on the fastest kernel": choice(binary, LONG)[0]
        == ("tensor" if has_tensor else "heavy"),
        "inexact tensor cores are passed over with a warning": faulty == "heavy"
        and ("do not give exact sums" in messages) == has_tensor,
    }
    for name, holds in checks.items():
        print(f"{'passed' if holds else 'FAILED'}  {name}")
    return 0 if all(checks.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
