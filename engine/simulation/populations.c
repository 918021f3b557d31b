#include "engine/simulation/populations.h"

#include "engine/simulation/slabs.h"

static pf_status check_shape(const pf_plan *plan, const pf_populations *given)
{
    PF_TRY(pf_plan_check_box(plan, given->level, &given->box));
    if (given->form != PF_POPULATIONS_WHOLE && given->form != PF_POPULATIONS_DEVIATION)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "%d is no form; use PF_POPULATIONS_WHOLE or PF_POPULATIONS_DEVIATION",
                       (int)given->form);
    const int64_t needed = plan->info.directions * pf_box_cells(&given->box);
    if (!given->values || given->count != (size_t)needed)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "the populations of level %d have a wrong shape: %zu values, where %d "
                       "directions over the box need %lld",
                       given->level, given->values ? given->count : 0, plan->info.directions,
                       (long long)needed);
    return PF_OK;
}

/* What the caller's form adds to a stored value. */
static double offset_of(const pf_lattice *lattice, const pf_populations *given, int direction)
{
    return given->form == PF_POPULATIONS_WHOLE ? pf_weight(lattice, direction) : 0;
}

static pf_status check_cell(const pf_plan *plan, const pf_populations *given, pf_cell cell)
{
    const pf_lattice *lattice = plan->domain.lattice;
    const float *values = given->values + pf_box_index(&given->box, cell);
    for (int q = 0; q < lattice->directions; q++) {
        const float value = values[q * pf_box_cells(&given->box)];
        const float least = (float)(offset_of(lattice, given, q) - pf_weight(lattice, q));
        if ((value >= least && value < INFINITY) ||
            pf_domain_kind(&plan->domain, given->level, cell) != PF_CELL_LIVE)
            continue;
        return PF_FAIL(
            PF_ERROR_ARGUMENT,
            "the population in direction %d of cell (%d, %d, %d) on level %d is %s (%g); "
            "every f of a live cell must be finite and at least 0",
            q, cell.at[0], cell.at[1], cell.at[2], given->level,
            value < least ? "negative" : "not finite", (double)value);
    }
    return PF_OK;
}

pf_status pf_populations_check_state(const pf_plan *plan, const pf_populations *given)
{
    PF_TRY(check_shape(plan, given));
    const pf_nest_level *cells = &plan->domain.nest.levels[given->level];
    const pf_box *bounds = &cells->bounds;
    const pf_box shared = pf_box_overlap(bounds, &given->box);
    if (pf_box_cells(bounds) > 0 && memcmp(&shared, bounds, sizeof shared) != 0)
        return PF_FAIL(PF_ERROR_ARGUMENT,
                       "the populations of level %d have a wrong shape: their box must contain the "
                       "level's bounds, %lld x %lld x %lld cells from (%lld, %lld, %lld)",
                       given->level, (long long)bounds->size[0], (long long)bounds->size[1],
                       (long long)bounds->size[2], (long long)bounds->min[0],
                       (long long)bounds->min[1], (long long)bounds->min[2]);
    for (size_t k = 0; k < cells->active.count; k++) {
        const pf_run *run = &cells->active.items[k];
        for (int32_t x = run->first; x < run->end; x++)
            PF_TRY(check_cell(plan, given, (pf_cell){{x, run->y, run->z}}));
    }
    return PF_OK;
}

typedef struct {
    const pf_lattice *lattice;
    const pf_populations *dense;
    bool upload;
} exchange;

static void exchange_run(const pf_live_run *run, void *context)
{
    const exchange *job = context;
    const pf_box *box = &job->dense->box;
    for (int q = 0; q < job->lattice->directions; q++) {
        float *dense = job->dense->values + q * pf_box_cells(box) + pf_box_index(box, run->first);
        pf_stored *stored = run->values + q * run->stride;
        const double offset = offset_of(job->lattice, job->dense, q);
        for (int i = 0; i < run->length; i++) { /* without an offset, even a zero keeps its sign */
            if (job->upload)
                pf_store(stored + i, offset == 0 ? dense[i] : (float)((double)dense[i] - offset));
            else
                dense[i] = offset == 0 ? pf_load(stored + i)
                                       : (float)((double)pf_load(stored + i) + offset);
        }
    }
}

static pf_status exchange_slab(const pf_slab *slab, pf_pool *pool, void *context)
{
    pf_slab_visit_all(slab, pool, exchange_run, context);
    return PF_OK;
}

static pf_status exchange_box(pf_simulation *simulation, const pf_populations *dense, bool upload)
{
    exchange job = {simulation->plan->domain.lattice, dense, upload};
    const pf_slab_walk walk = {dense->level, dense->box, 0, upload, exchange_slab, &job};
    return pf_walk_slabs(simulation, &walk);
}

pf_status pf_populations_upload(pf_simulation *simulation, const pf_populations *given)
{
    return exchange_box(simulation, given, true);
}

static pf_status download(pf_simulation *simulation, const void *argument)
{
    const pf_populations *wanted = argument;
    for (size_t i = 0; i < wanted->count; i++)
        wanted->values[i] = NAN;
    return exchange_box(simulation, wanted, false);
}

pf_status pf_simulation_read_populations(pf_simulation *simulation,
                                         const pf_populations *populations)
{
    PF_REQUIRE(simulation);
    PF_REQUIRE(populations);
    PF_TRY(check_shape(simulation->plan, populations));
    PF_TRY(pf_simulation_require(simulation, PF_WHEN_STARTED));
    return pf_simulation_work(simulation, download, populations);
}
