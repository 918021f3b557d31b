#!/usr/bin/env bash
# Each block of C in the manual is part of an example, or else compiles by itself.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

squeeze() {
    tr -s ' \n' ' ' | sed 's/^ //'
}

examples=$(cat "$checkout"/examples/*.c | squeeze)

check_page() {
    local block
    rm -f block-*.c
    awk '/^```c$/ { file = "block-" NR ".c"; next } /^```/ { file = "" } file { print >file }' "$1" ||
        return
    for block in block-*.c; do
        [[ $examples == *"$(squeeze <"$block")"* ]] ||
            "$CC" -std=c11 -Wall -Wextra -Werror -fsyntax-only -I"$checkout/include" "$block" ||
            fail "$1:${block//[^0-9]/}: this block is not from examples/ and does not compile"
    done
}

shopt -s nullglob
check_page "$checkout/README.md"
check_page "$checkout/docs/mock.md"
check_page "$checkout/docs/transmission.md"
check_page "$checkout/docs/library.md"
compgen -G 'block-*.c' >/dev/null || fail "found no C in docs/library.md"

printf '%s\n' Text '```c' 'pf_simulation_walk(flow);' '```' >stale.md
assert_refused stale.md:2 check_page stale.md
