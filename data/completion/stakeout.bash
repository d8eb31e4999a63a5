# shellcheck shell=bash

_stakeout() {
  [[ $2 == -* ]] && mapfile -t COMPREPLY < <(compgen -W '--demo --help --verbose --version' -- "$2")
}

complete -o default -F _stakeout stakeout
