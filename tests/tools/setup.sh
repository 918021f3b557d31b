#!/usr/bin/env bash
# What tools/setup.sh asks of the package managers. Both are stand-ins that record their arguments.
# shellcheck disable=SC2016 # the stand-ins expand their own arguments
# shellcheck source=tests/support/common.sh
source "$(dirname "$0")/../support/common.sh"

# A machine that has the basic commands and nothing for building.
mkdir bin
for name in awk bash env head id mkdir rm sort touch xargs echo; do
    ln -s "$(type -P "$name")" bin/
done

require() {
    env -i PATH="$scratch/bin" PATCHFLOW_PACKAGES="${packages:-}" \
        bash -euo pipefail -c "source '$checkout/tools/setup.sh'; require $*"
}

# stand_in NAME SCRIPT
stand_in() {
    printf '#!/usr/bin/env bash\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

assert_refused 'these are missing: gcc libc6-dev cmake' require start
assert_refused 'put micromamba, mamba or conda on the PATH' require start
packages=yum assert_refused 'it can be auto or conda' require start

# apt is asked for what is missing, which includes a CMake that is too old, and for no more.
stand_in sudo '[[ $1 == -n ]] || exec "$@"'
stand_in apt-get 'echo "$*" >>apt.log'
stand_in cc true
stand_in ninja true
stand_in cmake 'echo cmake version 3.9.6'
stand_in pkg-config '[[ $2 != jansson ]]'
assert_refused 'these are missing: cmake libjansson-dev jq.' require start
grep -e 'install .*recommends cmake libjansson-dev jq$' apt.log

# Where apt does not help, conda-forge supplies everything, and only once.
stand_in mamba 'echo "$*" >>conda.log; mkdir -p "$5/conda-meta"
for package in "${@:9}"; do touch "$5/conda-meta/${package%%>*}-1.json"; done'
require start
require start
grep -e '^create .*--channel conda-forge gcc .* yaml jansson hdf5 libpng zlib mpfr jq$' conda.log
[[ $(wc -l <conda.log) == 1 ]] || fail "the second run installed again"
require test
grep -e '^install .* cmocka' conda.log

# With everything there, nothing is installed.
rm -r build apt.log conda.log
stand_in cmake 'echo cmake version 4.0.1'
stand_in pkg-config true
stand_in jq true
require start
[[ ! -e apt.log && ! -e conda.log ]] || fail "a complete machine had packages installed"

# pip is asked once for each list of packages, and again after a failure.
ln -s "$(type -P grep)" bin/
mkdir -p build/python/bin
stand_in pip 'echo "$*" >>pip.log; [[ -e online ]]'
mv bin/pip build/python/bin/
assert_refused 'numpy h5py' require 'start; provide_python_readers'
touch online
require 'start; provide_python_readers; provide_python_readers'
[[ $(wc -l <pip.log) == 3 ]] || fail "pip ran $(wc -l <pip.log) times instead of 3"
