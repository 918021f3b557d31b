/* The staged schedule: each stage is one launch for a whole level, left out if it has no work. */
#include "engine/plan/plan.h"

typedef struct {
    const pf_plan *plan;
    pf_stages *stages;
    int state[PF_MAX_LEVELS];
} writer;

static pf_status add(writer *out, pf_kernel_id kernel, int level, int substep, size_t items)
{
    const pf_stage stage = {.kernel = kernel,
                            .level = level,
                            .source = out->state[level],
                            .substep = substep,
                            .items = (int64_t)items};
    return items > 0 ? PF_APPEND(out->stages, stage) : PF_OK;
}

static pf_status advance(writer *out, int level, int substep)
{
    const pf_level_tables *tables = &out->plan->levels[level].tables;
    const pf_routes *routes = &tables->routes;
    if (level + 1 < out->plan->spec->levels) {
        PF_TRY(add(out, PF_KERNEL_EXPLODE, level, substep, routes->explosions.count));
        PF_TRY(advance(out, level + 1, 2 * substep));
        PF_TRY(advance(out, level + 1, 2 * substep + 1));
    }
    const size_t links = tables->links.count - (substep % 2 == 0 ? tables->turn_count : 0);
    PF_TRY(add(out, PF_KERNEL_HALO, level, substep,
               tables->crossing_count + routes->coalescences.count + routes->copies.count));
    PF_TRY(add(out, PF_KERNEL_BOUNDARY, level, substep, links + routes->bounces.count));
    PF_TRY(add(out, PF_KERNEL_STEP, level, substep, (size_t)tables->blocks.count));
    out->state[level] = !out->state[level];
    return PF_OK;
}

static pf_status average_level(writer *out, int level)
{
    const pf_field_table *fields = &out->plan->fields;
    const size_t blocks = (size_t)out->plan->levels[level].info.blocks;
    int derived = 0;
    for (size_t k = 0; k < fields->count && blocks > 0; k++) {
        if (fields->items[k].kind != PF_FIELD_MEAN)
            continue;
        for (; derived < fields->items[fields->items[k].origin].derivations; derived++)
            PF_TRY(add(out, (pf_kernel_id)(PF_KERNEL_FLOW + derived), level, 0, blocks));
        PF_TRY(add(out, PF_KERNEL_AVERAGE, level, 0, blocks));
        out->stages->items[out->stages->count - 1].field = (int)k;
    }
    return PF_OK;
}

pf_status pf_plan_write_schedule(pf_plan *plan)
{
    writer out = {.plan = plan};
    plan->schedule.rhythms[PF_INTERLUDE_AVERAGE] =
        (pf_rhythm){plan->info.average_from, plan->info.average_every};
    for (int p = 0; p < PF_PHASE_COUNT; p++) {
        pf_phase *phase = &plan->schedule.phases[p];
        memcpy(phase->state, out.state, sizeof out.state);
        out.stages = &phase->interludes[PF_INTERLUDE_AVERAGE];
        for (int l = plan->spec->levels - 1; l >= 0; l--) /* vorticity reads the finer velocity */
            PF_TRY(average_level(&out, l));
        out.stages = &phase->stages;
        PF_TRY(advance(&out, 0, 0));
        for (int l = 0; l < plan->spec->levels; l++)
            PF_TRY(add(&out, PF_KERNEL_PROBE, l, 0, plan->levels[l].probe_points.count));
        PF_TRY(add(&out, PF_KERNEL_TALLY, 0, 0, (size_t)plan->channel_count));
    }
    return PF_OK;
}

void pf_schedule_free(pf_schedule *schedule)
{
    for (int p = 0; p < PF_PHASE_COUNT; p++) {
        pf_free(schedule->phases[p].stages.items);
        for (int k = 0; k < PF_INTERLUDE_COUNT; k++)
            pf_free(schedule->phases[p].interludes[k].items);
    }
}
