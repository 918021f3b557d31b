/* The check of the benchmarks with light. */
#include "cli/verify/light.h"
#include "cli/bench/checks.h"

#include <stdio.h>

enum { CHECKED_STEPS = 2, CHECKED_CELLS = 400 };

pf_status bench_check_light(const bench_subject *subject, bench_verdict *verdict)
{
    finding found;
    PF_TRY(pf_simulation_step(subject->simulation, CHECKED_STEPS));
    PF_TRY(light_compare(subject->simulation, CHECKED_CELLS, &found));
    verdict->passed = finding_holds(found);
    (void)snprintf(
        verdict->text, sizeof verdict->text,
        "the fluence rate is within %.1e of the FP64 reference in about %d cells (limit %.0e)",
        found.value, CHECKED_CELLS, found.limit);
    return PF_OK;
}
