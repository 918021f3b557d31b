# shellcheck shell=bash
# Sourced by the tests that are scripts. Leaves them in an empty folder outside the checkout.
set -euo pipefail

checkout=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
scratch=$(mktemp -d)
export checkout scratch LC_ALL=C
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
    printf 'FAILED: %s\n' "$*" >&2
    exit 1
}

# assert_refused TEXT COMMAND...: the command fails, and what it prints holds TEXT.
assert_refused() {
    local text=$1 output
    shift
    if output=$("$@" 2>&1); then fail "$* succeeded"; fi
    [[ $output == *"$text"* ]] || fail "$* did not say \"$text\" but: $output"
}
