/* The GPU gives the CPU's bits of light. */
#include "tests/support/light.h"
#include "tests/support/meshes.h"

static void random_cases_agree(void **state)
{
    (void)state;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        const case_text given = random_lit_case(seed);
        assert_same_light(&given, "cuda", seed % 4 == 1 ? seed : 0);
    }
}

static void sweeps_agree(void **state)
{
    (void)state;
    for (int dimensions = 2; dimensions <= 3; dimensions++)
        for (int k = 0; k < 4 * dimensions; k++) {
            const case_text given = swept_case(dimensions, k / 2, k % 2);
            assert_same_light(&given, "cuda", 0);
            if (k < 4)
                assert_same_light(&given, "cuda", 7);
        }
}

static void meshes_agree(void **state)
{
    (void)state;
    assert_same_mesh_light("cuda");
}

int main(void)
{
    if (skips_without_gpu())
        return TEST_SKIPPED;
    const struct CMUnitTest tests[] = {cmocka_unit_test(random_cases_agree),
                                       cmocka_unit_test(sweeps_agree),
                                       cmocka_unit_test(meshes_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
