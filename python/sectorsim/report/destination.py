"""Writes a report's files or an export, under temporary names until all are complete."""

import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from .errors import BadInput, Failure


class Destination:
    def __init__(self, name: str, figure_format: str) -> None:
        self.page = Path(name)
        if name.endswith("/") or not self.page.name:
            raise BadInput(f'the output must be a file name, not "{name}"')
        self.folder = self.page.with_name(self.page.stem + "-figures")
        self.figure_format = figure_format

    def check(self, inputs: Sequence[Path], replace: bool) -> None:
        """Raises if the report could not be written, before any drawing."""
        if not self.page.parent.is_dir():
            raise BadInput(f"cannot write {self.page}: there is no folder {self.page.parent}")
        if not os.access(self.page.parent, os.W_OK | os.X_OK):
            raise Failure(f"cannot write {self.page}: its folder is read-only")
        taken = []
        if self.page.exists():
            if not self.page.is_file():
                raise BadInput(f"{self.page} is not a file that can be replaced")
            if any(os.path.exists(path) and path.samefile(self.page) for path in inputs):
                raise BadInput(f"{self.page} is an input. Give -o with another name.")
            taken.append(self.page)
        if self.figure_format and self.folder.exists():
            if not self.folder.is_dir():
                raise BadInput(f"{self.folder} is not a folder, so the figures cannot go there")
            if not os.access(self.folder, os.W_OK | os.X_OK):
                raise Failure(f"cannot write the figures: {self.folder} is read-only")
            taken += sorted(self.folder.glob(f"*.{self.figure_format}"))
        if taken and not replace:
            raise BadInput(f"{taken[0]} exists. Give --force to replace it, or -o with another name.")

    def write(self, content: str | bytes, figures: Mapping[str, bytes]) -> list[Path]:
        """Returns the figures' paths. The page is renamed last, so if it exists the figures do."""
        paths = {self.folder / f"{name}.{self.figure_format}": data for name, data in figures.items()}
        files = paths | {self.page: content.encode(errors="replace") if isinstance(content, str) else content}
        partials = {path: path.with_name(f"{path.name}.partial-{os.getpid()}") for path in files}
        new_folder = bool(paths) and not self.folder.exists()
        path = self.folder
        try:
            if new_folder:
                self.folder.mkdir(exist_ok=True)
            for path, data in files.items():
                _write_to_disk(partials[path], data)
            for path, partial in partials.items():
                partial.replace(path)
        except OSError as error:
            raise Failure(f"cannot write {path}: {error.strerror}") from error
        finally:
            for partial in partials.values():
                with suppress(OSError):
                    partial.unlink()
            if new_folder:
                with suppress(OSError):  # it stays if it has the figures
                    self.folder.rmdir()
        return list(paths)


def _write_to_disk(path: Path, data: bytes) -> None:
    with path.open("wb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())  # a full disk may show only here
