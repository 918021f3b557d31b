/* The search for NVRTC's builtins library. */
#include "runtime/cuda/compiler.h"
#include "tests/runtime/folder.h"

#include <unistd.h>

static void missing_builtins_are_named_and_then_found_beside_nvrtc(void **state)
{
    char path[PATH_MAX];
    pf_compiler compiler;
    assert_int_equal(symlink(PF_LONE_NVRTC, join(path, *state, "libnvrtc.so.12")), 0);
    assert_int_equal(setenv("PATCHFLOW_NVRTC", *state, 1), 0);
    assert_refused(pf_compiler_open(&compiler, &(pf_compiler_needs){0}), PF_ERROR_NO_DEVICE,
                   "NVRTC needs libnvrtc-builtins.so.12.99");
    assert_contains(pf_last_error(), "install it from the same package");

    assert_int_equal(symlink(PF_LONE_NVRTC, join(path, *state, "libnvrtc-builtins.so.12.99")), 0);
    assert_ok(pf_compiler_open(&compiler, &(pf_compiler_needs){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        test_in_folder(missing_builtins_are_named_and_then_found_beside_nvrtc)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
