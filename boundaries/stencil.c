#include "boundaries/stencil.h"

enum { MOST_TERMS = 10 };

typedef struct {
    const pf_domain *domain;
    pf_point point;
    double depth;                      /* by which it may lie under a surface, in level-0 cells */
    pf_point offsets[PF_STENCIL_MOST]; /* of the stencil's cells from it, in their level's cells */
} gatherer;

static int level_at(const pf_domain *domain, pf_point point)
{
    int level = 0;
    for (; level < domain->nest.count - 1; level++) {
        const pf_nest_level *cells = &domain->nest.levels[level];
        pf_cell cell;
        for (int a = 0; a < 3; a++)
            cell.at[a] =
                (int32_t)fmin(fmax(point.at[a] / pf_level_scale(level), 0), cells->size[a] - 1);
        if (!pf_cellset_contains(&cells->covered, cell))
            break;
    }
    return level;
}

/* A typed point on a curved surface is a little off. Up to a tenth of a cell counts as on it. */
static const pf_solid *measure_depth(gatherer *work, double scale)
{
    static const double depths[] = {1e-5, 1e-3, 1e-2, 1e-1};
    const pf_solids *solids = &work->domain->solids;
    const pf_solid *holder = pf_solids_at(solids, work->point);
    for (size_t k = 0; k < PF_COUNT_OF(depths); k++) {
        work->depth = depths[k] * scale;
        if (!holder || pf_solids_near(solids, work->point, work->depth))
            return NULL;
    }
    return holder;
}

static double length_squared(pf_point vector)
{
    return vector.at[0] * vector.at[0] + vector.at[1] * vector.at[1] + vector.at[2] * vector.at[2];
}

/* Looks from the cell toward the point, and stops just short of it. */
static bool in_sight(const gatherer *work, pf_point offset, double scale)
{
    const double length = sqrt(length_squared(offset)) * scale;
    if (length <= 2 * work->depth)
        return true;
    pf_point from = work->point;
    pf_point to = work->point;
    for (int a = 0; a < 3; a++) {
        from.at[a] += scale * offset.at[a];
        to.at[a] += 2 * work->depth / length * scale * offset.at[a];
    }
    double fraction = 0;
    return pf_solids_cut(&work->domain->solids, from, to, &fraction) == NULL;
}

/* Takes the visible live cells among the `side` nearest along each axis. */
static void gather(gatherer *work, pf_stencil *stencil, int side)
{
    const pf_domain *domain = work->domain;
    const int dimensions = domain->lattice->dimensions;
    const double scale = pf_level_scale(stencil->level);
    stencil->count = 0;
    for (int i = 0; i < side * side * (dimensions == 3 ? side : 1); i++) {
        const int steps[3] = {i % side, i / side % side, i / side / side};
        pf_cell cell = {{0, 0, 0}};
        pf_point offset = {{0, 0, 0}};
        for (int a = 0; a < 3 && a < dimensions; a++) {
            const double place = work->point.at[a] / scale - 0.5;
            cell.at[a] = (int32_t)floor(place) + 1 - side / 2 + steps[a];
            offset.at[a] = cell.at[a] - place;
            if (domain->nest.periodic[a])
                cell.at[a] = pf_wrap(cell.at[a], domain->nest.levels[stencil->level].size[a]);
        }
        if (length_squared(offset) < PF_STENCIL_REACH * PF_STENCIL_REACH &&
            pf_domain_kind(domain, stencil->level, cell) == PF_CELL_LIVE &&
            in_sight(work, offset, scale)) {
            work->offsets[stencil->count] = offset;
            stencil->cells[stencil->count++] = cell;
        }
    }
}

static void weigh_linearly(const gatherer *work, pf_stencil *stencil)
{
    for (int i = 0; i < stencil->count; i++) {
        stencil->weights[i] = 1;
        for (int a = 0; a < 3; a++)
            stencil->weights[i] *= 1 - fabs(work->offsets[i].at[a]);
    }
}

static double monomial(int term, pf_point offset)
{
    static const int factors[MOST_TERMS][2] = {{3, 3}, {0, 3}, {1, 3}, {2, 3}, {0, 0},
                                               {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}};
    const double values[4] = {offset.at[0], offset.at[1], offset.at[2], 1};
    return values[factors[term][0]] * values[factors[term][1]];
}

/* A polynomial, by its values at the cells and, last, at the point. */
typedef struct {
    double values[PF_STENCIL_MOST + 1];
} polynomial;

static double inner_product(const polynomial *a, const polynomial *b, const double *trust,
                            int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += trust[i] * a->values[i] * b->values[i];
    return sum;
}

/* Weighted least squares by Gram–Schmidt. A term that the cells cannot pin down is left out, so a
 * narrow gap gets a lower order instead of wild weights. */
static void weigh_by_fit(const gatherer *work, pf_stencil *stencil)
{
    const int count = stencil->count;
    double trust[PF_STENCIL_MOST];
    for (int i = 0; i < count; i++) {
        const double left =
            1 - length_squared(work->offsets[i]) / (PF_STENCIL_REACH * PF_STENCIL_REACH);
        trust[i] = left * left;
        stencil->weights[i] = 0;
    }
    polynomial basis[MOST_TERMS];
    int kept = 0;
    for (int term = 0; term < MOST_TERMS; term++) {
        polynomial *next = &basis[kept];
        for (int i = 0; i < count; i++)
            next->values[i] = monomial(term, work->offsets[i]);
        next->values[count] = term == 0;
        const double before = inner_product(next, next, trust, count);
        for (int k = 0; k < kept; k++) {
            const double along = inner_product(next, &basis[k], trust, count);
            for (int i = 0; i <= count; i++)
                next->values[i] -= along * basis[k].values[i];
        }
        const double after = inner_product(next, next, trust, count);
        if (after <= 1e-3 * before)
            continue;
        for (int i = 0; i <= count; i++)
            next->values[i] /= sqrt(after);
        for (int i = 0; i < count; i++)
            stencil->weights[i] += next->values[count] * trust[i] * next->values[i];
        kept++;
    }
}

void pf_stencil_build(pf_stencil *stencil, const pf_domain *domain, pf_point point)
{
    gatherer work = {.domain = domain, .point = point};
    stencil->level = level_at(domain, point);
    stencil->count = 0;
    stencil->inside = measure_depth(&work, pf_level_scale(stencil->level));
    if (stencil->inside)
        return;
    gather(&work, stencil, 2);
    if (stencil->count == 1 << domain->lattice->dimensions) {
        weigh_linearly(&work, stencil);
        return;
    }
    gather(&work, stencil, 2 * PF_STENCIL_REACH);
    weigh_by_fit(&work, stencil);
}
