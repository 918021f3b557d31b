#!/usr/bin/env bash
# The first example builds with the pkg-config commands of docs/library.md, as they stand there.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

install_package
copy_consumer

cc() {
    command "$CC" "$@"
}

eval "$(grep -E '^cc first\.c .*pkg-config --cflags' "$checkout/docs/library.md")"
assert_linked shared first
LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} assert_runs ./first

eval "$(grep -E '^cc first\.c .*pkg-config --static' "$checkout/docs/library.md")"
assert_linked static first
assert_runs ./first

rm cylinder.yaml
assert_refused cylinder.yaml ./first
