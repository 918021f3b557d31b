#!/usr/bin/env bash
# cmake/build_facts.cmake knows the revision and the changed files of a clone and of a tarball.
# shellcheck source=tests/support/common.sh
source "$(dirname "$0")/../support/common.sh"
command -v git > /dev/null || exit 77
export GIT_CONFIG_GLOBAL=/dev/null
mkdir -p "$scratch/clone/cmake" "$scratch/clone/out"
cd "$scratch/clone"

note_facts() {
    cmake "-DROOT=$1" "-DBUILD=$1/out" -DGIT=git "-DOUTPUT=$scratch/facts.c" -P "$checkout/cmake/build_facts.cmake"
}

# The revision, then the changed files or NULL, apart by spaces.
expect() {
    note_facts "$1"
    local escaped found
    escaped=$(sed -n "5,6{s/(const char\[\]){//; s/0},//; s/[', ]//g; p}" "$scratch/facts.c")
    found=$(printf '%b' "$escaped" | xargs)
    [[ $found == "$2" ]] || fail "expected \"$2\", found \"$found\""
}

printf '%s\n' "\$Format:%H\$" > cmake/revision.txt
echo 'cmake/revision.txt export-subst' > .gitattributes
echo first > kept.c
git init --quiet
git add .
git -c user.name=test -c user.email=test@example.invalid commit --quiet --message=first
revision=$(git rev-parse HEAD)
touch out/object.o
expect "$PWD" "$revision"

touch --date=2000-01-01 "$scratch/facts.c"
note_facts "$PWD"
[[ $(date --reference="$scratch/facts.c" +%Y) == 2000 ]] || fail "unchanged facts were written again"

echo second > kept.c
touch 'new;@x@.c'
expect "$PWD" "$revision kept.c new;@x@.c"

# Inside another repository, whose state must not show.
git archive --prefix=tarball/ HEAD | tar --extract
git -c user.name=test -c user.email=test@example.invalid commit --quiet --all --message=second
expect "$PWD/tarball" "$revision NULL"
cp cmake/revision.txt tarball/cmake
expect "$PWD/tarball" NULL
