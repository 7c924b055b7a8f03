# shellcheck shell=bash
# bash completion for sectorsim. It needs bash 4, but not the bash-completion package.
# Every name comes from the program: commands and options from --help, keys and values from `check`.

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

# Offers PREFIX + NAME + SUFFIX for each name on stdin that goes on from `current`.
_sectorsim_offer() { # [PREFIX [SUFFIX]]
  local name
  while read -r name; do
    [[ $name && ${1-}$name == "$current"* ]] && COMPREPLY+=("${1-}$name${2-}")
  done
}

# The names in a line such as: auto (default), cpu or "lean".
_sectorsim_names() {
  sed -E 's/ \([^)]*\)//g; s/ or /,/; s/[" ]//g' | tr , '\n'
}

_sectorsim_refusal() { # KEY=VALUE
  { "$program" check --backend reference --set "$1" >/dev/null; } 2>&1
}

_sectorsim_members() { # [GROUP.]
  _sectorsim_refusal "${1-}NO_SUCH_KEY=0" | sed -nE 's/.* The keys .* are: (.*)\.$/\1/p' | _sectorsim_names
}

_sectorsim_key() {
  local group=${current%"${current##*.}"}
  _sectorsim_offer "$group" < <(_sectorsim_members "$group")
  if ((${#COMPREPLY[@]} == 1)); then
    if [[ $(_sectorsim_members "${COMPREPLY[0]}.") ]]; then COMPREPLY[0]+=.; else COMPREPLY[0]+='='; fi
  fi
  compopt -o nospace
}

_sectorsim_value() { # OPTION
  local refusal given=${current%"${current##*[=,]}"} name='"?[a-z0-9_]+"?'
  refusal=$(_sectorsim_refusal "${current%%=*}=?")
  _sectorsim_offer "$given" < <(
    sed -nE "s/.* must be ($name(, $name)*( or $name\\.\$)?)(\$| or the path.*)/\\1/p" <<<"$refusal" |
      tr -d . | _sectorsim_names
  )
  [[ $refusal != *" path "* ]] || compopt -o default
  [[ $1 != --vary ]] || compopt -o nospace
}

_sectorsim_option_value() { # OPTION HELP_LINE
  case $2 in
  *" KEY=VALUE"*) if [[ $current == *=* ]]; then _sectorsim_value "$1"; else _sectorsim_key; fi ;;
  *"--backend "* | *"--figures "*)
    _sectorsim_offer < <(sed -E 's/.*  //; s/.* as //' <<<"$2" | _sectorsim_names)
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
