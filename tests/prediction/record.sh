#!/usr/bin/env bash
# Times the given folders of the corpus on this machine's GPU, and prints the recording as CSV. A lab's answer is
# timed by `peaklab grade`, and a program's kernels by `peaklab measure`. It needs jq.
#
# usage: tests/prediction/record.sh PEAKLAB set_aside tuned_on >tests/prediction/measured-CARD.csv
#        tests/prediction/record.sh PEAKLAB fixes.csv    times the fixed variant of each row of that table
set -euo pipefail
peaklab=$(realpath "$1")
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export peaklab work
cd "$(dirname "$0")"

# The argument is a line from grep, such as set_aside/LAB/TASK/NAME.cu:// variant: THREADS=32
time_answer() {
    local file=${1%%:*} variant=${1#*variant:} lab task folder macro
    IFS=/ read -r _ lab task _ <<<"$file"
    folder=$(mktemp -dp "$work")
    {
        for macro in $variant; do echo "#define ${macro/=/ }"; done
        cat "$file"
    } >"$folder/$task.cu"
    "$peaklab" grade "$lab" --file "$folder/$task.cu" --backend gpu --json - 2>/dev/null |
        jq -r --arg file "$file" --arg variant "${variant# }" '.labs[0].tasks[0] |
            if .speed then [$file, $variant, .speed.time_ms, .speed.reference_time_ms] | @csv
            else "\($file) \($variant) was not timed: \(.failure // .findings)\n" | halt_error end'
}

time_program() {
    local json=$work/${1##*/}.json
    "$peaklab" measure "$1" --json "$json" &>"$json.log" || cat "$json.log" >&2
    jq -r --arg file "$1" '.launches | group_by([.symbol, .grid, .block])[] | sort_by(.time_ms) |
        .[length / 2 | floor] |
        [$file, "\(.symbol) \(.grid | join("x")) \(.block | join("x"))", .time_ms, null] | @csv' "$json"
}

export -f time_answer time_program
echo "# $(nvidia-smi --id=0 --query-gpu=name --format=csv,noheader): tests/prediction/record.sh"
echo file,variant,time_ms,reference_time_ms
# shellcheck disable=SC2016 # the inner shell expands its own arguments
if [[ $1 == *.csv ]]; then
    awk -F '"' '$8 { print $2 ":// variant: " $8 }' "$1" | sort -u | sed 's/^/time_answer\n/'
else
    find "$@" -maxdepth 1 -name '*.cu' -printf 'time_program\n%p\n'
    grep -r '^// variant:' "$@" | sed 's/^/time_answer\n/'
fi | xargs -d '\n' -n 2 -P "$(nproc)" bash -c '"$0" "$1"' | LC_ALL=C sort
