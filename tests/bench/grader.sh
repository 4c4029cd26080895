#!/usr/bin/env bash
# How long grading takes and how much memory, and on a GPU how well it repeats.
#
# usage: tests/bench/grader.sh PEAKLAB [REFERENCE.cu...]    from the top of the checkout
set -eu
peaklab=$1
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

# usage: values KEY FILE... - the numbers that a key has in results, which are written a key a line
values() {
    sed -n "s/^ *\"$1\": \([0-9.e+-]*\),*$/\1/p" "${@:2}"
}

total() {
    values "$@" | awk '{ sum += $1 } END { printf "%.1f", sum }'
}

echo "Seconds to grade each reference; the stages are added up over the lab's tasks."
echo "MB is the most that a grading before that one held."
printf '%-20s %8s %8s %8s %8s %8s\n' lab wall compile simulate gpu MB
for folder in solutions/*/; do
    lab=$(basename "$folder")
    megabytes=$(tests/bench/weigh.sh "$peaklab" grade "$lab" --file "$folder") # fills the cache
    TIMEFORMAT=%1R
    wall=$({ time "$peaklab" grade "$lab" --file "$folder" --json "$out/one" &>/dev/null; } 2>&1)
    printf '%-20s %8s %8s %8s %8s %8s\n' "$lab" "$wall" "$(total compile "$out/one")" \
        "$(total simulate "$out/one")" "$(total gpu "$out/one")" "$megabytes"
done
grep -m 2 '"card"\|"backend"' "$out/one"
grep -q '"backend": "gpu"' "$out/one" || exit 0

echo "Each of these references against itself, 20 times, all started at once: the range of ratios."
for file in "${@:2}"; do
    lab=$(basename "$(dirname "$file")") # two labs have an sgemm.cu
    for run in $(seq 20); do
        "$peaklab" grade "$lab" --file "$file" --json "$out/run$run" &>/dev/null &
    done
    wait
    # A result has its ratio twice: for the lab, and for the task. An untimed task has none.
    values ratio "$out"/run* | sort -g | awk -v file="$file" 'NR == 1 { low = $1 } { high = $1 }
        END { if (NR) printf "%-46s %.4f to %.4f over %d runs\n", file, low, high, NR / 2 }'
    rm "$out"/run*
done
