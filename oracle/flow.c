/* Lays out the levels and sorts their cells into kinds. */
#include "oracle/flow.h"

#include "oracle/links.h"
#include "oracle/ports.h"

#include <math.h>
#include <stdlib.h>

int32_t oracle_cell_at(const oracle_level *level, const int64_t position[3])
{
    int64_t cell = 0;
    for (int a = 2; a >= 0; a--) {
        const int64_t offset = position[a] - level->box.min[a];
        if (offset < 0 || offset >= level->box.size[a])
            return ORACLE_NONE;
        cell = cell * level->box.size[a] + offset;
    }
    return (int32_t)cell;
}

void oracle_position(const oracle_level *level, int32_t cell, int64_t position[3])
{
    int64_t rest = cell;
    for (int a = 0; a < 3; a++) {
        position[a] = level->box.min[a] + rest % level->box.size[a];
        rest /= level->box.size[a];
    }
}

void oracle_center(const oracle_flow *flow, const oracle_level *level, int32_t cell, double at[3])
{
    int64_t position[3];
    oracle_position(level, cell, position);
    for (int a = 0; a < 3; a++)
        at[a] = a < flow->lattice.dimensions ? ((double)position[a] + 0.5) * level->scale : 0;
}

int32_t oracle_parent(const oracle_level *level, int32_t cell)
{
    int64_t position[3];
    oracle_position(level, cell, position);
    for (int a = 0; a < 3; a++)
        position[a] /= 2;
    return oracle_cell_at(level - 1, position);
}

static bool touches_covered(const oracle_flow *flow, const oracle_level *level, int32_t cell)
{
    int64_t position[3];
    oracle_position(level, cell, position);
    for (int i = 0; i < 27; i++) {
        int64_t beside[3] = {position[0] + i % 3 - 1, position[1] + i / 3 % 3 - 1,
                             position[2] + i / 9 - 1};
        for (int a = 0; a < 3 && a < flow->lattice.dimensions; a++) {
            const int64_t length = flow->description.cells[a] << (level - flow->levels);
            if (flow->description.faces[2 * a].type == PF_FACE_PERIODIC)
                beside[a] = (beside[a] + length) % length;
        }
        const int32_t other = oracle_cell_at(level, beside);
        if (other != ORACLE_NONE && level->kinds[other] == ORACLE_COVERED)
            return true;
    }
    return false;
}

static bool has_children(const oracle_flow *flow, const oracle_level *level, int32_t cell)
{
    return level->kinds[cell] == ORACLE_COVERED ||
           (level->kinds[cell] == ORACLE_LIVE && touches_covered(flow, level, cell));
}

static pf_box box_of_children(const oracle_flow *flow, const oracle_level *coarse)
{
    int64_t low[3] = {INT32_MAX, INT32_MAX, INT32_MAX};
    int64_t high[3] = {0};
    for (int32_t cell = 0; cell < coarse->cell_count; cell++) {
        if (!has_children(flow, coarse, cell))
            continue;
        int64_t position[3];
        oracle_position(coarse, cell, position);
        for (int a = 0; a < 3; a++) {
            low[a] = position[a] < low[a] ? position[a] : low[a];
            high[a] = position[a] >= high[a] ? position[a] + 1 : high[a];
        }
    }
    pf_box box = {.size = {0, 0, 1}};
    for (int a = 0; a < flow->lattice.dimensions && high[a] > 0; a++) {
        box.min[a] = 2 * low[a];
        box.size[a] = 2 * (high[a] - low[a]);
    }
    return box;
}

static oracle_cell_kind kind_of(const oracle_flow *flow, int index, int32_t cell)
{
    const oracle_case *description = &flow->description;
    const oracle_level *level = &flow->levels[index];
    if (index > 0) {
        const int32_t parent = oracle_parent(level, cell);
        if (level[-1].kinds[parent] != ORACLE_COVERED)
            return has_children(flow, level - 1, parent) ? ORACLE_GHOST : ORACLE_ABSENT;
    }
    int64_t position[3];
    oracle_position(level, cell, position);
    if (index + 1 < description->levels &&
        description->covers(description->context, index, position))
        return ORACLE_COVERED;
    double at[3];
    oracle_center(flow, level, cell, at);
    return oracle_solid_at(&flow->geometry, at) ? ORACLE_SOLID : ORACLE_LIVE;
}

static bool allocate_level(const oracle_flow *flow, oracle_level *level)
{
    const int64_t *size = level->box.size;
    if ((double)size[0] * (double)size[1] * (double)size[2] * flow->lattice.directions > INT32_MAX)
        return false;
    level->cell_count = (int32_t)(size[0] * size[1] * size[2]);
    const size_t slots = (size_t)oracle_slot(flow, level->cell_count, 0) + 1;
    level->kinds = calloc((size_t)level->cell_count + 1, sizeof *level->kinds);
    level->links = calloc(slots, sizeof *level->links);
    level->populations = calloc(slots, sizeof *level->populations);
    level->next_populations = calloc(slots, sizeof *level->next_populations);
    level->exploded = calloc(slots, sizeof *level->exploded);
    level->marks = calloc(slots, sizeof *level->marks);
    level->next_marks = calloc(slots, sizeof *level->next_marks);
    level->exchanges = calloc(slots, sizeof *level->exchanges);
    return level->kinds && level->links && level->populations && level->next_populations &&
           level->exploded && level->marks && level->next_marks && level->exchanges;
}

static bool build_level(oracle_flow *flow, int index)
{
    const oracle_case *description = &flow->description;
    const int64_t *cells = description->cells;
    oracle_level *level = &flow->levels[index];
    level->box = index == 0 ? (pf_box){.size = {cells[0], cells[1], cells[2]}}
                            : box_of_children(flow, level - 1);
    level->scale = ldexp(1, -index);
    level->volume = ldexp(1, -index * description->dimensions);
    level->tau = 0.5 + 3 * description->viscosity / level->scale;
    for (int a = 0; a < 3; a++)
        level->acceleration[a] = description->acceleration[a] * level->scale;
    if (!allocate_level(flow, level))
        return false;
    for (int32_t cell = 0; cell < level->cell_count; cell++) {
        level->kinds[cell] = (uint8_t)kind_of(flow, index, cell);
        if (level->kinds[cell] == ORACLE_LIVE)
            flow->fluid_volume += level->volume;
    }
    return oracle_trace_links(flow, level);
}

oracle_flow *oracle_flow_create(const oracle_case *description)
{
    oracle_flow *flow = calloc(1, sizeof *flow);
    if (!flow)
        return NULL;
    flow->description = *description;
    flow->lattice = oracle_lattice_of(description);
    flow->returns_mass = true;
    for (int face = 0; face < 2 * description->dimensions; face++)
        if (oracle_holds_pressure(&description->faces[face]))
            flow->returns_mass = false;
    for (int port = 0; port < description->port_count; port++)
        flow->returns_mass &= !description->ports[port].by_pressure;
    flow->loads = calloc((size_t)description->body_count + 1, sizeof *flow->loads);
    bool built = flow->loads && oracle_geometry_build(&flow->geometry, description);
    for (int index = 0; built && index < description->levels; index++)
        built = build_level(flow, index);
    if (!built) {
        oracle_flow_destroy(flow);
        return NULL;
    }
    oracle_measure_ports(flow);
    return flow;
}

void oracle_flow_destroy(oracle_flow *flow)
{
    if (!flow)
        return;
    for (oracle_level *level = flow->levels; level < flow->levels + ORACLE_MAX_LEVELS; level++) {
        free(level->kinds);
        free(level->cuts);
        free(level->links);
        free(level->populations);
        free(level->next_populations);
        free(level->exploded);
        free(level->marks);
        free(level->next_marks);
        free(level->exchanges);
    }
    oracle_geometry_release(&flow->geometry);
    free(flow->loads);
    free(flow);
}
