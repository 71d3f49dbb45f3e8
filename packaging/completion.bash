# Bash completion for vigil. Commands and options come from its own help.
_vigil() {
    local word=${COMP_WORDS[COMP_CWORD]} choices=
    if [[ $COMP_CWORD == 1 ]]; then
        choices=$("$1" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$1" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _vigil vigil
