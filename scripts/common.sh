# What scripts/run, scripts/test and the CI scripts share. Source it; it does nothing by itself.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_root=${KARYON_BUILD_DIR:-$root/build}
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}

say() { echo "== $(date +%T) $*" >&2; }

on_debian() { grep -qsx 'ID=debian' /etc/os-release; }

# Installs those of the given Debian packages that are missing.
install_packages() {
  local package missing=() elevate=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "Please install these packages first: ${missing[*]}" >&2
      exit 1
    fi
    elevate=(sudo)
  fi
  say "installing ${missing[*]}"
  "${elevate[@]}" apt-get -qq update >&2 || true  # a broken third-party source need not stop us
  "${elevate[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq install --no-install-recommends "${missing[@]}" >&2
}

# python_tools NAME PACKAGE...: puts those programs from PyPI on the PATH, out of a folder of that name.
python_tools() {
  local folder=$build_root/python-$1
  if [[ ! -e $folder/complete ]]; then
    install_packages python3-venv
    python3 -m venv "$folder"
    "$folder/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
    touch "$folder/complete"
  fi
  PATH=$folder/bin:$PATH
}

need_build_tools() {
  local missing=()
  command -v cmake >/dev/null || missing+=(cmake)
  command -v make >/dev/null || missing+=(make)
  command -v "${CXX:-c++}" >/dev/null || missing+=(g++)
  ((${#missing[@]} > 0)) || return 0
  if ! on_debian; then
    echo "Please install or load these first: ${missing[*]}" >&2
    exit 1
  fi
  install_packages "${missing[@]}"
}

# Prints the folder of the CMake files of a package that this environment offers, if there is one.
locate() {
  local probe
  probe=$(mktemp -d)
  cmake -S "$root/cmake/probe" -B "$probe" -DPACKAGE="$1" >"$probe/log" 2>&1 || true
  cat "$probe/found" 2>/dev/null || true
  rm -rf "$probe"
}

# Sets `kokkos` to the folder of the user's Kokkos, or to nothing where Debian's is to be unpacked.
find_kokkos() {
  kokkos=$(locate Kokkos)
  local named=${Kokkos_ROOT:-${Kokkos_DIR:-}}
  if [[ -z $kokkos && -n $named ]]; then
    echo "Kokkos_ROOT or Kokkos_DIR is $named, but CMake finds no Kokkos 4.5 or later there." >&2
    exit 1
  fi
  if [[ -z $kokkos ]] && ! on_debian; then
    cat >&2 <<'HELP'
Karyon needs Kokkos 4.5 or later, and none was found. Provide one in any of these ways:
  module load kokkos
  spack install kokkos +openmp && spack load kokkos    (for a GPU: +cuda +wrapper cuda_arch=90)
  export Kokkos_ROOT=/where/kokkos/is/installed        (https://kokkos.org tells how to install it)
HELP
    exit 1
  fi
}

# configure FOLDER KOKKOS [CMAKE ARGUMENTS]: KOKKOS is a folder from find_kokkos, or Debian's flavour.
configure() {
  local folder=$1 kokkos=$2 arguments=()
  shift 2
  if [[ $kokkos == openmp || $kokkos == serial ]]; then
    local prefix=$build_root/debian/$kokkos
    "$root/scripts/debian-kokkos" "$build_root/debian" "$kokkos"
    arguments=(-DCMAKE_PREFIX_PATH="$prefix/usr")
    if [[ -d $prefix/runtime ]]; then
      arguments+=(--toolchain "$root/cmake/debian-toolchain.cmake" -DKARYON_DEBIAN_RUNTIME="$prefix/runtime")
    fi
  else
    arguments=(-DKokkos_DIR="$kokkos")
  fi
  local native=-march=native
  [[ $(uname -m) == x86_64 ]] || native=-mcpu=native
  say "configuring $folder"
  cmake -S "$root" -B "$folder" --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS="${CXXFLAGS-$native}" "${arguments[@]}" "$@" >&2
}

# Each Kokkos has a build folder of its own, so that loading another never mixes the two.
folder_for() {
  if [[ $1 == openmp || $1 == serial ]]; then
    echo "$build_root/$1"
  else
    echo "$build_root/kokkos-$(cksum <<<"$1" | cut -d ' ' -f 1)"
  fi
}

build() {
  say "building $1"
  cmake --build "$1" --parallel "$jobs" "${@:2}" >&2
}

# Two tests run at once, so their threads must neither be pinned to the same cores nor spin.
run_tests() {
  say "testing $1"
  OMP_PROC_BIND=false OMP_WAIT_POLICY=passive ctest --test-dir "$1" --parallel 2 --output-on-failure --no-tests=error "${@:2}"
}
