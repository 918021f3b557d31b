/* The planner's texts: warnings, notes, and vectors in messages. */
#include "engine/plan/plan.h"

#include <stdio.h>

pf_status pf_remark(pf_remarks *remarks, const char *format, ...)
{
    PF_TRY(PF_RESERVE(remarks, 1));
    va_list arguments;
    va_start(arguments, format);
    const pf_status status = pf_format_list(&remarks->items[remarks->count], format, arguments);
    va_end(arguments);
    remarks->count += status == PF_OK;
    return status;
}

pf_vector_text pf_vector_as_text(const pf_spec *spec, const double vector[3])
{
    pf_vector_text out;
    if (spec->dimensions == 2)
        (void)snprintf(out.text, sizeof out.text, "[%g, %g]", vector[0], vector[1]);
    else
        (void)snprintf(out.text, sizeof out.text, "[%g, %g, %g]", vector[0], vector[1], vector[2]);
    return out;
}

pf_vector_text pf_point_as_text(const pf_spec *spec, pf_point point)
{
    for (int a = 0; a < 3; a++)
        point.at[a] = spec->origin[a] + point.at[a] * spec->cell;
    return pf_vector_as_text(spec, point.at);
}
