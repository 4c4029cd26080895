#compdef peaklab
# Completion of peaklab's commands, flags and labs, for zsh.
_peaklab() {
    local -a offers
    offers=(${(f)"$(${~words[1]} completion -- "${(@)words[2,CURRENT]}" 2>/dev/null)"})
    offers=(${offers/$'\t'/:})
    _describe peaklab offers || _files
}
# Loaded from $fpath, this file is the function. Sourced, it has to register it.
if [[ $funcstack[1] == _peaklab ]]; then _peaklab; else compdef _peaklab peaklab; fi
