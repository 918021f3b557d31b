#include "tests/support/flows.h"

#include "runtime/base/memory.h"

#include <stdlib.h>

pf_status try_plan(pf_plan **plan, const char *text)
{
    pf_case *description = NULL;
    *plan = NULL;
    PF_TRY(pf_case_parse(&description, text, "t.yaml"));
    const pf_status status = pf_plan_create(plan, description);
    pf_case_destroy(description);
    return status;
}

__attribute__((format(printf, 1, 0))) static pf_plan *plan_of_list(const char *format,
                                                                   va_list arguments)
{
    char *text = NULL;
    pf_plan *plan = NULL;
    assert_ok(pf_format_list(&text, format, arguments));
    assert_ok(try_plan(&plan, text));
    pf_free(text);
    return plan;
}

pf_plan *plan_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pf_plan *plan = plan_of_list(format, arguments);
    va_end(arguments);
    return plan;
}

pf_simulation *create_on(const char *device, pf_plan *plan)
{
    pf_device *opened = NULL;
    pf_simulation *simulation = NULL;
    assert_ok(pf_device_open(&opened, device));
    assert_ok(pf_simulation_create(&simulation, plan, opened));
    pf_device_destroy(opened);
    pf_plan_destroy(plan);
    return simulation;
}

pf_simulation *start_flow(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    pf_plan *plan = plan_of_list(format, arguments);
    va_end(arguments);
    const char *device = getenv("PATCHFLOW_TEST_DEVICE");
    pf_simulation *simulation = create_on(device ? device : "cpu", plan);
    assert_ok(pf_simulation_initialize(simulation));
    return simulation;
}

void run_to_end(pf_simulation *simulation)
{
    const int64_t end = pf_plan_describe(pf_simulation_plan(simulation))->steps;
    assert_ok(pf_simulation_step(simulation, end - pf_simulation_steps(simulation)));
}

pf_force force_of(const pf_simulation *simulation, const char *body)
{
    pf_force force;
    assert_ok(pf_simulation_force(simulation, body, PF_LAST, &force));
    return force;
}

pf_probe probe_of(const pf_simulation *simulation, const char *probe)
{
    pf_probe values;
    assert_ok(pf_simulation_probe(simulation, probe, PF_LAST, &values));
    return values;
}

pf_totals totals_of(pf_simulation *simulation)
{
    pf_totals totals;
    assert_ok(pf_simulation_totals(simulation, &totals));
    return totals;
}

pf_populations populations_of(pf_simulation *simulation, int level, pf_population_form form)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    pf_populations read = {level, form, pf_plan_level(plan, level)->bounds, 0, NULL};
    read.count = (size_t)(pf_plan_describe(plan)->directions * read.box.size[0] * read.box.size[1] *
                          read.box.size[2]);
    read.values = test_malloc(read.count * sizeof *read.values);
    assert_ok(pf_simulation_read_populations(simulation, &read));
    return read;
}

state_hash hash_of(pf_simulation *simulation)
{
    state_hash hash;
    assert_ok(pf_simulation_hash(simulation, hash.text));
    return hash;
}

typedef struct {
    double error_squared, exact_squared, largest;
} error_sums;

static void add_level_error(pf_simulation *simulation, int index, exact_flow *exact,
                            const void *context, error_sums *sums)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    const pf_plan_info *info = pf_plan_describe(plan);
    const pf_level_info *level = pf_plan_level(plan, index);
    const pf_box box = level->bounds;
    const int64_t cells = box.size[0] * box.size[1] * box.size[2];
    double *velocity = test_calloc(3 * (size_t)cells, sizeof *velocity);
    uint8_t *kinds = test_malloc((size_t)cells);
    assert_ok(pf_simulation_read_flow(simulation, index, &box, NULL, velocity));
    assert_ok(pf_plan_cell_kinds(plan, index, &box, kinds));
    for (int64_t i = 0; i < cells; i++) {
        assert_int_equal(kinds[i] != PF_CELL_LIVE, isnan(velocity[i]) != 0);
        const int64_t cell[3] = {i % box.size[0], i / box.size[0] % box.size[1],
                                 i / box.size[0] / box.size[1]};
        double at[3];
        double expected[3] = {0};
        for (int a = 0; a < 3; a++)
            at[a] = info->origin[a] + ((double)(box.min[a] + cell[a]) + 0.5) * level->cell;
        exact(at, context, expected);
        for (int a = 0; a < 3 && kinds[i] == PF_CELL_LIVE; a++) {
            const double error = velocity[a * cells + i] - expected[a];
            const double volume = pow(level->cell, info->dimensions);
            sums->error_squared += volume * error * error;
            sums->exact_squared += volume * expected[a] * expected[a];
            sums->largest = fmax(sums->largest, fabs(error));
        }
    }
    test_free(kinds);
    test_free(velocity);
}

flow_error error_against(pf_simulation *simulation, exact_flow *exact, const void *context)
{
    error_sums sums = {0};
    for (int l = 0; l < pf_plan_describe(pf_simulation_plan(simulation))->levels; l++)
        add_level_error(simulation, l, exact, context, &sums);
    return (flow_error){sqrt(sums.error_squared / sums.exact_squared), sums.largest};
}

void uniform_flow(const double at[3], const void *context, double velocity[3])
{
    (void)at;
    memcpy(velocity, context, 3 * sizeof *velocity);
}

bool warns_of(const pf_plan *plan, const char *part)
{
    for (int k = 0; pf_plan_warning(plan, k); k++)
        if (strstr(pf_plan_warning(plan, k), part))
            return true;
    return false;
}

double draw_between(uint64_t *seed, double low, double high)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * (double)((*seed ^ *seed >> 29) >> 11) * 0x1p-53;
}

int draw(uint64_t *seed, int count)
{
    return (int)draw_between(seed, 0, count);
}

bool skips_without_gpu(void)
{
    int count = 0;
    if (pf_device_count_gpus(&count) != PF_OK || count > 0)
        return false;
    print_message("skipped: %s\n", pf_last_error());
    return true;
}
