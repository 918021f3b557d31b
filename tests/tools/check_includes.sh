#!/usr/bin/env bash
# tools/check-includes accepts includes that point down, and names each kind that does not.
# shellcheck source=tests/support/common.sh
source "$(dirname "$0")/../support/common.sh"

# check FILE LINE: checks a tree of one file, with LINE as its second line.
check() {
    rm -rf tree
    mkdir -p "tree/${1%/*}"
    printf '#include <stdio.h>\n%s\n' "$2" >"tree/$1"
    "$checkout/tools/check-includes" tree
}

check engine/flow/step.c '#include "runtime/queue.h"'
check levels/nest.c '#include "runtime/base/error.h"'
check cli/run.c '#include <patchflow/patchflow.h>'
check cli/verify/gate.c '#include "oracle/flow.h"'
check cli/bench.c '#include "runtime/queue.h"'

assert_refused 'runtime/cpu.c:2: runtime/ may not include engine/plan.h' \
    check runtime/cpu.c '#include "engine/plan.h"'
assert_refused 'may not' check runtime/base/pool.c '#include "runtime/queue.h"'
assert_refused 'may not' check oracle/flow.c '#include "kernels_src/dialect.h"'
assert_refused 'may not' check cli/run.c '  #  include <engine/plan.h>'
assert_refused 'may not' check kernels_src/step.cu '#include "levels/blocks.h"'
assert_refused 'may not' check include/patchflow/mock.h '#include "runtime/base/error.h"'
assert_refused 'may not' check engine/plan.c '#include "tests/support/check.h"'
assert_refused 'repository root' check levels/nest.c '#include "levels/../engine/plan.h"'
assert_refused 'repository root' check levels/nest.c '#include "nest.h"'
assert_refused 'missing from the table' check plugins/new.c ''
