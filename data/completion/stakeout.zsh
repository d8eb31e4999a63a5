#compdef stakeout

_arguments --demo --help --verbose --version '*:report or profile:_files'
