# Completion of peaklab's commands, flags and labs, for bash.
_peaklab() {
    mapfile -t COMPREPLY < <("${1/#\~/$HOME}" completion -- "${COMP_WORDS[@]:1:COMP_CWORD}" \
        2>/dev/null | cut -f 1)
}
complete -o default -F _peaklab peaklab
