# Completion of peaklab's commands, flags and labs, for fish.
function __peaklab_offers
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    set -l offers ($words[1] completion -- $words[2..] "$typed" 2>/dev/null)
    string join \n -- $offers
    set -q offers[1]; or __fish_complete_path "$typed"
end
complete --command peaklab --no-files --arguments '(__peaklab_offers)'
