# Shared by the scripts in this folder. It moves to the project's root.
# shellcheck shell=bash
set -eo pipefail # Not -u: the bash 3.2 of macOS takes an empty array for one that is not set.
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Everything that comes from conda-forge or PyPI lives here, one prefix for each purpose.
environments=${PLANLINT_ENVIRONMENTS:-$PWD/.env}

say() { printf '==> %s\n' "$*" >&2; }
have() { command -v "$1" >/dev/null; }
cores() { nproc 2>/dev/null || sysctl -n hw.ncpu; }

conda_tool=
for tool in conda mamba micromamba; do
  if have "$tool"; then conda_tool=$tool; fi
done

# conda_prefix NAME PACKAGE...: makes the prefix, unless it was made from the same list.
conda_prefix() {
  local prefix=$environments/$1
  shift
  [[ $(cat "$prefix/.packages" 2>/dev/null) == "$*" ]] && return
  [[ $conda_tool ]] || return 1
  say "Installing from conda-forge into $prefix: $*"
  if [[ -d $prefix/conda-meta ]]; then rm -rf "$prefix"; fi
  "$conda_tool" create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge "$@" >&2 &&
    echo "$*" >"$prefix/.packages"
}

has_prefix() { [[ -f $environments/$1/.packages ]]; }

# apt_packages PACKAGE...: installs those that are missing. With PLANLINT_NO_APT set it only checks.
apt_packages() {
  have apt-get || return 1
  local missing=() as_root=() package
  for package; do
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  if [[ ${PLANLINT_NO_APT:-} ]] || { ((EUID != 0)) && ! have sudo; }; then
    say "These packages are missing: ${missing[*]}"
    return 1
  fi
  say "Installing with apt: ${missing[*]}"
  # One unreachable source makes the update fail, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 || true
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends \
    "${missing[@]}" >/dev/null
}

# brew_packages FORMULA...: the same with Homebrew.
brew_packages() {
  have brew || return 1
  brew list --versions "$@" >/dev/null && return
  if [[ ${PLANLINT_NO_APT:-} ]]; then
    say "Some of these formulae are missing: $*"
    return 1
  fi
  say "Installing with Homebrew: $*"
  brew install --quiet "$@" >&2
}

# The Python tools of the tests and of the wheel's build.
install_tools() {
  conda_prefix tools python=3.11 pip wheel scikit-build-core pytest jsonschema pyyaml pyarrow numpy \
    ruff mypy pre-commit actionlint shellcheck
}
