#!/bin/sh
# pkg-config for the Makefile: the libraries in .deps/conda if set-up put them there, else the
# system's. Run it from the top of the checkout.
prefix=.deps/conda
[ -f $prefix/lib/pkgconfig/glib-2.0.pc ] || exec pkg-config "$@"

# Paths stay relative, because make cannot carry one with a space. The exception is the rpath,
# which lets the program find these libraries with no variable set: the recipe's shell expands it.
# Its first half is where `make install` puts them.
PKG_CONFIG_PATH=$prefix/lib/pkgconfig $prefix/bin/pkg-config.bin --define-prefix "$@" || exit
[ "$1" != --libs ] ||
    echo "-Xlinker -rpath -Xlinker '\$ORIGIN/../share/peaklab/$prefix/lib':\"\$PWD/$prefix/lib\""
