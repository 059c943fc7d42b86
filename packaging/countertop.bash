# bash completion for countertop, which works the candidates out itself.
# shellcheck shell=bash

_countertop() {
    local line=${COMP_LINE:0:COMP_POINT} words found
    read -ra words <<<"$line"
    [[ $line == *[[:blank:]] ]] && words+=("")
    COMPREPLY=()
    found=$("${words[0]/#\~/$HOME}" complete -- "${words[@]:1}" 2>/dev/null)
    # A file would do too. The shell offers those itself when nothing else matches.
    (($? == 1)) && compopt -o default
    [[ $found ]] && mapfile -t COMPREPLY <<<"$found"

    # The shell replaces only what follows the last : or =, which it passes as $2.
    local settled=$((${#words[-1]} - ${#2})) i
    for i in "${!COMPREPLY[@]}"; do
        COMPREPLY[i]=${COMPREPLY[i]:settled}
    done
}

complete -F _countertop countertop
