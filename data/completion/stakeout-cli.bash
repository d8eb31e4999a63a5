# shellcheck shell=bash
# Commands, options and choices are read from --help, so they match the installed program.

_stakeout_cli() {
  local current=$2 previous=$3 program=${1/#\~/$HOME} help words
  # Bash splits --mode=cpu into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=

  if ((COMP_CWORD == 1)); then
    words="--help --version $("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
  elif [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " != *" -- "* ]]; then
    help=$(LC_ALL=C "$program" "${COMP_WORDS[1]}" --help 2>/dev/null)
    case $previous in
    --to) words='svg png pdf html collapsed speedscope pprof csv' ;;
    --pid | -p | --job | -j) words=$(cd /proc && echo [0-9]*) ;;
    --[a-z]*) words=$(sed -n "s/^ .* $previous=\([a-z]*|[a-z|]*\) .*/\1/p" <<<"$help" | tr '|' ' ') ;;
    esac
    if [[ -z $words && $current == -* ]]; then
      words=$(sed -En 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
    fi
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _stakeout_cli stakeout-cli
