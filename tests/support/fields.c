#include "tests/support/fields.h"

#include "tests/support/random_case.h"

#include <stdio.h>

level_field field_of(pf_simulation *simulation, const char *name, int level)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    const pf_field_info *info = pf_plan_find_field(plan, name);
    assert_non_null(info);
    level_field field = {.box = pf_plan_level(plan, level)->bounds};
    field.cells = field.box.size[0] * field.box.size[1] * field.box.size[2];
    field.count = (size_t)(field.cells * info->components);
    field.values = test_malloc(field.count * sizeof(double));
    assert_ok(
        pf_simulation_read_field(simulation, name, level, &field.box, field.values, field.count));
    return field;
}

void assert_same_field(pf_simulation *a, pf_simulation *b, const char *name)
{
    for (int l = 0; l < pf_plan_describe(pf_simulation_plan(a))->levels; l++) {
        const level_field first = field_of(a, name, l);
        const level_field second = field_of(b, name, l);
        if (memcmp(first.values, second.values, first.count * sizeof(double)) != 0)
            fail_msg("%s differs on level %d", name, l);
        test_free(first.values);
        test_free(second.values);
    }
}

static pf_simulation *start_averaging(const char *device, uint64_t seed, uint64_t block_seed)
{
    case_text given = random_case(seed, false);
    /* The case's own `output` becomes a comment. */
    *strstr(given.text, "output:") = '#';
    const case_text plain = given;
    const int length = snprintf(given.text, sizeof given.text,
                                "output: {average_from_steps: 4, average_every_steps: 3,\n"
                                "  fields: [mean_velocity, mean_pressure, rms_vorticity]}\n%s",
                                plain.text);
    assert_true((size_t)length < sizeof given.text);
    pf_simulation *simulation = create_on(device, random_plan(&given, block_seed));
    assert_ok(pf_simulation_initialize(simulation));
    return simulation;
}

void assert_fields_match_the_cpu(const char *device, int cases)
{
    for (uint64_t seed = 1; seed <= (uint64_t)cases; seed++) {
        pf_simulation *cpu = start_averaging("cpu:1", seed, 0);
        pf_simulation *other = start_averaging(device, seed, seed);
        assert_ok(pf_simulation_step(cpu, 16));
        for (int k = 0; k < 4; k++) {
            test_free(field_of(other, "vorticity", 0).values);
            assert_ok(pf_simulation_step(other, (const int[]){5, 1, 7, 3}[k]));
        }
        assert_same_results(cpu, other);
        const pf_plan *plan = pf_simulation_plan(cpu);
        assert_int_equal(pf_plan_describe(plan)->fields, 10);
        for (int k = 0; pf_plan_field(plan, k); k++)
            assert_same_field(cpu, other, pf_plan_field(plan, k)->name);
        pf_simulation_destroy(cpu);
        pf_simulation_destroy(other);
    }
}
