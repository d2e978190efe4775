"""Collects the licence texts and notices of the installed packages that some files come from.

    licences.py FOLDER FILE...

Each package gets a folder in FOLDER. A file whose package or licence cannot be found is an error, so that
nothing is released without its terms.
"""

from __future__ import annotations

import functools
import json
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

COMMON_LICENCES = Path("/usr/share/common-licenses")


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    origin: str
    texts: tuple[tuple[str, Path], ...]  # Each under the name that its copy gets.


@functools.cache
def conda_records(prefix: Path) -> dict[str, Any]:
    """By the files that each package installed."""
    records = (json.loads(path.read_text()) for path in prefix.glob("conda-meta/*.json"))
    return {file: record for record in records for file in record["files"]}


def conda_package(file: Path, prefix: Path) -> Package:
    record = conda_records(prefix)[file.relative_to(prefix).as_posix()]
    # A conda tool keeps a package's licences in its cache. Some packages also install theirs.
    cached = Path(record["link"]["source"], "info/licenses")
    texts = {str(path.relative_to(cached)): path for path in cached.rglob("*") if path.is_file()}
    for name in record["files"]:
        if re.match(r"share/(licenses/|doc/.*/(NOTICE|LICENSE))", name):
            texts[Path(name).name] = prefix / name
    if not texts and file.suffix == ".h" and b"Copyright" in file.read_bytes():
        texts[file.name] = file  # UTF8-CPP's package has its licence only there.
    return Package(record["name"], record["version"], "conda-forge", tuple(texts.items()))


def wheel_package(record: Path) -> Package:
    name, version = record.name.removesuffix(".dist-info").split("-")
    return Package(name, version, "PyPI", tuple((path.name, path) for path in record.glob("licenses/*")))


def debian_package(file: Path) -> Package:
    def query(*words: str | Path) -> str:
        return subprocess.check_output(["dpkg-query", *words], text=True)

    owner = query("--search", file).split(": ")[0]
    name, version = query("--show", "--showformat", "${Package} ${Version}", owner).split()
    terms = Path("/usr/share/doc", name, "copyright")
    # Debian's file only names the common licences.
    named = set(re.findall(rf"{COMMON_LICENCES}/([\w.-]*\w)", terms.read_text(encoding="utf-8")))
    common = [(path.name, path) for path in sorted(COMMON_LICENCES.iterdir()) if path.name in named]
    return Package(name, version, "Debian", (("copyright", terms), *common))


def owner_of(file: Path) -> Package:
    if wheel := next(file.parent.parent.glob(f"{file.parent.name}-*.dist-info"), None):
        return wheel_package(wheel)
    prefix = next((folder for folder in file.parents if (folder / "conda-meta").is_dir()), None)
    return conda_package(file, prefix) if prefix else debian_package(file)


def package_of(file: Path) -> Package:
    try:
        package = owner_of(file)
    except (KeyError, OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"{file}: no package of Debian's, conda-forge's or PyPI's gives its licence ({error})")
    if not package.texts:
        sys.exit(f"{file}: {package.name} has no licence text; was the conda tool's cache cleaned?")
    return package


def main(folder: str, *files: str) -> None:
    for package in {package_of(Path(file).resolve()) for file in files}:
        for name, text in package.texts:
            copy = Path(folder, f"{package.name}-{package.version.split(':')[-1]}-{package.origin}", name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(text, copy)


if __name__ == "__main__":
    main(*sys.argv[1:])
