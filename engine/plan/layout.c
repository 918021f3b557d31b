/* From the case's faces, bodies and patches to the domain in cells. */
#include "engine/plan/plan.h"

#include "boundaries/shell.h"

/* In cells: a patch's side this close to a cell's is on it. */
static const double SNAP = 1e-6;

static pf_side side_of(const pf_face_spec *face)
{
    switch (face->type) {
    case PF_FACE_PERIODIC: return PF_SIDE_PERIODIC;
    case PF_FACE_SLIP: return PF_SIDE_SLIP;
    case PF_FACE_INLET: return PF_SIDE_INLET;
    case PF_FACE_OUTLET:
    case PF_FACE_FAR_FIELD: return PF_SIDE_OUTLET;
    case PF_FACE_WALL: break;
    }
    return pf_expression_is_zero(&face->velocity[0]) && pf_expression_is_zero(&face->velocity[1]) &&
                   pf_expression_is_zero(&face->velocity[2])
               ? PF_SIDE_RESTING_WALL
               : PF_SIDE_MOVING_WALL;
}

pf_shape pf_body_shape_of(const pf_spec *spec, int body)
{
    const pf_body_spec *given = &spec->bodies[body];
    pf_shape shape = {.kind = PF_SHAPE_BALL, .radius = given->radius / spec->cell};
    double half[3] = {0, 0, 0};
    for (int a = 0; a < spec->dimensions; a++) {
        shape.center.at[a] = (given->center[a] - spec->origin[a]) / spec->cell;
        half[a] = (given->to[a] - given->from[a]) / spec->cell / 2;
    }
    if (given->geometry) {
        shape.kind = PF_SHAPE_MESH;
        shape.mesh = given->mesh;
        for (int a = 0; a < 3; a++)
            shape.half_size[a] =
                fmax(given->to[a] - given->center[a], given->center[a] - given->from[a]) /
                    spec->cell +
                PF_ON_FACE;
    } else if (given->shape == PF_BODY_BOX) {
        shape.kind = PF_SHAPE_BOX;
        for (int a = 0; a < 3; a++)
            shape.half_size[a] = a < spec->dimensions ? half[a] : HUGE_VAL;
    } else if (given->shape == PF_BODY_CYLINDER) {
        shape.kind = PF_SHAPE_CYLINDER;
        shape.half_size[0] = sqrt(half[0] * half[0] + half[1] * half[1] + half[2] * half[2]);
        for (int a = 0; a < 3; a++)
            shape.axis[a] = half[a] / shape.half_size[0];
    }
    return shape;
}

/* A patch covers the cells of the level above it. `rows` counts those of all patches so far. */
typedef struct {
    pf_plan *plan;
    const pf_patch_spec *patch;
    pf_nest_level *above;
    double cell; /* of that level, in level-0 cells */
    double *rows;
} cover;

static pf_status count_rows(const cover *job, const pf_box *box)
{
    const int children = job->plan->spec->dimensions == 3 ? 4 : 2;
    if (box->size[0] > 0)
        *job->rows += (double)children * (double)box->size[1] * (double)box->size[2];
    return pf_check_rows(*job->rows, job->patch->place);
}

static pf_status cover_box(const cover *job)
{
    const pf_spec *spec = job->plan->spec;
    pf_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int a = 0; a < spec->dimensions; a++) {
        const double cell = spec->cell * job->cell;
        const double size = job->above->size[a];
        const double low = floor((job->patch->min[a] - spec->origin[a]) / cell + SNAP);
        const double high = ceil((job->patch->max[a] - spec->origin[a]) / cell - SNAP);
        box.min[a] = (int64_t)fmin(fmax(low, 0), size - 1);
        box.size[a] = (int64_t)fmax(fmin(high, size) - (double)box.min[a], 1);
    }
    PF_TRY(count_rows(job, &box));
    return pf_cellset_append_box(&job->above->covered, &box);
}

static pf_status cover_shell(const cover *job)
{
    const pf_solids *solids = &job->plan->domain.solids;
    const pf_spec *spec = job->plan->spec;
    for (size_t k = 0; k < solids->list.count; k++) {
        if (solids->list.items[k].body != job->patch->around)
            continue;
        const pf_shell shell = {&solids->list.items[k], job->patch->distance / spec->cell,
                                job->cell, spec->dimensions, job->above->size};
        const pf_box box = pf_shell_bounds(&shell);
        PF_TRY(count_rows(job, &box));
        PF_TRY(pf_shell_append(&job->above->covered, &shell));
    }
    return PF_OK;
}

static pf_status add_patches(pf_plan *plan, double rows)
{
    pf_nest *nest = &plan->domain.nest;
    for (int p = 0; p < plan->spec->patch_count; p++) {
        const pf_patch_spec *patch = &plan->spec->patches[p];
        const cover job = {plan, patch, &nest->levels[patch->level - 1],
                           pf_level_scale(patch->level - 1), &rows};
        PF_TRY(patch->around < 0 ? cover_box(&job) : cover_shell(&job));
    }
    for (int l = 0; l < nest->count; l++)
        pf_cellset_normalize(&nest->levels[l].covered);
    return PF_OK;
}

static pf_status note_growth(pf_plan *plan)
{
    const pf_nest *nest = &plan->domain.nest;
    for (int l = 1; l < nest->count; l++)
        if (nest->levels[l].grown > 0)
            PF_TRY(pf_remark(&plan->notes,
                             "level %d grew by %lld cells, so that two of its cells lie around "
                             "level %d",
                             l, (long long)nest->levels[l].grown, l + 1));
    return PF_OK;
}

pf_status pf_plan_lay_out_domain(pf_plan *plan)
{
    const pf_spec *spec = plan->spec;
    pf_domain *domain = &plan->domain;
    const double rows = (double)spec->cells[1] * (double)spec->cells[2];
    PF_TRY(pf_check_rows(rows, spec->domain_place));

    domain->first_port = pf_port_surface(spec, 0);
    domain->lattice = pf_lattice_with(spec->directions);
    bool periodic[3];
    for (int face = 0; face < PF_FACE_COUNT; face++) {
        domain->sides[face] = side_of(&spec->faces[face]);
        periodic[face / 2] = domain->sides[face] == PF_SIDE_PERIODIC;
    }

    PF_TRY(pf_plan_build_meshes(plan));
    pf_solids_begin(&domain->solids, spec->dimensions, spec->cells, periodic);
    for (int b = 0; b < spec->body_count; b++)
        PF_TRY(pf_solids_add(&domain->solids,
                             (pf_solid){pf_body_shape_of(spec, b), b, spec->bodies[b].invert}));
    PF_TRY(pf_solids_finish(&domain->solids));

    PF_TRY(pf_nest_begin(&domain->nest, spec->dimensions, spec->cells, periodic, spec->levels));
    PF_TRY(add_patches(plan, rows));
    PF_TRY(pf_nest_finish(&domain->nest));
    return note_growth(plan);
}
