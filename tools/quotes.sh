#!/usr/bin/env bash
# Compares the figures that the pages quote with their recordings. Each quotes.typ lists some pages'
# quotes; slides/lib/quotes.typ says how.
#
# usage: tools/quotes.sh check|update [QUOTES.typ...]    from the top of the checkout
set -euo pipefail
mode=$1
shift
(($#)) || set -- docs/quotes.typ solutions/*/quotes.typ
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cards=$(awk -F, 'FNR == 1 { sub(/^# /, ""); print $1 }' labs/*/measured/* | sort -u)
if [[ $cards == *$'\n'* ]]; then
    printf 'The recordings in labs/*/measured are from several cards:\n%s\n' "$cards" >&2
    exit 1
fi

typst=(--root / --ignore-system-fonts --input "recordings=$PWD" --input "mode=$mode"
    --input "files=$*" --input "references=$(echo labs/*/measured/reference.csv)"
    "$(dirname "$0")/quotes.typ")
if [[ $mode == update ]]; then
    typst query "${typst[@]}" metadata --field value --one >"$work/pages.json" 2>"$work/log" ||
        { cat "$work/log" >&2 && exit 1; }
    jq -r 'keys[]' "$work/pages.json" | while read -r page; do
        jq -j --arg page "$page" '.[$page]' "$work/pages.json" >"$work/page"
        cp "$work/page" "$page"
        echo "  update $page"
    done
    "$0" check "$@"
    exit
fi
typst compile "${typst[@]}" "$work/empty.pdf" 2>"$work/log" || {
    sed '/─ tools.quotes.typ/,$d' "$work/log" >&2 # leaves out where the list was made
    exit 1
}
