#include "engine/case/sections.h"

const pf_key pf_checkpoint_keys[] = {
    PF_TIME_KEYS("every"),
    {"every_wall", PF_VALUE_TEXT, .example = "15m"},
    {"keep", PF_VALUE_WHOLE, .example = "2", .least = 1, .most = INT32_MAX},
    {0}};

pf_status pf_read_checkpoint(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    return section ? pf_spec_warn(spec, section, "this version writes no checkpoints") : PF_OK;
}
