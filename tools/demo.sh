#!/bin/sh
# Shows what a student sees: lab 06 graded before the work is done and after, and then the report.
#
# usage: tools/demo.sh PEAKLAB    its workspace is demo/, beside that program, and is made anew
set -eu
kit=$PWD peaklab=$(realpath "$1") workspace=$(dirname "$1")/demo

# usage: grade LAB EXPECTED_STATUS
grade() {
    echo "\$ peaklab grade $1"
    status=0
    "$peaklab" grade "$1" || status=$?
    if [ $status -ne "$2" ]; then
        echo "The demo failed: grading $1 ended with status $status instead of $2." >&2
        exit 1
    fi
}

# usage: make_mistake LAB FILE MISTAKE
make_mistake() {
    patch --silent --output="$1/$2" "$kit/solutions/$1/$2" "$kit/solutions/$1/mistakes/$3.patch"
}

rm -rf "$workspace"
"$peaklab" init "$workspace" >/dev/null
cd "$workspace"

printf '\nLab 06 starts you with a matrix transpose that falls short. The grader says why:\n'
grade 06 1
printf '\nThe reference does the same job through a tile in shared memory:\n'
cp "$kit/solutions/06-transpose/transpose.cu" 06-transpose/
grade 06 0

printf '\nTwo tries at lab 10, one wrong and one slow, give the report more to show.\n'
make_mistake 10-sgemm-tiled sgemm.cu early-return
grade 10 1 >/dev/null
make_mistake 10-sgemm-tiled sgemm.cu x-down-the-rows
grade 10 1 >/dev/null

printf '\nYour turn: "%s init DIR" makes a workspace with every handout and starter.\n' "$1"
printf '\n$ peaklab report\n'
"$peaklab" report
