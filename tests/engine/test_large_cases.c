/* Cases large enough for the threaded planner, for stores past the caches, and for many slabs. */
#include "tests/support/flows.h"

/* The patches are small and far apart. */
static const char *const cases[2] = {
    "units: lattice\ndomain: {size: [1100, 700]}\nfluid: {viscosity: 0.05}\n"
    "faces: {x_min: {type: inlet, velocity: [0.03, 0]}, x_max: outlet, " PERIODIC_Y "}\n"
    "bodies: [{name: b, shape: circle, center: [510, 515], radius: 30}]\n"
    "refine: [{level: 1, around: b, distance: 9}, {level: 2, min: [9, 3], max: [15, 8]}]\n"
    "initial: {velocity: ['0.03*sin(y/9 + x/31)', '0.02*cos(x/7)']}\n",
    "units: lattice\ndomain: {size: [75, 70, 68]}\nfluid: {viscosity: 0.05}\n"
    "faces: {x_min: {type: inlet, velocity: [0.03, 0, 0]}, x_max: outlet, " PERIODIC_Z "}\n"
    "bodies: [{name: b, shape: sphere, center: [33, 62, 31], radius: 5}]\n"
    "refine: [{level: 1, around: b, distance: 2}, {level: 1, min: [2, 3, 60], max: [5, 8, 66]}]\n"
    "initial: {velocity: ['0.03*sin(y/9 + z/5)', '0.02*cos(x/7)', 0.01]}\n"};

/* Reads the state box by box, and starts another simulation from it. */
static void copy_state(pf_simulation *from, pf_simulation *to)
{
    const pf_plan *plan = pf_simulation_plan(from);
    pf_populations boxes[400];
    size_t count = 0;
    for (int l = 0; pf_plan_level(plan, l); l++) {
        for (int64_t k = 0; k < pf_plan_level(plan, l)->boxes; k++) {
            assert_true(count < 400);
            pf_populations *part = &boxes[count++];
            *part = (pf_populations){.level = l, .form = PF_POPULATIONS_DEVIATION};
            assert_ok(pf_plan_box(plan, l, k, &part->box));
            const int64_t *size = part->box.size;
            part->count =
                (size_t)(pf_plan_describe(plan)->directions * size[0] * size[1] * size[2]);
            part->values = test_malloc(part->count * sizeof(float));
            assert_ok(pf_simulation_read_populations(from, part));
        }
    }
    assert_refused(pf_simulation_initialize_populations(to, boxes + 1, count - 1),
                   PF_ERROR_ARGUMENT, "no box holds the live cell (0, 0, 0)");
    assert_ok(pf_simulation_initialize_populations(to, boxes, count));
    while (count > 0)
        test_free(boxes[--count].values);
}

/* Odd blocks never line up with the cache, so they take the plain stores. */
static void large_cases_ignore_blocks_and_threads(void **state)
{
    (void)state;
    for (int k = 0; k < 2; k++) {
        pf_simulation *usual = create_on("cpu:3", plan_of("%s", cases[k]));
        pf_simulation *odd = create_on("cpu:1", plan_of("%snumerics: {blocks: [[%s]]}\n", cases[k],
                                                        k ? "13, 7, 5" : "37, 19"));
        assert_true(pf_plan_level(pf_simulation_plan(usual), 0)->device_bytes > 48 << 20);
        assert_ok(pf_simulation_initialize(usual));
        copy_state(usual, odd);
        assert_ok(pf_simulation_step(usual, 3));
        assert_ok(pf_simulation_step(odd, 3));
        assert_string_equal(hash_of(usual).text, hash_of(odd).text);
        assert_near(totals_of(usual).momentum[0], totals_of(odd).momentum[0], 0);
        assert_near(force_of(usual, "b").force[0], force_of(odd, "b").force[0], 0);
        pf_simulation_destroy(usual);
        pf_simulation_destroy(odd);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_cases_ignore_blocks_and_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
