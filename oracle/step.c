/* One step of a level, with the two steps of the finer level inside it. */
#include "oracle/flow.h"
#include "oracle/links.h"
#include "oracle/outlets.h"
#include "oracle/rules.h"

#include <math.h>
#include <string.h>

static double slope_along(const oracle_flow *flow, const oracle_level *level, int32_t cell,
                          int direction, int axis)
{
    double rise = 0;
    int sides = 0;
    for (int sign = -1; sign <= 1; sign += 2) {
        int step[3] = {0};
        step[axis] = sign;
        const int32_t beside =
            oracle_live_neighbour(flow, level, cell, oracle_direction(&flow->lattice, step));
        if (beside == ORACLE_NONE)
            continue;
        rise += sign * (oracle_populations(flow, level, beside)[direction] -
                        oracle_populations(flow, level, cell)[direction]);
        sides++;
    }
    return sides > 0 ? rise / sides : 0;
}

/* 1 if the ghost's population enters a live cell in the first fine step, and else 0. */
static int leads(const oracle_flow *flow, const oracle_level *fine, int32_t ghost, int direction)
{
    const int32_t end = fine->links[oracle_slot(flow, ghost, direction)].end;
    return end != ORACLE_NONE && fine->kinds[end] == ORACLE_LIVE;
}

static double exploded_value(const oracle_flow *flow, const oracle_level *fine, int32_t ghost,
                             int direction)
{
    const int dimensions = flow->lattice.dimensions;
    int64_t position[3];
    oracle_position(fine, ghost, position);
    double mean_lead = 0;
    for (int child = 0; child < 1 << dimensions; child++) {
        int64_t sibling[3];
        for (int a = 0; a < 3; a++)
            sibling[a] = position[a] / 2 * 2 + (child >> a & 1);
        mean_lead += leads(flow, fine, oracle_cell_at(fine, sibling), direction);
    }
    mean_lead /= 1 << dimensions;
    const double shift = (mean_lead - leads(flow, fine, ghost, direction)) / 2;

    const int32_t parent = oracle_parent(fine, ghost);
    double value = oracle_populations(flow, fine - 1, parent)[direction];
    for (int a = 0; a < dimensions; a++) {
        const double offset = position[a] % 2 == 0 ? -0.25 : 0.25;
        value += slope_along(flow, fine - 1, parent, direction, a) *
                 (offset + flow->lattice.velocity[direction][a] * shift);
    }
    return value;
}

static void explode(const oracle_flow *flow, oracle_level *coarse, oracle_level *fine)
{
    memset(coarse->exchanges, 0,
           (size_t)oracle_slot(flow, coarse->cell_count, 0) * sizeof *coarse->exchanges);
    for (int32_t ghost = 0; ghost < fine->cell_count; ghost++) {
        if (fine->kinds[ghost] != ORACLE_GHOST)
            continue;
        const int32_t parent = oracle_parent(fine, ghost);
        for (int d = 0; d < flow->lattice.directions; d++) {
            const int32_t slot = oracle_slot(flow, ghost, d);
            fine->exploded[slot] = exploded_value(flow, fine, ghost, d);
            fine->populations[slot] = fine->exploded[slot];
            fine->marks[slot] = (oracle_mark){.exploded_from = oracle_slot(flow, parent, d)};
        }
    }
}

static void gather_returned(const oracle_flow *flow, oracle_level *coarse, const oracle_level *fine)
{
    const double share = fine->volume / coarse->volume;
    for (int32_t ghost = 0; ghost < fine->cell_count; ghost++) {
        if (fine->kinds[ghost] != ORACLE_GHOST)
            continue;
        const int32_t parent = oracle_parent(fine, ghost);
        for (int d = 0; d < flow->lattice.directions; d++) {
            const int32_t slot = oracle_slot(flow, ghost, d);
            if (!fine->marks[slot].returned)
                continue;
            oracle_exchange *exchange = &coarse->exchanges[oracle_slot(flow, parent, d)];
            exchange->returned += share * fine->populations[slot];
            exchange->unturned += fine->marks[slot].turned_at ? 0 : share;
        }
    }
}

/* The link that a population arriving along `direction` comes down. */
static const oracle_link *link_behind(const oracle_flow *flow, const oracle_level *level,
                                      int32_t cell, int direction)
{
    return &level->links[oracle_slot(flow, cell, flow->lattice.opposite[direction])];
}

/* The slot that streams down an uncut link. */
static int32_t source_of(const oracle_flow *flow, const oracle_link *link)
{
    return oracle_slot(flow, link->end, flow->lattice.opposite[link->direction]);
}

static void stream_into_ghost(const oracle_flow *flow, oracle_level *level, int32_t ghost,
                              int direction)
{
    const oracle_link *link = link_behind(flow, level, ghost, direction);
    const int32_t slot = oracle_slot(flow, ghost, direction);
    const int source_kind = link->end == ORACLE_NONE ? ORACLE_ABSENT : level->kinds[link->end];
    double value = NAN; /* what comes from beyond the ghosts must never reach a live cell */
    oracle_mark mark = {.exploded_from = ORACLE_NONE};
    if (link->cut != ORACLE_NONE && oracle_is_outlet(flow, &level->cuts[link->cut])) {
        value = level->exploded[slot];
    } else if (link->cut != ORACLE_NONE) {
        const int32_t out = oracle_slot(flow, ghost, flow->lattice.opposite[direction]);
        value = level->populations[out];
        mark = level->marks[out];
        mark.turned_at = link;
    } else if (source_kind == ORACLE_LIVE) {
        value = level->populations[source_of(flow, link)];
        mark.returned = true;
    } else if (source_kind == ORACLE_GHOST) {
        value = level->populations[source_of(flow, link)];
        mark.exploded_from = level->marks[source_of(flow, link)].exploded_from;
        mark.returned = level->marks[source_of(flow, link)].returned;
    }
    level->next_populations[slot] = value;
    level->next_marks[slot] = mark;
}

/* What comes to a live cell down an uncut link. Away from the rim the exchanges are zero. */
static double stream_into_live(const oracle_flow *flow, oracle_level *level, int32_t cell,
                               int direction)
{
    const oracle_link *link = link_behind(flow, level, cell, direction);
    const int32_t source = level->kinds[link->end] == ORACLE_COVERED
                               ? oracle_slot(flow, cell, flow->lattice.opposite[direction])
                               : source_of(flow, link);
    const double value = level->populations[source];
    if (level->kinds[link->end] != ORACLE_GHOST)
        return value + level->exchanges[oracle_slot(flow, cell, direction)].returned -
               level->exchanges[source].sent;

    const oracle_mark *mark = &level->marks[source];
    oracle_level *coarse = level - 1;
    if (mark->exploded_from != ORACLE_NONE)
        coarse->exchanges[mark->exploded_from].sent += level->volume / coarse->volume * value;
    return mark->turned_at ? value + oracle_wall_gain(flow, level, mark->turned_at) : value;
}

/* Whether populations that arrive along `direction` come from a ghost where they can turn round. */
static bool comes_from_turn(const oracle_flow *flow, const oracle_level *level, int32_t cell,
                            int direction)
{
    const oracle_link *link = link_behind(flow, level, cell, direction);
    if (link->end == ORACLE_NONE || level->kinds[link->end] != ORACLE_GHOST)
        return false;
    const int32_t cut = level->links[oracle_slot(flow, link->end, link->direction)].cut;
    return cut != ORACLE_NONE && !oracle_is_outlet(flow, &level->cuts[cut]);
}

/* What comes to a live cell down a cut link, once its uncut links have filled in `arriving`. */
static double bounce_into_live(oracle_flow *flow, oracle_level *level, int32_t cell, int direction,
                               const double *arriving)
{
    const int out = flow->lattice.opposite[direction];
    const oracle_link *link = link_behind(flow, level, cell, direction);
    if (oracle_is_outlet(flow, &level->cuts[link->cut]))
        return oracle_outlet_rule(flow, level, cell, out);
    const double *from_behind = comes_from_turn(flow, level, cell, out) ? NULL : &arriving[out];
    const oracle_exchange *exchanges = &level->exchanges[oracle_slot(flow, cell, 0)];
    return oracle_wall_rule(flow, level, cell, out, from_behind) + exchanges[direction].returned -
           exchanges[out].sent -
           oracle_wall_gain(flow, level, link) * exchanges[direction].unturned;
}

/* A live cell's tau, with the sponge and the subgrid model. */
static double tau_at(const oracle_flow *flow, const oracle_level *level, int32_t cell,
                     const double *arriving)
{
    const oracle_case *description = &flow->description;
    double at[3];
    oracle_center(flow, level, cell, at);
    double depth = 0;
    for (int face = 0; face < ORACLE_FACES; face++) {
        const int a = face / 2;
        const double distance = face % 2 ? (double)description->cells[a] - at[a] : at[a];
        if (description->sponges[face] > 0)
            depth = fmax(depth, 1 - distance / description->sponges[face]);
    }
    const double tau = level->tau + fmin(0.1 / level->scale, 0.5) * depth * depth;
    return description->smagorinsky > 0
               ? oracle_subgrid_tau(&flow->lattice, description->smagorinsky, tau, arriving)
               : tau;
}

static void update_live(oracle_flow *flow, oracle_level *level, int32_t cell)
{
    const oracle_lattice *lattice = &flow->lattice;
    double *arriving = &level->next_populations[oracle_slot(flow, cell, 0)];
    for (int d = 0; d < lattice->directions; d++)
        if (link_behind(flow, level, cell, d)->cut == ORACLE_NONE)
            arriving[d] = stream_into_live(flow, level, cell, d);
    for (int d = 0; d < lattice->directions; d++)
        if (link_behind(flow, level, cell, d)->cut != ORACLE_NONE)
            arriving[d] = bounce_into_live(flow, level, cell, d, arriving);
    oracle_collide(lattice, tau_at(flow, level, cell, arriving), level->acceleration, arriving);
    for (int d = 0; d < lattice->directions; d++)
        arriving[d] -= lattice->weight[d] * flow->excess_density * level->scale;
}

static void advance(oracle_flow *flow, int index)
{
    oracle_level *level = &flow->levels[index];
    if (index + 1 < flow->description.levels) {
        explode(flow, level, level + 1);
        advance(flow, index + 1);
        advance(flow, index + 1);
        gather_returned(flow, level, level + 1);
    }
    for (int32_t cell = 0; cell < level->cell_count; cell++) {
        if (level->kinds[cell] == ORACLE_LIVE)
            update_live(flow, level, cell);
        if (level->kinds[cell] == ORACLE_GHOST)
            for (int d = 0; d < flow->lattice.directions; d++)
                stream_into_ghost(flow, level, cell, d);
    }
    double *populations = level->populations;
    oracle_mark *marks = level->marks;
    level->populations = level->next_populations;
    level->marks = level->next_marks;
    level->next_populations = populations;
    level->next_marks = marks;
    level->steps++;
}

void oracle_flow_step(oracle_flow *flow)
{
    memset(flow->loads, 0, (size_t)flow->description.body_count * sizeof *flow->loads);
    advance(flow, 0);
    if (flow->returns_mass) {
        flow->excess_density = ldexp(trunc(ldexp(flow->leak / flow->fluid_volume, 24)), -24);
        flow->leak -= flow->excess_density * flow->fluid_volume;
    }
}
