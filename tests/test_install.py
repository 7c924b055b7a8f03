"""The man page, the bash completion, make install and make dist. `make distcheck` covers the builds."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from harness import BINARY, ROOT, read_datasets, run

MAN_PAGE = ROOT / "packaging" / "sectorsim.1"
COMPLETION = ROOT / "packaging" / "sectorsim.bash"
COMPLETION_PACKAGE = Path("/usr/share/bash-completion/bash_completion")


def commands():
    names = re.findall(r"^  ([a-z]+)  ", run("--help").stdout, flags=re.MULTILINE)
    assert "run" in names
    return names


def options(command):
    return set(re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", run(command, "--help").stdout, flags=re.MULTILINE))


def version():
    return run("--version").stdout.split()[1]


# ---- The man page


def test_the_man_page_has_an_entry_for_every_command_and_option():
    entries = re.findall(r"^\.TP\n\.\w+ (.*)", MAN_PAGE.read_text().replace("\\-", "-"), flags=re.MULTILINE)
    named = {word for entry in entries for word in entry.split()}
    assert not {word for command in commands() for word in (command, *options(command))} - named


def test_the_man_page_formats_without_a_warning():
    done = subprocess.run(["groff", "-ww", "-man", "-Tutf8", MAN_PAGE], capture_output=True, check=True)
    assert not done.stderr


# ---- Completion


def test_keys_lists_names_kinds_and_choices():
    lines = run("keys").stdout.splitlines()
    assert {"seed\twhole", "ue\tgroup", "output.links\tflag\ttrue false", "interferers[].x_m\tnumber"} <= set(
        lines
    )
    keys = json.loads(run("keys", "--json").stdout)
    assert ["\t".join([k["name"], k["kind"], " ".join(k["choices"])]).strip() for k in keys] == lines
    for key in keys:
        assert all(choice in key["legal_values"] for choice in key["choices"])
        assert set(re.findall(r'"(\w+)"', key["legal_values"])) <= set(key["choices"])


@pytest.mark.parametrize("prefix", ["ue.", "layout.columns.", "interferers[]."])
def test_keys_lists_one_group(prefix):
    members = [line for line in run("keys").stdout.splitlines() if line.startswith(prefix)]
    assert members and run("keys", prefix.rstrip("[].")).stdout.splitlines() == members


@pytest.mark.parametrize("name", ["u", "seed", "columns", ""])
def test_keys_refuses_what_is_not_a_group(name):
    done = run("keys", name, "--json", status=2)
    assert f'no group "{name}"' in done.stderr and not done.stdout


@pytest.fixture(params=["plain bash", "bash-completion"])
def press_tab(request, tmp_path):
    """Types into an interactive bash. Gives the line after a Tab, or with `every` all that is on offer."""
    if request.param == "bash-completion" and not COMPLETION_PACKAGE.exists():
        pytest.skip("the bash-completion package is not installed")
    scripts = [COMPLETION_PACKAGE, COMPLETION] if request.param == "bash-completion" else [COMPLETION]
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "sectorsim").symlink_to(BINARY)
    (tmp_path / "my town.cfg").touch()
    keep = ("PATH", "LD_LIBRARY_PATH", "LSAN_OPTIONS")
    environment = {name: os.environ[name] for name in keep if name in os.environ}
    environment |= {"HOME": str(tmp_path), "INPUTRC": os.devnull, "TERM": "dumb"}

    def press(text, every=False):
        setup = "".join(f"source '{script}'; " for script in scripts) + "PATH=~/bin:$PATH\n"
        setup += """bind -x '"\\C-t": echo "$READLINE_LINE"; READLINE_LINE='\n"""
        keys = "\x1b*" if every else "\t"
        done = subprocess.run(
            ["bash", "--norc", "-i"],
            input=f"{setup}sectorsim {text}{keys}\x14\n",
            capture_output=True,
            text=True,
            cwd=tmp_path,
            env=environment,
            start_new_session=True,  # away from the terminal that runs the tests
            timeout=60,
            check=True,
        )
        return done.stdout.removeprefix("sectorsim ").removesuffix("\n")

    return press


@pytest.mark.parametrize(
    ("typed", "added"),
    [
        ("sw", "eep "),
        ("help expl", "ain "),
        ("--v", "ersion "),
        ("run --ba", "ckend "),
        ("compare --ba", ""),
        ("nonsense --ba", ""),
        ("run --backend r", "eference "),
        ("run --backend=t", "ensor "),
        ("report --figures s", "vg "),
        ("export --raster rs", "rp_dbm "),
        ("run --threads m", ""),
        ("backends m", ""),
        ("run m", "y\\ town.cfg "),
        ("run --force m", "y\\ town.cfg "),
        ("run -o m", "y\\ town.cfg "),
        ("run --output=m", "y\\ town.cfg "),
        ("run --set seed=1 m", "y\\ town.cfg "),
        ("run --set dro", "ps="),
        ("run --set fad", "ing."),
        ("run --set=traffic.files", "_per_s="),  # a key that does not apply by default
        ("run --set layout.columns.lat", "itude="),
        ("run --set sector[3].az", "imuth_deg="),
        ("run --set interferers[12].channel=a", "djacent "),
        ("run --set interf", "erers="),
        ("run --set sector.antenna=m", "y\\ town.cfg "),
        ("run --set fading.profile=ev", "a "),
        ("run --set output.links=t", "rue "),
        ("run --set carrier.subcarrier_khz=9", "60 "),
        ("run --set sector.antenna=i", "sotropic "),
        ("run --set layout.file=m", "y\\ town.cfg "),
        ("run --set drops=", ""),
        ("sweep --vary seed=1:4:1 --vary uplink.al", "pha="),
        ("sweep --vary propagation.model=uma,r", "ma"),
    ],
)
def test_tab_completes(press_tab, typed, added):
    assert press_tab(typed) == typed + added


def test_every_command_option_and_choice_is_on_offer(press_tab):
    assert set(press_tab("", every=True).split()) == set(commands())
    for command in commands():
        offered = set(press_tab(f"{command} --", every=True).split()[1:])
        assert offered == {option for option in options(command) if option.startswith("--")}
    backends = re.findall(r"^(\w+) ", run("backends").stdout, flags=re.MULTILINE)
    assert set(press_tab("run --backend ", every=True).split()[2:]) == set(backends)
    assert press_tab("report --figures ", every=True).split()[2:] == ["pdf", "png", "svg"]
    assert press_tab("run --set direction=", every=True).split()[2:] == [
        "direction=downlink",
        "tdd",
        "uplink",
    ]


# ---- Installing


def make(tree, *arguments, succeeds=True):
    """Without the settings of the make that runs the tests."""
    environment = {"PATH": os.environ["PATH"], "HOME": str(tree.parent / "home")}
    command = ["make", "-C", tree, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, env=environment, umask=0o077, check=False)
    assert (done.returncode == 0) == succeeds, done.stdout + done.stderr
    return done.stdout + done.stderr


def files_in(folder):
    paths = [path for path in folder.rglob("*") if path.is_symlink() or path.is_file()]
    return {str(path.relative_to(folder)) for path in paths}


@pytest.fixture(scope="module")
def archive(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    subprocess.run([ROOT / "make" / "dist", f"sectorsim-{version()}", folder], check=True)
    return folder / f"sectorsim-{version()}.tar.gz"


@pytest.fixture
def tree(archive, tmp_path):
    """The sources, as if `make MPI=1 ARCH=90` had built the binary under test there."""
    subprocess.run(["tar", "-xf", archive, "-C", tmp_path], check=True)
    tree = tmp_path / f"sectorsim-{version()}"
    (tree / "build").mkdir()
    built = ["sectorsim", "libsectorsim.a", "libsectorsim.so.0", "sectorsim.pc"]
    for name in built:
        shutil.copy(BINARY.with_name(name), tree / "build")
    make(tree, *(f"--assume-old=build/{name}" for name in built), "MPI=1", "ARCH=90", "NVCC=")
    return tree


def test_install_puts_everything_under_destdir_and_prefix(tree, tmp_path):
    (tree / "configs" / "job.sh").touch(mode=0o700)
    make(tree, "install", f"DESTDIR={tmp_path}/a stage", "PREFIX=/opt/R&D's tools")
    prefix = tmp_path / "a stage" / "opt" / "R&D's tools"
    assert len(files_in(tmp_path / "a stage")) == len(files_in(prefix))
    assert (prefix / "bin" / "sectorsim").read_bytes() == BINARY.read_bytes()
    assert (prefix / "share/bash-completion/completions/sectorsim").read_text() == COMPLETION.read_text()
    assert files_in(prefix / "share/sectorsim/configs") == files_in(tree / "configs")
    page = (prefix / "share/man/man1/sectorsim.1").read_text()
    assert f"sectorsim {version()}" in page
    assert "\"/opt/R&D's tools/share/doc/sectorsim/" in page
    modes = {str(path.relative_to(prefix)): path.stat().st_mode & 0o777 for path in prefix.rglob("*")}
    assert set(modes.values()) == {0o644, 0o755}
    assert modes["bin/sectorsim"] == modes["share/sectorsim/configs/job.sh"] == 0o755


def test_a_staged_report_needs_no_sources_and_uninstalls_with_its_bytecode(tree, tmp_path):
    where, prefix = f"DESTDIR={tmp_path}/a stage", tmp_path / "a stage/usr/local"
    make(tree, "install", where)
    shutil.rmtree(tree / "python")
    (tmp_path / "a.csv").write_text("file,seed,sectors,iot_db\na.h5,1,3,2\n")
    environment = os.environ | {"SECTORSIM_PYTHON": sys.executable}
    environment |= {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": ""}
    subprocess.run([prefix / "bin/sectorsim", "report", "a.csv"], cwd=tmp_path, env=environment, check=True)
    assert (tmp_path / "a.html").exists() and list(prefix.rglob("__pycache__"))
    make(tree, "uninstall", where)
    assert not files_in(prefix) and not (prefix / "share/sectorsim").exists()


@pytest.mark.slow  # a sanitized library needs a sanitized client
@pytest.mark.parametrize("linking", ["shared", "static"])
def test_the_example_builds_against_the_installed_library_and_gives_the_commands_bits(
    tree, tmp_path, linking
):
    prefix = tmp_path / "my tools"
    make(tree, "install", f"PREFIX={prefix}")
    shutil.rmtree(tree)
    if linking == "static":
        (prefix / "lib/libsectorsim.so").unlink()
    query = ["pkg-config", "--cflags", "--libs", *["--static"] * (linking == "static"), "sectorsim"]
    flags = subprocess.check_output(
        query, text=True, env=os.environ | {"PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig"}
    )
    source, config = (
        prefix / "share/doc/sectorsim/examples/run.c",
        prefix / "share/sectorsim/configs/town.cfg",
    )
    assert len(source.read_text().splitlines()) < 40
    subprocess.run(["cc", source, *shlex.split(flags), "-o", tmp_path / "example"], check=True)
    printed = subprocess.check_output([tmp_path / "example", config], text=True)
    run("run", config, "--set", "drops=2", "-o", tmp_path / "out.h5")
    expected = read_datasets(tmp_path / "out.h5")["ue/throughput_mbps"]
    assert np.array(printed.split(), dtype=np.float32).tobytes() == expected.tobytes()


def test_the_python_package_has_the_version_of_the_program():
    source = pytest.importorskip("tomllib").loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"][
        "version"
    ]
    assert re.findall(source["pattern"], (ROOT / source["path"]).read_text()) == [version()]


def test_the_installed_manual_has_what_it_links_to(tree, tmp_path):
    make(tree, "install", "PREFIX=~/.local")
    manual = tmp_path / "home/.local/share/doc/sectorsim"
    assert files_in(manual / "docs") == files_in(tree / "docs")
    for page in [manual / "README.md", *manual.glob("docs/*.md")]:
        for link in re.findall(r"\]\((?!\w+:)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


def test_uninstall_removes_what_was_installed_and_nothing_else(tree, tmp_path):
    where, prefix = f"DESTDIR={tmp_path}/a stage", tmp_path / "a stage/usr/local"
    (tree / "configs" / "only in the first.cfg").touch()
    make(tree, "install", where)
    (tree / "configs" / "only in the first.cfg").unlink()
    make(tree, "install", where)
    theirs = {"bin/other", "share/sectorsim/configs/mine.cfg"}
    for name in theirs:
        (prefix / name).touch()
    shutil.rmtree(tree / "build")
    shutil.rmtree(tree / "docs")
    make(tree, "uninstall", where)
    assert files_in(prefix) == theirs
    assert not (prefix / "share/doc/sectorsim").exists()
    assert not (prefix / "share/sectorsim/configs/town").exists()
    assert "not installed" in make(tree, "uninstall", where, succeeds=False)


@pytest.mark.parametrize("settings", [[], ["MPI=1"]])
def test_install_takes_the_build_as_it_is(tree, tmp_path, settings):
    before = {name: (tree / name).stat().st_mtime_ns for name in files_in(tree)}
    printed = make(tree, "install", f"PREFIX={tmp_path}/prefix", *settings)
    assert {"MPI=1", "ARCH=90"} <= set(printed.split())
    assert {name: (tree / name).stat().st_mtime_ns for name in files_in(tree)} == before


def test_install_refuses_settings_that_the_build_did_not_have(tree, tmp_path):
    assert "ARCH=90, not ARCH=80" in make(tree, "install", f"PREFIX={tmp_path}/p", "ARCH=80", succeeds=False)
    assert not (tmp_path / "p").exists()


@pytest.mark.parametrize("changed", ["cli/main.c", "python/sectorsim/report/page.py", "build/sectorsim"])
def test_install_refuses_a_build_that_is_out_of_date(tree, tmp_path, changed):
    later = (tree / "build/settings/all").stat().st_mtime + 1
    os.utime(tree / changed, (later, later))
    assert f"{changed} has changed" in make(tree, "install", f"PREFIX={tmp_path}/p", succeeds=False)
    assert not (tmp_path / "p").exists()


def test_an_unpacked_archive_makes_the_same_archive(archive, tree):
    (tree / "result.h5").touch()
    (tree / "tests" / "__pycache__").mkdir()
    (tree / "tests" / "__pycache__" / "harness.pyc").touch()
    make(tree, "dist")
    with tarfile.open(archive) as first, tarfile.open(tree / "build" / archive.name) as second:
        assert f"{tree.name}/cli/main.c" in first.getnames()
        assert second.getnames() == first.getnames()
    assert (tree / "build" / archive.name).read_bytes() == archive.read_bytes()
