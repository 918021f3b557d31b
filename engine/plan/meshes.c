/* Puts the case's outlines and meshes on the grid, and tells what had to be guessed. */
#include "engine/plan/plan.h"

#include "boundaries/mesh/mesh.h"
#include "engine/case/text.h"

static void place_points(const pf_spec *spec, const pf_body_spec *body, pf_point *points)
{
    for (size_t k = 0; k < pf_geometry_points(body->geometry); k++) {
        double at[3];
        pf_body_point(body, k, at);
        for (int a = 0; a < spec->dimensions; a++) {
            const double cells = (at[a] - spec->origin[a]) / spec->cell;
            const double face = cells < 0.5 ? 0 : (double)spec->cells[a];
            points[k].at[a] = fabs(cells - face) < PF_ON_FACE ? face : cells;
        }
    }
}

static bool has_extent(const pf_point *points, size_t count)
{
    for (size_t k = 1; k < count; k++)
        if (pf_length(pf_minus(points[k], points[0])) > 0)
            return true;
    return false;
}

static void list_repair(pf_phrase *list, size_t count, const char *deed, const char *one,
                        const char *many)
{
    if (count > 0)
        *list = pf_phrase_of("%s%s%s %zu %s", list->text, list->text[0] ? ", " : "", deed, count,
                             count == 1 ? one : many);
}

static const char *advice_on_repairs(const pf_body_spec *body)
{
    const pf_repairs *done = &body->mesh->repairs;
    if (body->openings == PF_OPENINGS_AUTO && done->holes + done->sheets > 0)
        return "Say openings: close for a solid or a vessel, or openings: keep for a sheet";
    if (body->openings == PF_OPENINGS_CLOSE && done->sheets > 0)
        return "Flat parts cannot be closed, and enclose nothing; export the body as one solid";
    return "Check the body's shape, or export it again";
}

/* What the case asked for is no guess, and gets no warning. */
static pf_status report_repairs(pf_plan *plan, const pf_body_spec *body)
{
    const pf_repairs *done = &body->mesh->repairs;
    if (body->invert && done->solids == 0)
        return PF_FAIL(PF_ERROR_CASE,
                       "%s: body \"%s\" is flat, so it has no inside for the fluid; remove invert, "
                       "or export the whole vessel",
                       body->place, body->name);
    pf_phrase list = {""};
    list_repair(&list, done->degenerate, "dropped", "degenerate triangle", "degenerate triangles");
    list_repair(&list, done->repeated, "dropped", "repeated triangle", "repeated triangles");
    list_repair(&list, done->flipped, "turned", "flipped triangle", "flipped triangles");
    list_repair(&list, done->joined, "joined", "vertex at a crack", "vertices at cracks");
    if (body->openings == PF_OPENINGS_AUTO)
        list_repair(&list, done->holes, "closed", "hole", "holes");
    if (body->openings != PF_OPENINGS_KEEP)
        list_repair(&list, done->sheets, "took", "open part as a sheet", "open parts as sheets");
    if (done->united > 0)
        PF_TRY(pf_remark(&plan->warnings,
                         "%s: parts of the inverted body \"%s\" overlap or touch, and the planner "
                         "took %zu of them for more fluid. Make an obstacle, such as a sleeve, a "
                         "body of its own after this one, and export the fluid as one solid",
                         body->place, body->name, done->united));
    if (done->cavities > 0)
        PF_TRY(pf_remark(&plan->notes,
                         "of the %zu closed parts of body \"%s\", %zu lie within others and are %s",
                         done->solids, body->name, done->cavities,
                         body->invert ? "solid" : "hollow"));
    if (list.text[0] == '\0')
        return PF_OK;
    return pf_remark(&plan->warnings,
                     "%s: the mesh of body \"%s\" is not clean, so the planner %s. %s", body->place,
                     body->name, list.text, advice_on_repairs(body));
}

static pf_status review_outline(pf_plan *plan, const pf_body_spec *body)
{
    pf_point where;
    if (pf_outline_crosses(body->mesh, &where))
        return pf_remark(&plan->warnings,
                         "%s: the outline of body \"%s\" crosses itself at %s. List its points in "
                         "their order around it, and make each loop a body of its own",
                         body->place, body->name, pf_point_as_text(plan->spec, where).text);
    if (body->mesh->repairs.sheets > 0 && body->geometry->path &&
        pf_geometry_points(body->geometry) > 2)
        return pf_remark(&plan->warnings,
                         "%s: the points of body \"%s\" lie in a row, so it is a sheet. If it was "
                         "drawn in another plane, name those columns x and y; for a sheet, give "
                         "only its two ends",
                         body->place, body->name);
    return PF_OK;
}

static pf_status fill_mesh(pf_plan *plan, const pf_body_spec *body, const pf_point *points)
{
    const size_t count = pf_geometry_points(body->geometry);
    if (plan->spec->dimensions == 3)
        PF_TRY(pf_mesh_from_triangles(body->mesh, points, count, (pf_openings)body->openings,
                                      body->invert));
    else if (has_extent(points, count))
        PF_TRY(pf_mesh_from_outline(body->mesh, points, count));
    if (body->mesh->facets.count == 0)
        return PF_FAIL(PF_ERROR_CASE,
                       "%s: body \"%s\" has no surface at this scale: its points coincide or its "
                       "triangles have no area; check its coordinates and their unit",
                       body->place, body->name);
    return body->mesh->is_flat ? review_outline(plan, body) : report_repairs(plan, body);
}

static pf_status build_mesh(pf_plan *plan, pf_body_spec *body)
{
    const pf_spec *spec = plan->spec;
    PF_TRY(PF_NEW(body->mesh, 1));
    for (int a = 0; a < spec->dimensions; a++)
        body->mesh->center.at[a] = (body->center[a] - spec->origin[a]) / spec->cell;
    pf_point *points = NULL;
    PF_TRY(PF_NEW(points, pf_geometry_points(body->geometry)));
    place_points(spec, body, points);
    const pf_status status = fill_mesh(plan, body, points);
    pf_free(points);
    return status;
}

pf_status pf_plan_build_meshes(pf_plan *plan)
{
    for (int b = 0; b < plan->spec->body_count; b++)
        if (plan->spec->bodies[b].geometry)
            PF_TRY(build_mesh(plan, &plan->spec->bodies[b]));
    return PF_OK;
}

const char *pf_plan_body_file(const pf_plan *plan, int index)
{
    if (!plan || index < 0 || index >= plan->spec->body_count)
        return NULL;
    const pf_geometry *geometry = plan->spec->bodies[index].geometry;
    return geometry ? geometry->path : NULL;
}
