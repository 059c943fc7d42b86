# fish completion for countertop, which works the candidates out itself.

function __countertop_complete
    set -l words (commandline -opc)
    set -l word (commandline -ct)
    $words[1] complete -- $words[2..] "$word" 2>/dev/null
    # A file would do too.
    if test $status -eq 1
        __fish_complete_path "$word"
    end
end

complete -c countertop -f -a '(__countertop_complete)'
