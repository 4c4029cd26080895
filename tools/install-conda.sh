#!/bin/sh
# Installs packages from conda-forge into .deps/conda, with no root, and links their programs into
# .deps/bin. The environment never has to be activated.
#
# usage: tools/install-conda.sh MANAGER CUDA_RELEASE PACKAGE...    an empty release means no nvcc
#        tools/install-conda.sh MANAGER typst                      only that, into .deps/typst
set -eu
manager=$1 release=$2
shift 2

if [ "$release" = typst ]; then
    environment=typst release=''
    set -- 'typst>=0.13'
else
    environment=conda
    # The libraries come as a set, since conda's compiler does not see the system's.
    set -- "$@" pkg-config glib jansson libseccomp libzip yaml cunit
fi
prefix=$PWD/.deps/$environment

# nvcc gets a host compiler beside it, since it refuses one that is newer than itself. Every release
# of CUDA 12 and 13 takes gcc 12.
[ -z "$release" ] ||
    set -- "$@" gcc=12 gxx=12 "cuda-version=$release" cuda-nvcc-impl cuda-cccl \
        cuda-cuobjdump cuda-nvdisasm
# shellcheck disable=SC2046 # package names hold no spaces
set -- $(printf '%s\n' "$@" | sort -u)

case "$*:$prefix" in
*gcc=*:*" "*)
    echo "conda-forge's gcc does not work under a path with a space. Move the checkout from" >&2
    echo "'$PWD' to one without." >&2
    exit 1
    ;;
esac

action=create
[ ! -f "$prefix/conda-meta/history" ] || action=install
echo "Installing from conda-forge into .deps/, with $(basename "$manager"): $*"
mkdir -p .deps/bin
# Its output goes to a log, because with --quiet micromamba does not even say why it failed.
if ! "$manager" $action --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" \
    >.deps/conda.log 2>&1; then
    tail -n 30 .deps/conda.log >&2
    echo "That install failed. All that it printed is in .deps/conda.log." >&2
    exit 1
fi

for program in cc gcc g++ patch cuobjdump nvdisasm gnuplot typst nvcc; do
    [ ! -e "$prefix/bin/$program" ] || ln -sf ../$environment/bin/$program .deps/bin/
done
archiver=$(uname -m)-conda-linux-gnu-ar
[ ! -e "$prefix/bin/$archiver" ] || ln -sf "../conda/bin/$archiver" .deps/bin/ar
