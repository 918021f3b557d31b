#include "engine/case/sections.h"

enum { DEFAULT_WALL_SECONDS = 15 * 60, DEFAULT_KEEP = 2 };

const pf_key pf_checkpoint_keys[] = {
    PF_TIME_KEYS("every"),
    {"every_wall", PF_VALUE_DURATION, .example = "15m"},
    {"keep", PF_VALUE_WHOLE, .example = "2", .least = 1, .most = INT32_MAX},
    {0}};

pf_status pf_read_checkpoint(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    spec->checkpoint_every_wall = pf_node_number(section, "every_wall", DEFAULT_WALL_SECONDS);
    spec->checkpoint_keep = (int)pf_node_number(section, "keep", DEFAULT_KEEP);
    return pf_read_interval(spec, section, "every", &spec->checkpoint_every);
}
