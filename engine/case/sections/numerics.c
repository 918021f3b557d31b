#include "engine/case/sections.h"

enum { STAGED, FUSED };

static const char *const lattices[] = {"D2Q9", "D3Q19", NULL};
static const char *const unsupported_lattices[] = {"D3Q27", NULL};
static const char *const collisions[] = {"central", "bgk", NULL};
static const char *const equilibria[] = {"incompressible", "compressible", NULL};
static const char *const storages[] = {"fp32", NULL};
static const char *const unsupported_storages[] = {"fp16", NULL};
static const char *const schedules[] = {[STAGED] = "staged", [FUSED] = "fused", NULL};

static const pf_key side_item = {
    .type = PF_VALUE_WHOLE, .example = "32", .least = 1, .most = PF_MAX_BLOCK_SIDE};
static const pf_key shape_item = {
    .type = PF_VALUE_VECTOR, .inner = &side_item, .example = "blocks: [[32, 32], [16, 16]]"};

const pf_key pf_numerics_keys[] = {
    {"lattice", PF_VALUE_WORD, .example = "D2Q9", .words = lattices,
     .unsupported_words = unsupported_lattices},
    {"collision", PF_VALUE_WORD, .example = "central", .words = collisions},
    {"equilibrium", PF_VALUE_WORD, .example = "compressible", .words = equilibria},
    {"storage", PF_VALUE_WORD, .example = "fp32", .words = storages,
     .unsupported_words = unsupported_storages},
    {"schedule", PF_VALUE_WORD, .example = "staged", .words = schedules},
    {"blocks", PF_VALUE_LIST, &shape_item, "[[32, 32], [16, 16]]", .most = PF_MAX_LEVELS},
    {0}};

static pf_status read_lattice(pf_spec *spec, const pf_node *lattice)
{
    const int fitting = spec->dimensions - 2;
    if (lattice && lattice->number != fitting)
        return PF_REFUSE(lattice, "%s does not fit a %dD case; use %s, or change domain.size",
                         lattices[(int)lattice->number], spec->dimensions, lattices[fitting]);
    spec->directions = spec->dimensions == 2 ? 9 : 19;
    return PF_OK;
}

static pf_status read_block_shape(const pf_spec *spec, const pf_node *list, int shape[3])
{
    PF_TRY(pf_check_axes(spec, list));
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = axis < spec->dimensions ? (int)list->children.items[axis]->number : 1;
    const int cells = shape[0] * shape[1] * shape[2];
    if (cells > PF_MAX_BLOCK_CELLS)
        return PF_REFUSE(list,
                         "a block of %d cells is more than the limit of %d; use shorter sides",
                         cells, PF_MAX_BLOCK_CELLS);
    return PF_OK;
}

pf_status pf_read_numerics(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    PF_TRY(read_lattice(spec, pf_node_find(section, "lattice")));
    spec->collision = (pf_collision_spec)pf_node_number(section, "collision", PF_SPEC_CENTRAL);
    spec->incompressible = pf_node_number(section, "equilibrium", 0) == 0;
    const pf_node *blocks = pf_node_find(section, "blocks");
    const size_t given = pf_node_count(blocks);
    for (size_t level = 0; given > 0 && level < PF_MAX_LEVELS; level++)
        PF_TRY(read_block_shape(spec, blocks->children.items[level < given ? level : given - 1],
                                spec->blocks[level]));
    if (pf_node_number(section, "schedule", STAGED) == FUSED)
        return pf_spec_warn(spec, pf_node_find(section, "schedule"),
                            "this version runs the staged schedule, which gives the same results");
    return PF_OK;
}
