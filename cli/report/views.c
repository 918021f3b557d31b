#include "cli/report/views.h"

#include "cli/report/slice.h"

#include <math.h>

region region_of_level(const pf_plan *plan, int level)
{
    const pf_level_info *own = pf_plan_level(plan, level);
    region box;
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] =
            pf_plan_describe(plan)->origin[axis] + (double)own->bounds.min[axis] * own->cell;
        box.max[axis] = box.min[axis] + (double)own->bounds.size[axis] * own->cell;
    }
    return box;
}

region region_of_body(const pf_plan *plan, int body, bool *inverted)
{
    const region domain = region_of_level(plan, 0);
    region box = domain;
    (void)pf_plan_body_bounds(plan, body, box.min, box.max, inverted);
    for (int axis = 0; axis < 3; axis++) {
        box.min[axis] = fmin(fmax(box.min[axis], domain.min[axis]), domain.max[axis]);
        box.max[axis] = fmin(fmax(box.max[axis], domain.min[axis]), domain.max[axis]);
    }
    return box;
}

/* The first body that stands in the flow, else the first that holds it, else the finest level. */
static region find_subject(const pf_plan *plan)
{
    const pf_plan_info *info = pf_plan_describe(plan);
    region subject = region_of_level(plan, info->levels - 1);
    for (int body = 0; body < info->bodies; body++) {
        bool inverted = false;
        const region box = region_of_body(plan, body, &inverted);
        if (!inverted)
            return box;
        if (body == 0)
            subject = box;
    }
    return subject;
}

static flow_view cut_through(const pf_plan *plan, const region *subject, int normal)
{
    const region domain = region_of_level(plan, 0);
    const double middle = (subject->min[normal] + subject->max[normal]) / 2;
    const bool is_zero = fabs(middle) < 1e-9 * pf_plan_level(plan, 0)->cell;
    flow_view view = {.plane = {.normal = normal, .position = is_zero ? 0 : middle}};
    for (int side = 0; side < 2; side++) {
        view.plane.min[side] = domain.min[plane_axis(normal, side)];
        view.plane.max[side] = domain.max[plane_axis(normal, side)];
    }
    return view;
}

static bool cuts(const pf_plan *plan, const pf_plane *plane, const region *box)
{
    return pf_plan_describe(plan)->dimensions == 2 || (box->min[plane->normal] <= plane->position &&
                                                       plane->position <= box->max[plane->normal]);
}

static double longer_side(const pf_plane *plane)
{
    return fmax(plane->max[0] - plane->min[0], plane->max[1] - plane->min[1]);
}

/* Narrows a view to a box and its surroundings. False if that would show little more. */
static bool close_in(const pf_plan *plan, flow_view *view, const region *box)
{
    pf_plane *plane = &view->plane;
    const int axes[2] = {plane_axis(plane->normal, 0), plane_axis(plane->normal, 1)};
    const double whole = longer_side(plane);
    const double margin =
        0.3 * fmax(box->max[axes[0]] - box->min[axes[0]], box->max[axes[1]] - box->min[axes[1]]);
    for (int side = 0; side < 2; side++) {
        plane->min[side] = fmax(plane->min[side], box->min[axes[side]] - margin);
        plane->max[side] = fmin(plane->max[side], box->max[axes[side]] + margin);
    }
    view->is_close_up = true;
    return margin > 0 && longer_side(plane) < 0.4 * whole && cuts(plan, plane, box);
}

/* The axis to look along: the shortest, and z among equals. */
static int shortest_axis(const pf_plan_info *info, int except)
{
    int shortest = except == 2 ? 1 : 2;
    for (int axis = 1; axis >= 0; axis--)
        if (axis != except && info->size[axis] < 0.6 * info->size[shortest])
            shortest = axis;
    return shortest;
}

/* The finest level, and before it a coarser one where that shows much more, such as a wake. */
static int add_close_ups(const pf_plan *plan, const region *subject, flow_view *views)
{
    const int levels = pf_plan_describe(plan)->levels;
    const region finest = levels > 1 ? region_of_level(plan, levels - 1) : *subject;
    flow_view closest = views[0];
    if (!close_in(plan, &closest, &finest))
        return 1;
    int count = 1;
    for (int level = 1; level < levels - 1 && count == 1; level++) {
        const region box = region_of_level(plan, level);
        views[1] = views[0];
        count += close_in(plan, &views[1], &box) &&
                 longer_side(&views[1].plane) > 2.5 * longer_side(&closest.plane);
    }
    views[count] = closest;
    return count + 1;
}

int views_choose(const pf_plan *plan, flow_view views[MOST_VIEWS])
{
    const pf_plan_info *info = pf_plan_describe(plan);
    const region subject = find_subject(plan);
    const int normal = info->dimensions == 2 ? 2 : shortest_axis(info, -1);
    views[0] = cut_through(plan, &subject, normal);
    int count = add_close_ups(plan, &subject, views);
    if (info->dimensions == 2 || pf_plan_level(plan, 0)->bounds.size[normal] == 1)
        return count;
    views[count++] = cut_through(plan, &subject, shortest_axis(info, normal));
    for (int body = 0; body < info->bodies && count < MOST_VIEWS; body++) {
        bool inverted = false;
        const region box = region_of_body(plan, body, &inverted);
        bool is_shown = false;
        for (int view = 0; view < count; view++)
            is_shown |= cuts(plan, &views[view].plane, &box);
        if (!is_shown)
            views[count++] = cut_through(plan, &box, normal);
    }
    return count;
}
