# Commands, options and choices are read from --help, so they match the installed program.

function __stakeout_cli_words
    set -l words (commandline -opc)
    if test (count $words) = 1
        $words[1] --help | string replace -rf '^  ([a-z]+) +(.*)' '$1\t$2'
        return
    end
    contains -- -- $words; and return 1

    set -l help ($words[1] $words[2] --help 2>/dev/null)
    set -l previous (string escape --style=regex -- $words[-1])
    switch $words[-1]
        case --to
            printf '%s\n' svg png pdf html collapsed speedscope pprof csv
        case --pid -p --job -j
            __fish_complete_pids
        case '*'
            if string match -q -- '-*' (commandline -ct)
                string replace -rf -- '^  (?:-., )?(--[a-z-]+)\S* +(.*)' '$1\t$2' $help
            else
                string replace -rf -- "^ .* $previous=([a-z]+\|[a-z|]+) .*" '$1' $help | string split '|'
            end
    end
end

complete -c stakeout-cli -f -n '__stakeout_cli_words | string length -q' -a '(__stakeout_cli_words)'
