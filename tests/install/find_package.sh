#!/usr/bin/env bash
# The first example builds against both targets of the installed CMake package.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

install_package
copy_consumer

"$CMAKE" -S . -B build -DCMAKE_PREFIX_PATH="$prefix"
"$CMAKE" --build build
assert_linked shared build/first_shared
assert_linked static build/first_static
assert_runs build/first_shared
assert_runs build/first_static

# Without our dependencies' files the shared library is still found, and the static one says why not.
mkdir bare
cat >bare/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.21)
project(bare C)
set(CMAKE_DISABLE_FIND_PACKAGE_OpenSSL ON)
find_package(patchflow REQUIRED ${components})
END
"$CMAKE" -S bare -B bare/build -DCMAKE_PREFIX_PATH="$prefix"
assert_refused libyaml "$CMAKE" bare/build -Dcomponents=static
