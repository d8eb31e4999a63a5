#compdef stakeout

_arguments --demo --help --version '*:report or profile:_files'
