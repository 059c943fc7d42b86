#compdef countertop
# zsh completion for countertop, which works the candidates out itself.

local found files_too result=1
found=$(${~${(Q)words[1]}} complete -- "${(@Q)words[2,CURRENT-1]}" "${(Q)PREFIX}" 2>/dev/null)
files_too=$?

compadd -M 'm:{a-zA-Z}={A-Za-z}' -- ${(f)found} && result=0
if ((files_too == 1)); then
    compset -P '--*='
    _files && result=0
fi
return result
