#include "engine/simulation/names.h"

#include "runtime/base/error.h"

#include <stdio.h>
#include <string.h>

typedef const char *name_at(const pf_plan *plan, int index);

static pf_status find(const pf_plan *plan, name_at *names, const char *kind, const char *name,
                      int *index)
{
    for (*index = 0; names(plan, *index); ++*index)
        if (strcmp(names(plan, *index), name) == 0)
            return PF_OK;
    char known[256] = "none";
    size_t length = 0;
    for (int k = 0; names(plan, k) && length < sizeof known; k++)
        length += (size_t)snprintf(known + length, sizeof known - length, "%s\"%s\"",
                                   k > 0 ? ", " : "", names(plan, k));
    return PF_FAIL(PF_ERROR_ARGUMENT, "the case has no %s \"%s\"; it has %s%s", kind, name, known,
                   length < sizeof known ? "" : "...");
}

pf_status pf_find_body(const pf_plan *plan, const char *name, int *index)
{
    return find(plan, pf_plan_body_name, "body", name, index);
}

pf_status pf_find_probe(const pf_plan *plan, const char *name, int *index)
{
    return find(plan, pf_plan_probe_name, "probe", name, index);
}
