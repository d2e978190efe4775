"""The licences that packages carry, and the hook's use of a released package."""

import hashlib
import json
import os
import platform
import shutil
import subprocess
import sys
import tarfile

import pytest
from conftest import BINARY, ROOT

VERSION = subprocess.check_output([BINARY, "--version"], text=True).split()[1]
PACKAGE = f"planlint-{VERSION}-{platform.system().lower()}-{platform.machine()}"


def collect_licences(work, *files):
    command = [sys.executable, ROOT / "packaging/licences.py", work.path / "licences", *files]
    done = subprocess.run(command, capture_output=True, text=True)
    found = [path.relative_to(work.path / "licences") for path in work.path.glob("licences/*/*")]
    return done, sorted(map(str, found))


def test_a_conda_library_brings_its_licence_and_notice_or_stops_the_packaging(work):
    files = [work.write(f"env/{name}", name) for name in ["lib/libx.so.1", "share/doc/x/NOTICE.txt"]]
    record = {"name": "x", "version": "1.2", "link": {"source": str(work.path / "cache")}}
    work.write("env/conda-meta/x.json", json.dumps(record | {"files": [name[4:] for name in files]}))
    work.write("cache/info/licenses/LICENSE", "terms")
    done, found = collect_licences(work, work.path / files[0])
    assert (done.returncode, found) == (0, ["x-1.2-conda-forge/LICENSE", "x-1.2-conda-forge/NOTICE.txt"])

    for stray in ["env/lib/liby.so", "libz.a"]:
        done, _ = collect_licences(work, work.path / work.write(stray, ""))
        assert done.returncode == 1 and f"{stray}: no package" in done.stderr


def test_a_library_of_a_wheel_brings_the_wheels_licences(work):
    work.write("site/x-1.2.dist-info/licenses/NOTICE.txt", "terms")
    _, found = collect_licences(work, work.path / work.write("site/x/libx.so.1", ""))
    assert found == ["x-1.2-PyPI/NOTICE.txt"]


@pytest.mark.skipif(not os.path.exists("/usr/share/doc/libc6-dev"), reason="needs Debian's packages")
def test_a_debian_library_brings_the_common_licence_that_it_names(work):
    _, found = collect_licences(work, "/usr/include/stdio.h")
    assert all(name.startswith("libc6-dev-") for name in found)
    assert {"copyright", "LGPL-2.1"} <= {os.path.basename(name) for name in found}


def script(work, name, body):
    (work.path / work.write(name, f"#!/bin/sh\n{body}\n")).chmod(0o755)


@pytest.fixture
def find(work):
    """find-planlint in a clone from GitHub, with stand-ins for curl, the build and the released linter."""
    clone = work.path / "clone"
    shutil.copytree(ROOT / "integrations", clone / "integrations")
    shutil.copy(ROOT / "CMakeLists.txt", clone)
    for folder in ["cmake", "jvm", "python", "rules", "src"]:
        work.write(f"clone/{folder}/file", folder)
    script(work, "clone/scripts/setup", "true")
    work.write("clone/.git/config", '[remote "origin"]\nurl = git@github.com:team/planlint.git\n')

    script(work, f"{PACKAGE}/bin/planlint", "echo released")
    release = f"site/github.com/team/planlint/releases/download/v{VERSION}"
    work.write(f"{release}/SOURCE", subprocess.check_output(clone / "integrations/source-key"))
    archive = work.path / release / f"{PACKAGE}.tar.gz"
    with tarfile.open(archive, "w:gz") as tar:
        tar.add(work.path / PACKAGE, PACKAGE)
    work.write(
        f"{release}/SHA256SUMS", f"{hashlib.sha256(archive.read_bytes()).hexdigest()}  {archive.name}\n"
    )
    script(work, "bin/curl", f'for url; do :; done; cat "{work.path}/site/${{url#https://}}"')
    script(work, "bin/planlint", "echo planlint 0.0.0")

    def run(**variables):
        environment = {"PATH": f"{work.path}/bin:{os.environ['PATH']}", **variables}
        found = subprocess.check_output(clone / "integrations/find-planlint", env=environment, text=True)
        return os.path.relpath(found.strip(), clone)

    run.archive = archive
    return run


def test_the_hook_downloads_the_release_of_its_source_once(work, find):
    work.write("clone/python/__pycache__/left.pyc", "from an earlier run")
    assert find() == "build/released/bin/planlint"
    shutil.rmtree(work.path / "site")
    assert subprocess.check_output(work.path / "clone" / find()) == b"released\n"


def test_a_mirror_can_hold_the_releases(work, find):
    (work.path / "site/github.com/team/planlint/releases/download").rename(work.path / "site/mirror")
    assert find(PLANLINT_RELEASES="https://mirror") == "build/released/bin/planlint"


@pytest.mark.parametrize("trouble", ["a later commit", "a changed archive", "no archive", "a local clone"])
def test_the_hook_builds_where_no_release_fits(work, find, trouble):
    if trouble == "a later commit":
        work.write("clone/src/file", "changed")
    elif trouble == "a changed archive":
        find.archive.write_bytes(find.archive.read_bytes() + b"\0")
    elif trouble == "no archive":
        find.archive.unlink()
    else:
        work.write("clone/.git/config", '[remote "origin"]\nurl = /home/me/planlint\n')
    assert find() == "build/bin/planlint"
    assert not list(work.path.glob("clone/build/released*"))
