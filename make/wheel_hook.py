"""Has make build the library and the command for a wheel. make's settings come from the environment."""

import os
import platform
import shutil
import subprocess
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class MakeHook(BuildHookInterface):  # type: ignore[type-arg]  # its parameters differ between versions
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not shutil.which("make"):
            raise SystemExit(
                "sectorsim needs make. On Debian and Ubuntu: sudo apt-get install build-essential"
            )
        jobs = os.environ.get("JOBS") or len(os.sched_getaffinity(0))
        if subprocess.run(["make", f"-j{jobs}", "all"], cwd=self.root, check=False).returncode:
            raise SystemExit("make could not build sectorsim, for the reason above.")
        if version == "editable":  # the package then finds build/ itself
            return
        build = Path(self.root, os.environ.get("BUILD", "build"))
        for name in ("libsectorsim.so.0", "sectorsim"):
            build_data["force_include"][str(build / name)] = f"sectorsim/{name}"
        # ctypes serves any Python, but the files need this machine's kind of processor and its libraries.
        build_data.update(pure_python=False, tag=f"py3-none-linux_{platform.machine()}")
