# shellcheck shell=sh
# The app writes this to the standard input of `sh` on another host, followed by a call of
# start_agent. The same stream then carries the files that are asked for, and at last the agent's
# protocol. The app sends nothing unasked, so no program here reads what is meant for the next.

problem() {
  printf '\nstakeout-problem %s %s\n' "$1" "${2-}"
  exit 1
}

is_agent() {
  [ "$("$1" --version 2>/dev/null </dev/null)" = "$protocol" ]
}

is_private() {
  mkdir -p "$1" 2>/dev/null && [ ! -L "$1" ] &&
    [ -n "$(find "$1" -prune -user "$(id -u)")" ] && chmod 700 "$1" 2>/dev/null
}

# Pods and batch nodes often have no home that can be written to.
choose_folder() {
  for tool in sha256sum head mktemp find; do
    command -v $tool >/dev/null || problem tool $tool
  done
  for folder in "${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache}/stakeout" \
    "${TMPDIR:-/tmp}/stakeout-$(id -u)"; do
    is_private "$folder" && return
  done
  problem write "$folder"
}

has_hash() {
  [ "$(sha256sum 2>/dev/null <"$1")" = "$2  -" ]
} 2>/dev/null

# fetch HASH SIZE NAME. Nodes that share a home may do this at the same time.
fetch() {
  has_hash "$folder/$3" "$1" && return
  mkdir -p "$(dirname "$folder/$3")" || problem write "$folder"
  part=$(mktemp "$folder/part-XXXXXX") || problem write "$folder"
  printf '\nstakeout-send %s\n' "$1"
  if ! { head -c "$2" >"$part" && has_hash "$part" "$1" && chmod 700 "$part" &&
    mv -f "$part" "$folder/$3"; }; then
    rm -f "$part"
    problem write "$folder"
  fi
}

find_agent() {
  for agent in /usr/libexec/stakeout-agent /usr/local/libexec/stakeout-agent; do
    is_agent $agent && return
  done
  [ "$(uname -m)" = "$machine" ] || problem machine "$(uname -m)"
  choose_folder
  fetch "$1" "$2" "$3"
  fetch "$4" "$5" "$6"
  agent=$folder/$3
  is_agent "$agent" || problem noexec "$folder"
}

is_program() {
  [ -f "$1" ] && [ -x "$1" ]
}

# The agent runs it, since root must not run a file that others can change.
is_good_sampler() {
  is_program "$1" && "$agent" --check "$1" </dev/null >/dev/null 2>&1
}

# An old or broken py-spy is the last resort: it may still do, and else the app says what is wrong.
find_sampler() {
  sampler=$choice
  is_program "$sampler" && return
  last_resort=
  for sampler in "$(command -v py-spy)" "${HOME-}/.local/bin/py-spy"; do
    is_good_sampler "$sampler" && return
    is_program "$sampler" && last_resort=${last_resort:-$sampler}
  done
  sampler=${last_resort:-py-spy}
  [ $# -gt 0 ] && [ "$(uname -m)" = "$machine" ] || return
  choose_folder
  copy=$folder/$3
  while [ $# -gt 0 ]; do
    fetch "$1" "$2" "$3"
    shift 3
  done
  if [ -z "$last_resort" ] || is_good_sampler "$copy"; then
    sampler=$copy
  fi
}

# start_agent PROTOCOL MACHINE CHOSEN-PY-SPY, then HASH SIZE NAME of the agent, of the probe, of
# py-spy if the app has one, and of its libraries.
start_agent() {
  protocol=$1 machine=$2 choice=$3
  umask 077
  find_agent "$4" "$5" "$6" "$7" "$8" "$9"
  shift 9
  find_sampler "$@"
  exec "$agent" --py-spy "$sampler"
}
