/* The public questions to a plan. */
#include "engine/plan/plan.h"

#include "runtime/base/modes.h"

static bool among(int index, int count)
{
    return index >= 0 && index < count;
}

const pf_plan_info *pf_plan_describe(const pf_plan *plan)
{
    return plan ? &plan->info : NULL;
}

const pf_level_info *pf_plan_level(const pf_plan *plan, int level)
{
    return plan && among(level, plan->info.levels) ? &plan->levels[level].info : NULL;
}

const char *pf_plan_body_name(const pf_plan *plan, int index)
{
    return plan && among(index, plan->info.bodies) ? plan->spec->bodies[index].name : NULL;
}

const char *pf_plan_probe_name(const pf_plan *plan, int index)
{
    return plan && among(index, plan->info.probes) ? plan->spec->probes[index].name : NULL;
}

const char *pf_plan_converged_column(const pf_plan *plan, int index)
{
    return plan && among(index, plan->spec->converged.column_count)
               ? plan->spec->converged.columns[index]
               : NULL;
}

const char *pf_plan_warning(const pf_plan *plan, int index)
{
    return plan && among(index, plan->info.warnings) ? plan->warnings.items[index] : NULL;
}

const char *pf_plan_note(const pf_plan *plan, int index)
{
    return plan && among(index, plan->info.notes) ? plan->notes.items[index] : NULL;
}

pf_status pf_plan_direction(const pf_plan *plan, int direction, int velocity[3], double *weight)
{
    PF_REQUIRE(plan);
    PF_REQUIRE(velocity);
    PF_REQUIRE(weight);
    if (!among(direction, plan->info.directions))
        return PF_FAIL(PF_ERROR_ARGUMENT, "%s has no direction %d; use 0 to %d", plan->info.lattice,
                       direction, plan->info.directions - 1);
    memcpy(velocity, plan->domain.lattice->velocity[direction], 3 * sizeof *velocity);
    *weight = pf_weight(plan->domain.lattice, direction);
    return PF_OK;
}

static pf_status check_level(const pf_plan *plan, int level)
{
    if (!among(level, plan->info.levels))
        return PF_FAIL(PF_ERROR_ARGUMENT, "the case has no level %d; use 0 to %d", level,
                       plan->info.levels - 1);
    return PF_OK;
}

/* A box is a row of stored blocks. */
pf_status pf_plan_box(const pf_plan *plan, int level, int64_t index, pf_box *box)
{
    PF_REQUIRE(plan);
    PF_REQUIRE(box);
    PF_TRY(check_level(plan, level));
    const pf_level_plan *own = &plan->levels[level];
    if (index < 0 || index >= own->info.boxes)
        return PF_FAIL(PF_ERROR_ARGUMENT, "level %d has no box %lld: it has %lld", level,
                       (long long)index, (long long)own->info.boxes);
    const pf_run *run = &own->tables.blocks.stored.cells.items[index];
    pf_box row = pf_blocks_box(&own->tables.blocks, (pf_cell){{run->first, run->y, run->z}});
    row.size[0] *= run->end - run->first;
    *box = pf_box_overlap(&row, &own->info.bounds);
    return PF_OK;
}

pf_status pf_plan_check_box(const pf_plan *plan, int level, const pf_box *box)
{
    PF_TRY(check_level(plan, level));
    const int32_t *size = plan->domain.nest.levels[level].size;
    for (int a = 0; a < 3; a++)
        if (box->min[a] < 0 || box->size[a] < 1 || box->size[a] > size[a] - box->min[a])
            return PF_FAIL(
                PF_ERROR_ARGUMENT,
                "the box has a wrong shape: %lld cells from %lld along %c, where level %d "
                "has cells 0 to %d; give one cell or more, inside the domain",
                (long long)box->size[a], (long long)box->min[a], "xyz"[a], level, size[a] - 1);
    if ((double)box->size[0] * (double)box->size[1] * (double)box->size[2] > 0x1p40)
        return PF_FAIL(PF_ERROR_ARGUMENT, "the box has over 2^40 cells; read it in parts");
    return PF_OK;
}

pf_status pf_plan_cell_kinds(const pf_plan *plan, int level, const pf_box *box, uint8_t *kinds)
{
    PF_REQUIRE(plan);
    PF_REQUIRE(box);
    PF_REQUIRE(kinds);
    PF_TRY(pf_plan_check_box(plan, level, box));
    const pf_modes caller = pf_modes_enter();
    for (int64_t i = 0; i < pf_box_cells(box); i++)
        kinds[i] = (uint8_t)pf_domain_kind(&plan->domain, level, pf_box_cell(box, i));
    pf_modes_leave(&caller);
    return PF_OK;
}
