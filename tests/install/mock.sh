#!/usr/bin/env bash
# A user's test on the mock builds with the command of docs/mock.md, as it stands there, and passes.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

install_package
cp "$checkout/examples/recovery.c" .

cc() {
    command "$CC" "$@"
}

eval "$(grep -E '^cc recovery\.c ' "$checkout/docs/mock.md")"
assert_linked shared recovery
LD_LIBRARY_PATH=$libdir${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} ./recovery
