#!/usr/bin/env bash
# Prints the lowest architecture of a CUDA file, such as 80 or 90a. That of a lab's file is in its
# task's section of lab.ini. Any other file has a line `// Needs sm_80.`, or else runs on sm_75.
#
# usage: tools/architecture.sh FILE
set -euo pipefail
file=$1

if [[ $file =~ ^(labs|solutions)/([^/]+)/ ]]; then
    found=$(awk -v RS='[' -v task="\nfile *= *${file##*/}\n" '$0 ~ task' \
        "labs/${BASH_REMATCH[2]}/lab.ini" | sed -n 's/^architecture *= *\([0-9]*a\?\).*/\1/p')
else
    found=$(sed -n 's|^// Needs sm_\([0-9]*a\?\)\..*|\1|p' "$file")
fi
echo "${found:-75}"
