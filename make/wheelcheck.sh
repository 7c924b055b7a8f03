#!/bin/sh
# wheelcheck.sh PACKAGE: installs a wheel, an sdist or a git+file:// address in a new virtual environment, and
# runs the default scenario there from Python and as the command. The environment is not activated.
set -eu
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
unset PYTHONPATH SECTORSIM_LIBRARY SECTORSIM_PYTHON

"${PYTHON:-python3}" -m venv "$folder/venv"
"$folder/venv/bin/pip" install -q --no-compile --disable-pip-version-check "$1"
cd "$folder"
venv/bin/sectorsim run -o command.h5 --quiet
venv/bin/sectorsim report command.h5
venv/bin/python - <<'END'
import sys

import sectorsim

result, expected = sectorsim.run(), sectorsim.open("command.h5")
for group in ("ue", "sector", "summary"):
    for name, values in expected[group].variables.items():
        assert result[group][name].values.tobytes() == values.values.tobytes(), f"/{group}/{name} differs"
assert sectorsim.check(f"{sys.prefix}/share/sectorsim/configs/town.cfg")["sectors"] == 21
print(f"sectorsim {sectorsim.__version__} gives the same bits from Python and as the command.")
END
