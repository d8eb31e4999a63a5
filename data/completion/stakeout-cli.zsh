#compdef stakeout-cli
# Commands, options and choices are read from --help, so they match the installed program.

local program=$words[1] line action
local -a entries match mbegin mend

if (( CURRENT == 2 )); then
  for line in ${(f)"$(_call_program commands $program --help)"}; do
    [[ $line == (#b)'  '([a-z]##)' '##(*) ]] && entries+=("$match[1]:$match[2]")
  done
  _describe command entries
  return
fi

for line in ${(f)"$(_call_program options $program ${(q)words[2]} --help)"}; do
  [[ $line == (#b)'  '(|-?', ')(--[a-z-]##)(=[^ ]##|)' '##(*) ]] || continue
  case $match[2]$match[3] in
    --to=*) action='(svg png pdf html collapsed speedscope pprof csv)' ;;
    --pid=* | --job=*) action=_pids ;;
    *=*'|'*) action="(${${match[3]#=}//|/ })" ;;
    *) action=_files ;;
  esac
  entries+=("*$match[2]${match[3]:+=}[${match[4]//\]/\\]}]${match[3]:+:${match[3]#=}:$action}")
done

shift words
(( CURRENT-- ))
_arguments -S $entries '*:file:_files'
