# shellcheck shell=bash
# bash completion for sectorsim. It needs bash 4, but not the bash-completion package.
# Every name comes from the program: commands and options from --help, keys and values from `keys`.

# Sets `words` to the line up to the cursor, with what bash split at = and : joined again.
_sectorsim_split() {
  local line=${COMP_LINE:0:COMP_POINT} word i
  words=()
  for ((i = 0; i <= COMP_CWORD; i++)); do
    [[ $i == 0 || $line == [[:space:]]* ]] && words+=("")
    line=${line#"${line%%[![:space:]]*}"}
    word=${COMP_WORDS[i]-}
    ((i < COMP_CWORD)) || word=$line
    words[${#words[@]} - 1]+=$word
    line=${line:${#word}}
  done
}

# Offers PREFIX + NAME for each name on stdin that goes on from `current`.
_sectorsim_offer() { # [PREFIX]
  local name
  while read -r name; do
    [[ $name && ${1-}$name == "$current"* ]] && COMPREPLY+=("${1-}$name")
  done
}

# Completes the key of KEY=VALUE, or after the = its value.
_sectorsim_setting() { # OPTION
  local key=${current%%=*} group listed name kind choices
  group=${key%"${key##*.}"}
  # `keys` lists list[3] as list[], and sector[3] is short for an item of layout.overrides.
  listed=${group/#sector\[/layout.overrides[} listed=${listed/\[*\]/[]}
  while read -r name kind choices; do
    [[ $name == "$listed"* && ${name#"$listed"} != *.* ]] || continue
    name=$group${name#"$listed"}
    if [[ $current != *=* ]]; then
      if [[ $kind == group ]]; then _sectorsim_offer <<<"$name."; else _sectorsim_offer <<<"$name="; fi
    elif [[ $name == "$key" ]]; then
      _sectorsim_offer "${current%"${current##*[=,]}"}" <<<"${choices// /$'\n'}"
      [[ $kind != path && $kind != antenna ]] || compopt -o default
    fi
  done < <("$program" keys 2>/dev/null)
  [[ $current == *=* && $1 != --vary ]] || compopt -o nospace
}

_sectorsim_option_value() { # OPTION HELP_LINE
  case $2 in
  *" KEY=VALUE"*) _sectorsim_setting "$1" ;;
  *"--backend "* | *"--figures "* | *"--raster "*) # the line ends as in: auto (default), cpu or lean
    _sectorsim_offer < <(sed -E 's/.*  //; s/.* as //; s/ \([^)]*\)//g; s/ or /,/' <<<"$2" | tr , '\n')
    ;;
  *" FILE "*) compopt -o default ;;
  esac
}

_sectorsim() {
  local program=${1/#\~\//$HOME/} words current option help line i
  COMPREPLY=()
  _sectorsim_split
  current=${words[-1]#[\"\']} option=${words[-2]}
  if [[ ${#words[@]} == 2 && $current == -* ]]; then
    _sectorsim_offer < <(printf '%s\n' --help --version)
  elif [[ ${#words[@]} == 2 || ${#words[@]} == 3 && ${words[1]} == help ]]; then
    _sectorsim_offer < <("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')
  else
    help=$("$program" help "${words[1]}" 2>/dev/null) || return 0
    [[ $current != --*=* ]] || option=${current%%=*} current=${current#*=}
    if [[ $option =~ ^--?[a-z][a-z-]*$ ]] && line=$(grep -E -e "^  (-., )?$option(, --[a-z-]+)? [A-Z]" <<<"$help"); then
      _sectorsim_option_value "$option" "$line"
    elif [[ $current == -* ]]; then
      _sectorsim_offer < <(sed -nE 's/^  (-., )?(--[a-z-]+).*/\2/p' <<<"$help")
    elif [[ ${help%%$'\n'*} == *CONFIG* || ${help%%$'\n'*} == *.h5* ]]; then
      compopt -o default
    fi
  fi
  # bash replaces only $2, the part after the last = or :.
  for i in "${!COMPREPLY[@]}"; do COMPREPLY[i]=${COMPREPLY[i]#"${current%"$2"}"}; done
}

complete -F _sectorsim sectorsim
