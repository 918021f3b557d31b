/* Species on grids that are too fine for CI. */
#include "tests/support/check.h"
#include "tests/support/clouds.h"
#include "tests/support/reactors.h"

static void an_annular_reactor_matches_its_quadrature(void **state)
{
    (void)state;
    check_annular_reactor(16);
}

static void a_fine_channel_matches_its_quadrature(void **state)
{
    (void)state;
    check_lit_channel(64);
}

/* With diffusion, the finest level of the finer grid takes sub-steps. */
static void a_gaussian_converges(void **state)
{
    (void)state;
    double coarse = cloud_error_in_2d(128, 0);
    assert_cloud_order(coarse, cloud_error_in_2d(256, 0));
    coarse = cloud_error_in_2d(64, 0.005);
    assert_cloud_order(coarse, cloud_error_in_2d(128, 0.005));
    coarse = cloud_error_in_3d(32);
    assert_cloud_order(coarse, cloud_error_in_3d(64));
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_gaussian_converges),
                                       cmocka_unit_test(an_annular_reactor_matches_its_quadrature),
                                       cmocka_unit_test(a_fine_channel_matches_its_quadrature)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
