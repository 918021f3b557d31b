# shellcheck shell=bash
# Sourced by the tests of this folder. ctest sets CC, CMAKE, BUILD (the build under test) and
# CUDA_INCLUDE (the folder of cuda.h, if there is one).
# shellcheck source=tests/support/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../support/common.sh"

prefix=$scratch/moved

# Installs and then moves the prefix, so that an absolute path in it would lead nowhere.
install_package() {
    "$CMAKE" --install "$BUILD" --prefix "$scratch/installed"
    mv "$scratch/installed" "$prefix"
    export PKG_CONFIG_PATH libdir
    PKG_CONFIG_PATH=$(find "$prefix" -name pkgconfig)${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH}
    libdir=$(pkg-config --variable=libdir patchflow)
}

# A user's project: its CMakeLists.txt, the first example and that one's case.
copy_consumer() {
    cp "$checkout"/tests/install/consumer/* "$checkout"/examples/{first.c,cylinder.yaml} .
}

# assert_runs PROGRAM: it prints what the first example of the build under test prints.
assert_runs() {
    [[ -e expected ]] || "$BUILD/example_first" >expected
    grep -E 'drag [0-9]' expected
    "$1" | diff expected -
}

# assert_linked shared|static PROGRAM
assert_linked() {
    local kind=static
    if [[ $(readelf --dynamic "$2") == *'[libpatchflow.so'* ]]; then kind=shared; fi
    [[ $kind == "$1" ]] || fail "$2 links the $kind library"
}
