# shellcheck shell=sh
# What the scripts of this folder share. They set $top, the top of the source tree, first.

: "${top:?}"
# shellcheck source=build-aux/packages.sh
. "$top/build-aux/packages.sh"

user_bin=$HOME/.local/bin
PATH=$PATH:$user_bin

say() {
  printf '%s\n' "$*" >&2
}

die() {
  say "$*"
  exit 1
}

have() {
  command -v "$1" >/dev/null
}

as_root() {
  if [ "$(id -u)" = 0 ]; then
    "$@"
  else
    have sudo || die "This needs root, and there is no sudo: $*"
    sudo "$@"
  fi
}

# need_packages LIST...: installs those that are missing. Without apt, it only names them.
need_packages() {
  # shellcheck disable=SC2048,SC2086
  set -- $*
  if ! have apt-get; then
    have meson &&
      pkg-config --exists libadwaita-1 gtksourceview-5 json-glib-1.0 librsvg-2.0 yajl \
        libprotobuf-c && return
    name_build_packages
  fi

  missing=
  for package; do
    # shellcheck disable=SC2016
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
      missing="$missing $package"
  done
  [ -n "$missing" ] || return 0

  say "Installing with apt, as root:$missing"
  case $missing in
  *openssh-server* | *slurmd* | *etcd-server* | *redis-server*)
    say "Debian starts the servers among these. The tests run their own, so you can disable them."
    ;;
  esac
  as_root apt-get -q update || say "Going on with the package lists that apt has."
  # shellcheck disable=SC2086
  as_root env DEBIAN_FRONTEND=noninteractive \
    apt-get -q install -y --no-install-recommends $missing >&2
}

name_build_packages() {
  say "Install the build's packages, then run this again:"
  # shellcheck disable=SC2086
  {
    say "  Fedora:   sudo dnf install" $fedora_packages
    say "  Arch:     sudo pacman -S --needed" $arch_packages
    say "  openSUSE: sudo zypper install" $suse_packages
  }
  exit 1
}

# find_tool NAME VERSION: prints the path of a copy that is at least that new.
find_tool() {
  for candidate in "$(command -v "$1")" "$user_bin/$1"; do
    version=$("$candidate" --version 2>/dev/null) || continue
    if printf '%s\n' "$2" "${version##* }" | sort -CV; then
      echo "$candidate"
      return
    fi
  done
  return 1
}

# conda_create INSTALLER FOLDER PACKAGE...
conda_create() {
  conda=$1 folder=$2
  shift 2
  mkdir -p "$(dirname "$folder")" &&
    "$conda" create --yes --quiet --prefix "$folder" --override-channels -c conda-forge "$@"
}

# install_tool INSTALLER NAME REQUIREMENT: leaves the program in $user_bin.
install_tool() {
  case $1 in
  uv) UV_TOOL_BIN_DIR=$user_bin uv tool install --force "$3" ;;
  pipx) PIPX_BIN_DIR=$user_bin PIP_RETRIES=0 PIP_DEFAULT_TIMEOUT=15 pipx install --force "$3" ;;
  pip) PIP_RETRIES=0 PIP_DEFAULT_TIMEOUT=15 pip install --user --upgrade "$3" ;;
  micromamba | conda)
    environment=${XDG_DATA_HOME:-$HOME/.local/share}/stakeout/tools/$2
    # Stakeout refuses to run as root a py-spy that others can change.
    conda_create "$1" "$environment" "$3" && chmod -R go-w "$environment" &&
      mkdir -p "$user_bin" && ln -sf "$environment/bin/$2" "$user_bin/$2"
    ;;
  esac
}

# try_installer INSTALLER NAME VERSION REQUIREMENT
try_installer() {
  say "Installing $2 for $(id -un) with $1, as $user_bin/$2."
  output=$(umask 022 && install_tool "$1" "$2" "$4" 2>&1 </dev/null) && find_tool "$2" "$3" &&
    return
  say "That did not work: $(printf '%s\n' "$output" | grep . | tail -n 1)"
  return 1
}

# need_tool NAME VERSION [REQUIREMENT]: prints the path of a Python tool, which it installs for
# the user if there is none that new.
need_tool() {
  find_tool "$1" "$2" && return
  for installer in uv pipx pip micromamba conda; do
    have $installer && try_installer $installer "$1" "$2" "${3:-$1>=$2}" && return
  done
  if ! have pipx && have apt-get; then
    need_packages pipx && try_installer pipx "$1" "$2" "${3:-$1>=$2}" && return
  fi
  die "Could not install $1. Put version $2 or newer on PATH, then run this again."
}

# The variable is needed only when PATH leads to an older copy first.
need_py_spy() {
  [ -z "${STAKEOUT_PY_SPY:-}" ] || return 0
  py_spy=$(need_tool py-spy 0.4.2) || return
  [ "$py_spy" = "$(command -v py-spy)" ] || export STAKEOUT_PY_SPY="$py_spy"
}

# Prints a folder of the user's that is outside the home, because tests run as other users too.
need_cache() {
  cache=/var/cache/stakeout-$(id -u)
  [ -d "$cache" ] || as_root install -d -o "$(id -u)" "$cache" || return
  echo "$cache"
}

# Prints a folder with Debian's kernel and a static BusyBox, which are unpacked but not installed.
need_guest_system() {
  guest=$(need_cache)/guest || return
  if [ ! -f "$guest/whole" ]; then
    say "Unpacking a kernel and BusyBox into $guest."
    kernel=$(apt-cache depends "linux-image-$(dpkg --print-architecture)" |
      sed -n 's/^ *Depends: //p')
    rm -rf "$guest" && mkdir "$guest" &&
      (cd "$guest" && apt-get -q download "$kernel" busybox-static >&2) || return
    for package in "$guest"/*.deb; do
      dpkg-deb --extract "$package" "$guest" && rm "$package" || return
    done
    touch "$guest/whole"
  fi
  echo "$guest"
}

# The same for aarch64, with Python. apt gets lists of its own, so the system's stay as they are.
need_arm_system() {
  arm=$(need_cache)/guest-aarch64 || return
  if [ ! -f "$arm/whole" ]; then
    say "Unpacking a system for aarch64 into $arm."
    rm -rf "$arm" && mkdir -p "$arm/apt/lists/partial" || return
    set -- -q -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Dir::State="$arm/apt" \
      -o Dir::State::status=/dev/null -o Dir::Cache="$arm/apt"
    apt-get "$@" update >&2 || return
    kernel=$(apt-cache "$@" depends linux-image-arm64 | sed -n 's/^ *Depends: //p')
    # shellcheck disable=SC2086
    (cd "$arm/apt" && apt-get "$@" download "$kernel" $arm_guest_packages >&2) || return
    for package in "$arm"/apt/*.deb; do
      dpkg-deb --extract "$package" "$arm" || return
    done
    rm -r "$arm/apt" && touch "$arm/whole"
  fi
  for version in $arm_python_versions; do
    (export CONDA_SUBDIR=linux-aarch64 && need_python "aarch64/python-$version" "$version") || return
  done
}

# need_conda_environment NAME PACKAGES: prints its folder, which is made anew after a week.
need_conda_environment() {
  cache=$(need_cache) || return
  if [ "$(find "$cache/$1/wanted" -mtime -7 -exec cat {} + 2>/dev/null)" != "$2" ]; then
    conda=$(command -v micromamba || command -v conda) || die "$1 needs micromamba or conda on PATH."
    say "Installing from conda-forge into $cache/$1."
    rm -rf "${cache:?}/$1"
    # shellcheck disable=SC2086
    conda_create "$conda" "$cache/$1" $2 >&2 || return
    echo "$2" >"$cache/$1/wanted"
  fi
  echo "$cache/$1"
}

# need_python NAME VERSION
need_python() {
  case $2 in
  *t) need_conda_environment "$1" "python-freethreading=${2%t}" >/dev/null ;;
  *) need_conda_environment "$1" "python=$2" >/dev/null ;;
  esac
}

# Prints a folder that holds python-VERSION for each version that the tests read.
need_pythons() {
  for version in $python_versions; do
    need_python "python-$version" "$version" || return
  done
  need_cache
}

# configure FOLDER [OPTION...]
configure() {
  folder=$top/$1
  shift
  if [ ! -f "$folder/build.ninja" ]; then
    meson setup "$folder" "$top" "$@"
  elif [ $# -gt 0 ]; then
    meson configure "$folder" "$@"
  fi
}

# build_programs FOLDER [NINJA_OPTION...]: builds everything but the tests.
build_programs() {
  folder=$top/$1
  shift
  ninja -C "$folder" build.ninja >/dev/null &&
    ninja -C "$folder" -t query all | grep -E '^ +(src|data|po)/' | xargs ninja -C "$folder" "$@"
}
