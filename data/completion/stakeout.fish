complete -c stakeout -l demo -l help -l version
