#include "cli/verify/reference.h"

#include "boundaries/mesh/mesh.h"
#include "engine/plan/plan.h"
#include "runtime/base/memory.h"

#include <patchflow/ports.h>

#include <math.h>

_Static_assert((int)PF_MAX_LEVELS <= (int)ORACLE_MAX_LEVELS, "the oracle holds every level");
_Static_assert((int)PF_MAX_PORTS <= (int)ORACLE_MAX_PORTS, "the oracle holds every port");

enum { MOST_STEPS = 10, LEAST_STEPS = 2 };

/* The oracle keeps about 100 bytes for a population, and updates some ten million a second. Its
 * geometry holds each link against each body. */
static const double most_populations = 0x1p24;
static const double most_updates = 0x1p28;
static const double most_link_tests = 0x1p28;

int64_t box_cells(const pf_box *box)
{
    return box->size[0] * box->size[1] * box->size[2];
}

void box_position(const pf_box *box, int64_t index, int64_t position[3])
{
    position[0] = box->min[0] + index % box->size[0];
    position[1] = box->min[1] + index / box->size[0] % box->size[1];
    position[2] = box->min[2] + index / box->size[0] / box->size[1];
}

/* The cells in the box around a patch, as far as the case tells without a plan. */
static double patch_cells(const pf_spec *spec, const pf_patch_spec *patch)
{
    double cells = 1;
    for (int a = 0; a < spec->dimensions; a++) {
        double low = patch->min[a];
        double high = patch->max[a];
        if (patch->around >= 0) {
            const pf_body_spec *body = &spec->bodies[patch->around];
            const double reach =
                fmax(fabs(body->to[a] - body->from[a]) / 2, body->radius) + patch->distance;
            low = body->center[a] - reach;
            high = body->center[a] + reach;
        }
        low = fmax((low - spec->origin[a]) / spec->cell, 0);
        high = fmin((high - spec->origin[a]) / spec->cell, (double)spec->cells[a]);
        cells *= ldexp(fmax(high - low, 0), patch->level);
    }
    return cells;
}

typedef struct {
    double populations;
    double updates; /* of populations, in a level-0 step */
} workload;

/* Before there is a plan, each level counts as its largest patch. */
static workload workload_of(const reference *side)
{
    const pf_spec *spec = side->spec;
    double cells[PF_MAX_LEVELS] = {
        (double)box_cells(&(pf_box){.size = {spec->cells[0], spec->cells[1], spec->cells[2]}})};
    for (const pf_patch_spec *patch = spec->patches; patch != spec->patches + spec->patch_count;
         patch++)
        cells[patch->level] = fmax(cells[patch->level], patch_cells(spec, patch));
    workload work = {0};
    for (int level = 0; level < spec->levels; level++) {
        if (side->plan != NULL) {
            const int64_t *size = pf_plan_level(side->plan, level)->bounds.size;
            cells[level] = (double)size[0] * (double)size[1] * (double)size[2];
        }
        work.populations += cells[level] * spec->directions;
        work.updates += ldexp(cells[level] * spec->directions, level);
    }
    return work;
}

static pf_status refuse_if_large(const reference *side)
{
    const pf_spec *spec = side->spec;
    const workload work = workload_of(side);
    const double excess =
        fmax(fmax(work.populations / most_populations, work.updates * LEAST_STEPS / most_updates),
             work.populations * spec->body_count / most_link_tests);
    if (excess <= 1)
        return PF_OK;
    return PF_FAIL(PF_ERROR_CASE,
                   "%s: the case is %.3g times too large for the reference, which is slow and "
                   "stores the whole box around each level; try --set domain.cell=%.3g, or fewer "
                   "levels or bodies",
                   spec->domain_place, excess,
                   spec->cell * exp2(ceil(log2(excess) / spec->dimensions)));
}

int reference_steps(const reference *side)
{
    return (int)fmin(most_updates / workload_of(side).updates, MOST_STEPS);
}

static oracle_condition evaluate(const pf_spec *spec, const pf_expression *velocity,
                                 const pf_expression *pressure, const double at[3], double step)
{
    const double speed = spec->cell / spec->time_step;
    const double time = step * spec->time_step;
    double place[3] = {0};
    for (int a = 0; a < spec->dimensions; a++)
        place[a] = spec->origin[a] + at[a] * spec->cell;
    oracle_condition found = {0};
    for (int a = 0; velocity != NULL && a < spec->dimensions; a++)
        found.velocity[a] = pf_expression_value(&velocity[a], place, time) / speed;
    if (pressure != NULL)
        found.pressure =
            pf_expression_value(pressure, place, time) / (spec->density * speed * speed);
    return found;
}

oracle_condition reference_initial_flow(const reference *side, const double at[3])
{
    return evaluate(side->spec, side->spec->initial_velocity, &side->spec->initial_pressure, at, 0);
}

static oracle_condition port_condition(const pf_spec *spec, const pf_port_spec *port,
                                       const double at[3], double step)
{
    oracle_condition found = evaluate(spec, NULL, &port->flow.pressure, at, step);
    found.inflow = pf_expression_value(&port->flow_rate, port->center, step * spec->time_step) *
                   (port->flow.feeds ? 1 : -1) * spec->time_step /
                   pow(spec->cell, spec->dimensions);
    return found;
}

static oracle_condition condition(const void *context, int surface, const double at[3], double time)
{
    const pf_spec *spec = ((const reference *)context)->spec;
    if (pf_surface_port(spec, surface) != NULL)
        return port_condition(spec, pf_surface_port(spec, surface), at, time);
    if (surface >= ORACLE_FACES)
        return evaluate(spec, spec->bodies[surface - ORACLE_FACES].velocity, NULL, at, time);
    return evaluate(spec, spec->faces[surface].velocity, &spec->faces[surface].pressure, at, time);
}

static pf_cell_kind planned_kind(const reference *side, int level, const int64_t cell[3])
{
    const oracle_level bounds = {.box = pf_plan_level(side->plan, level)->bounds};
    const int32_t index = oracle_cell_at(&bounds, cell);
    return index == ORACLE_NONE ? PF_CELL_ABSENT : side->kinds[level][index];
}

static bool covers(const void *context, int level, const int64_t cell[3])
{
    return planned_kind(context, level, cell) == PF_CELL_COVERED;
}

static void give_facet(const void *context, int64_t index, double corners[3][3])
{
    const pf_mesh *mesh = context;
    const pf_facet *facet = &mesh->facets.items[index];
    for (int k = 0; k < 3; k++)
        for (int a = 0; a < 3; a++)
            corners[k][a] = facet->corners[facet->side > 0 ? k : 2 - k].at[a] - mesh->center.at[a];
}

/* The oracle takes a mesh as the planner has placed and closed it. */
static pf_status check_meshes(const reference *side)
{
    const pf_spec *spec = side->plan->spec;
    const double most = most_link_tests / workload_of(side).populations;
    double facets = 0;
    for (const pf_body_spec *body = spec->bodies; body != spec->bodies + spec->body_count; body++) {
        bool has_sheet = false;
        for (size_t f = 0; body->mesh && f < body->mesh->facets.count; f++)
            has_sheet |= body->mesh->facets.items[f].side == 0;
        facets += body->mesh ? (double)body->mesh->facets.count : 0;
        if (has_sheet)
            return PF_FAIL(
                PF_ERROR_CASE,
                "%s: the reference cannot check body \"%s\", which has a sheet of no thickness; "
                "verify the case with a thin box in its place",
                body->place, body->name);
        if (facets > most)
            return PF_FAIL(PF_ERROR_CASE,
                           "%s: the reference cannot check body \"%s\": it holds each link against "
                           "each triangle, so this grid "
                           "allows %.0f, where a point of an outline counts as two; use a coarser "
                           "shape or a larger domain.cell",
                           body->place, body->name, most);
    }
    return PF_OK;
}

oracle_body reference_body(const pf_spec *spec, const pf_body_spec *body)
{
    static const oracle_shape shapes[] = {
        [PF_BODY_CIRCLE] = ORACLE_BALL,    [PF_BODY_SPHERE] = ORACLE_BALL,
        [PF_BODY_BOX] = ORACLE_BOX,        [PF_BODY_CYLINDER] = ORACLE_CYLINDER,
        [PF_BODY_POLYGON] = ORACLE_FACETS, [PF_BODY_AIRFOIL] = ORACLE_FACETS,
        [PF_BODY_STL] = ORACLE_FACETS};
    oracle_body translated = {.shape = shapes[body->shape],
                              .invert = body->invert,
                              .radius = body->radius / spec->cell,
                              .facet_count = body->mesh ? (int64_t)body->mesh->facets.count : 0,
                              .facet_context = body->mesh,
                              .facet = give_facet};
    for (int a = 0; a < 3; a++) {
        translated.center[a] = (body->center[a] - spec->origin[a]) / spec->cell;
        translated.from[a] = (body->from[a] - spec->origin[a]) / spec->cell;
        translated.to[a] = (body->to[a] - spec->origin[a]) / spec->cell;
        translated.spin[a] = body->spin[a] * spec->time_step;
    }
    return translated;
}

/* The plan says on which side the fluid is. */
static oracle_port translate_port(const reference *side, int index)
{
    const pf_spec *spec = side->spec;
    const pf_port_spec *port = &spec->ports[index];
    oracle_port translated = {.radius = port->radius / spec->cell,
                              .size = {port->size[0] / spec->cell, port->size[1] / spec->cell},
                              .by_pressure = !port->flow.has_velocity,
                              .absorbs = port->flow.absorbs,
                              .developed = port->developed};
    for (int a = 0; a < 3; a++) {
        translated.center[a] = (port->center[a] - spec->origin[a]) / spec->cell;
        translated.normal[a] = pf_plan_port(side->plan, index)->normal[a];
        translated.across[a] = port->across[a];
    }
    return translated;
}

static oracle_case translate_case(const reference *side)
{
    const pf_spec *spec = side->spec;
    oracle_case translated = {.dimensions = spec->dimensions,
                              .levels = spec->levels,
                              .viscosity =
                                  spec->viscosity * spec->time_step / (spec->cell * spec->cell),
                              .bgk = spec->collision == PF_SPEC_BGK,
                              .cumulant = spec->collision == PF_SPEC_CUMULANT,
                              .corners = spec->directions == 27,
                              .smagorinsky = spec->smagorinsky,
                              .incompressible = spec->incompressible,
                              .bodies = side->bodies,
                              .body_count = spec->body_count,
                              .ports = side->ports,
                              .port_count = spec->port_count,
                              .context = side,
                              .condition = condition,
                              .covers = covers};
    for (int a = 0; a < 3; a++) {
        translated.cells[a] = spec->cells[a];
        translated.acceleration[a] =
            spec->acceleration[a] * spec->time_step * spec->time_step / spec->cell;
    }
    for (int face = 0; face < ORACLE_FACES; face++) {
        const pf_face_spec *given = &spec->faces[face];
        translated.sponges[face] = pf_face_has_sponge(spec, face) ? (double)spec->sponge : 0;
        translated.faces[face] = (oracle_face){given->type, given->has_velocity, given->absorbs};
    }
    return translated;
}

pf_status reference_build(reference *side, const pf_case *description)
{
    PF_TRY(pf_spec_create(&side->spec, description));
    PF_TRY(refuse_if_large(side));
    PF_TRY(pf_plan_create(&side->plan, description));
    PF_TRY(refuse_if_large(side));
    const pf_spec *spec = side->spec;
    for (int level = 0; level < spec->levels; level++) {
        const pf_box *bounds = &pf_plan_level(side->plan, level)->bounds;
        PF_TRY(PF_NEW(side->kinds[level], box_cells(bounds)));
        PF_TRY(pf_plan_cell_kinds(side->plan, level, bounds, side->kinds[level]));
    }
    PF_TRY(check_meshes(side));
    PF_TRY(PF_NEW(side->bodies, spec->body_count));
    for (int body = 0; body < spec->body_count; body++)
        side->bodies[body] = reference_body(spec, &side->plan->spec->bodies[body]);
    for (int port = 0; port < spec->port_count; port++)
        side->ports[port] = translate_port(side, port);
    const oracle_case translated = translate_case(side);
    side->flow = oracle_flow_create(&translated);
    if (side->flow == NULL)
        return PF_FAIL(PF_ERROR_HOST_MEMORY, "out of host memory for the reference");
    return PF_OK;
}

void reference_release(reference *side)
{
    oracle_flow_destroy(side->flow);
    pf_free(side->bodies);
    for (int level = 0; level < PF_MAX_LEVELS; level++)
        pf_free(side->kinds[level]);
    pf_plan_destroy(side->plan);
    pf_spec_destroy(side->spec);
}

int64_t reference_disputed_cells(const reference *side)
{
    static const pf_cell_kind as_planned[] = {[ORACLE_ABSENT] = PF_CELL_ABSENT,
                                              [ORACLE_LIVE] = PF_CELL_LIVE,
                                              [ORACLE_SOLID] = PF_CELL_SOLID,
                                              [ORACLE_COVERED] = PF_CELL_COVERED,
                                              [ORACLE_GHOST] = PF_CELL_ABSENT};
    int64_t disputed = 0;
    for (int index = 0; index < side->spec->levels; index++) {
        const oracle_level *level = &side->flow->levels[index];
        int64_t live_elsewhere = pf_plan_level(side->plan, index)->live_cells;
        for (int32_t cell = 0; cell < level->cell_count; cell++) {
            int64_t position[3];
            oracle_position(level, cell, position);
            const pf_cell_kind planned = planned_kind(side, index, position);
            disputed += planned != as_planned[level->kinds[cell]];
            live_elsewhere -= planned == PF_CELL_LIVE;
        }
        disputed += live_elsewhere < 0 ? -live_elsewhere : live_elsewhere;
    }
    return disputed;
}
