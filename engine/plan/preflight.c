/* Sets a plan's bytes against a device's free memory. */
#include "engine/plan/plan.h"

#include "runtime/base/modes.h"

#include <stdio.h>

/* Leaves room for the parts of a plan that shrink more slowly than its cells. */
static const double SUGGESTED_SHARE = 0.9;

/* With fewer blocks than this along a side, their padding spoils the estimate. */
enum { FEWEST_BLOCKS_A_SIDE = 4 };

/* On the CPU, the slabs through which the state is read share the memory with it. */
static const uint64_t STAGING_BYTES = 40 << 20;

/* Suggests a cell only where the memory that is left makes the estimate sound. */
static void advise(const pf_plan *plan, uint64_t free_bytes, char *text, size_t size)
{
    const pf_plan_info *info = &plan->info;
    double in_levels = 0;
    double blocks = 0;
    for (int l = 0; l < info->levels; l++) {
        in_levels += (double)plan->levels[l].info.device_bytes;
        blocks += (double)plan->levels[l].info.blocks;
    }
    const double fixed = (double)info->device_bytes - in_levels;
    const double room = fmax(SUGGESTED_SHARE * (double)free_bytes - fixed, 1);
    const double growth = pow(in_levels / room, 1.0 / info->dimensions);

    /* Blocks along a side of the coarser case. Padding can waste one of them. */
    const double side = pow(blocks / info->levels, 1.0 / info->dimensions) / growth;
    if (side >= FEWEST_BLOCKS_A_SIDE)
        (void)snprintf(text, size, "domain.cell %.3g would fit",
                       plan->spec->cell * growth * side / (side - 1));
    else
        (void)snprintf(text, size, "free some, or use another device");
}

static pf_status refuse(const pf_plan *plan, uint64_t free_bytes)
{
    const pf_plan_info *info = &plan->info;
    const int power = info->device_bytes >= 1 << 30 ? 2 : info->device_bytes >= 1 << 20;
    const double unit = 1 << 10 * (power + 1);
    const char *unit_name = (const char *[]){"KiB", "MiB", "GiB"}[power];

    char levels[PF_MAX_LEVELS * 32] = "";
    for (int l = 0; l < info->levels; l++)
        (void)snprintf(levels + strlen(levels), sizeof levels - strlen(levels), "%slevel %d %.1f",
                       l > 0 ? ", " : "", l, (double)plan->levels[l].info.device_bytes / unit);
    char advice[64];
    advise(plan, free_bytes, advice, sizeof advice);
    return PF_FAIL(PF_ERROR_DEVICE_MEMORY,
                   "the case's %.1f %s exceed free device memory (%.1f %s): %s; %s "
                   "(%llu bytes needed, %llu free)",
                   (double)info->device_bytes / unit, unit_name, (double)free_bytes / unit,
                   unit_name, levels, advice, (unsigned long long)info->device_bytes,
                   (unsigned long long)free_bytes);
}

pf_status pf_plan_preflight(const pf_plan *plan, pf_device *device)
{
    PF_REQUIRE(plan);
    PF_REQUIRE(device);
    uint64_t free_bytes = 0;
    PF_TRY(pf_device_free_bytes(device, &free_bytes));
    if (pf_device_describe(device)->threads > 0)
        free_bytes -= free_bytes < STAGING_BYTES ? free_bytes : STAGING_BYTES;
    if (plan->info.device_bytes <= free_bytes)
        return PF_OK;
    const pf_modes caller = pf_modes_enter();
    const pf_status status = refuse(plan, free_bytes);
    pf_modes_leave(&caller);
    return status;
}
