#!/usr/bin/env bash
# Tests tools/quotes.sh on a page that quotes the figure 2,000.
set -euo pipefail
kit=$PWD
top=$(mktemp -d)
trap 'rm -rf "$top"' EXIT
cd "$top"
ln -s "$kit/labs" labs
printf '#import "%s/slides/lib/quotes.typ": *\n%s\n' "$kit" \
    '#let pages = ("page.md": (quoted("runs at {} GB/s", 2000),))' >quotes.typ

# usage: expect MODE PAGE STATUS PAGE_AFTER WORDS
expect() {
    local status=0 output
    echo "$2" >page.md
    output=$("$kit/tools/quotes.sh" "$1" quotes.typ 2>&1) || status=$?
    [[ $status == "$3" && $(<page.md) == "$4" && $output == *"$5"* ]] && return
    printf 'FAIL  %s of "%s": status %s\n%s\n%s\n' "$1" "$2" $status "$(<page.md)" "$output"
    exit 1
}

expect check 'It runs at 2,000 GB/s.' 0 'It runs at 2,000 GB/s.' ''
expect check 'It runs at 1,990 GB/s.' 1 'It runs at 1,990 GB/s.' 'should be  runs at 2,000'
expect update 'It runs at 1,990 GB/s.' 0 'It runs at 2,000 GB/s.' 'update page.md'
expect update 'It runs at 1,000 GB/s.' 1 'It runs at 1,000 GB/s.' 'should be  runs at 2,000'
expect check 'It is fast.' 1 'It is fast.' '0 places'
echo "quotes: all passed"
