#!/usr/bin/env bash
# Compiles one CUDA file with warnings as errors, for its lowest architecture, and for sm_90 too if
# it tests __CUDA_ARCH__. With --all, for each from its lowest to sm_120 that this nvcc knows.
#
# usage: tools/check-cuda.sh FILE [--all]
#
# The lowest is what a line `// Needs sm_80.` in the file says, else what `architecture = 80` in its
# lab's lab.ini says, else 75. One that ends in "a", such as sm_90a, is the only one the file has.
set -euo pipefail
file=$1

lowest_architecture() {
    local ini=''
    [[ ! $file =~ ^(labs|solutions)/([^/]+)/ ]] || ini=labs/${BASH_REMATCH[2]}/lab.ini
    sed -n 's|^// Needs sm_\([0-9]*a\?\)\..*|\1|p' "$file"
    [[ ! -f $ini ]] || sed -n 's/^architecture *= *\([0-9]*a\?\).*/\1/p' "$ini" | sort -n
    echo 75
}

known_architectures() {
    tools/nvcc.sh --list-gpu-code | sed -n 's/^sm_\([0-9]*\)$/\1/p'
}

lowest=$(lowest_architecture | sed -n 1p)
targets=(-gencode "arch=compute_$lowest,code=sm_$lowest")
if [[ $lowest != *a ]]; then
    others=''
    ! grep -q __CUDA_ARCH__ "$file" || others=90
    [[ ${2:-} != --all ]] || others=$(known_architectures)
    for other in $others; do
        ((other > lowest && other <= 120)) || continue
        targets+=(-gencode "arch=compute_$other,code=sm_$other")
    done
fi

# Leaving fields to be zero is good C, and a recursive function has no stack size to be known.
warnings=(-Werror all-warnings -Xcompiler '-Wall,-Wextra,-Werror,-Wno-missing-field-initializers'
    -Xptxas --suppress-stack-size-warning)

if output=$(LC_ALL=C tools/nvcc.sh -std=c++17 -I. "${targets[@]}" "${warnings[@]}" \
    -c "$file" -o /dev/null 2>&1); then
    exit 0
elif [[ $output =~ fatal\ error:\ cublas[A-Za-z_0-9]*\.h:\ No\ such\ file ]]; then
    echo "skip  $file: this CUDA toolkit has no cuBLAS"
else
    echo "$output" >&2
    exit 1
fi
