complete -c stakeout -l demo -l help -l verbose -l version
