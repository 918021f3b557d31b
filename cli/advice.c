#include "cli/advice.h"

#include "cli/console.h"
#include "cli/document.h"

#include <string.h>

/* Higher than the plan's limit for prescribed speeds, since a flow is faster beside a body. */
static const double HIGH_FINAL_MACH = 0.3;
static const double HIGH_COMPRESSION = 0.02;

/* The plan itself warns of a sample interval or a window that starts past the end. */
static bool lacks_samples(const pf_plan_info *plan)
{
    if (plan->bodies + plan->probes == 0 || plan->average_from > plan->steps ||
        plan->sample_every > plan->steps)
        return false;
    return plan->sample_every == 0 ||
           plan->steps - plan->steps % plan->sample_every < plan->average_from;
}

json_t *advice_warnings(const pf_plan *plan)
{
    const pf_plan_info *info = pf_plan_describe(plan);
    json_t *list = json_array();
    for (int index = 0; index < info->warnings; index++)
        list = document_append(list, document_text(pf_plan_warning(plan, index)));
    if (lacks_samples(info))
        list = document_append(
            list, json_sprintf("no sample falls between output.average_from (step %lld) and the "
                               "end (step %lld), so the statistics are those of the final step; "
                               "run longer, lower output.average_from, or sample more often",
                               (long long)info->average_from, (long long)info->steps));
    return list;
}

json_t *advice_notes(const pf_plan *plan)
{
    json_t *list = json_array();
    for (int index = 0; index < pf_plan_describe(plan)->notes; index++)
        list = document_append(list, document_text(pf_plan_note(plan, index)));
    return list;
}

json_t *advice_add_final(json_t *warnings, const pf_plan *plan, const pf_totals *final)
{
    if (final->peak_mach > HIGH_FINAL_MACH)
        warnings = document_append(
            warnings,
            json_sprintf(
                "the flow ended at Mach %.2g, and above %g compressibility spoils the result; "
                "shorten the time step %.2g times, by time.lattice_speed or time.step",
                final->peak_mach, HIGH_FINAL_MACH, 2 * final->peak_mach / HIGH_FINAL_MACH));
    if (final->peak_compression > HIGH_COMPRESSION &&
        strcmp(pf_plan_describe(plan)->equilibrium, "compressible") == 0)
        warnings = document_append(
            warnings,
            json_sprintf(
                "pressure changed the density by up to %.2g %%, and speeds and forces by as much; "
                "use numerics.equilibrium incompressible, or shorten the time step",
                100 * final->peak_compression));
    return warnings;
}

int advice_print_warnings(json_t *warnings)
{
    if (warnings == NULL)
        return EXIT_OUT_OF_MEMORY();
    for (size_t index = 0; index < json_array_size(warnings); index++)
        console_warning("%s", json_string_value(json_array_get(warnings, index)));
    json_decref(warnings);
    return EXIT_DONE;
}

int advice_print(const pf_plan *plan)
{
    for (int index = 0; index < pf_plan_describe(plan)->notes; index++)
        console_print("note: %s\n", pf_plan_note(plan, index));
    return advice_print_warnings(advice_warnings(plan));
}

int advice_print_final(const pf_plan *plan, const pf_totals *final)
{
    return advice_print_warnings(advice_add_final(json_array(), plan, final));
}

const char *units_of(const pf_plan_info *plan)
{
    return plan->units[0] != '\0' ? plan->units : "case";
}
