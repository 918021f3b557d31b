#!/usr/bin/env bash
# The public header and cuda.h compile together in either order, as C and as C++.
# shellcheck source=tests/install/package.sh
source "$(dirname "$0")/package.sh"

if [[ ! -e $CUDA_INCLUDE/cuda.h ]]; then
    echo "skipped: no cuda.h"
    exit 77
fi

echo 'pf_status lend(pf_device **device, CUcontext context)
{ return pf_device_borrow_context(device, context); }' >lend.h
flags=(-Wall -Wextra -Werror -fsyntax-only -I"$checkout/include" -isystem "$CUDA_INCLUDE")
for order in "cuda.h patchflow/patchflow.h" "patchflow/patchflow.h cuda.h"; do
    includes=(-include "${order% *}" -include "${order#* }")
    "$CC" "${flags[@]}" "${includes[@]}" -x c lend.h
    "${CXX:-c++}" "${flags[@]}" "${includes[@]}" -x c++ lend.h
done
