/* The names of bodies and probes, which share one space with the faces' names. */
#ifndef PF_ENGINE_CASE_NAMES_H
#define PF_ENGINE_CASE_NAMES_H

#include "engine/case/sections.h"

typedef struct {
    const char *name;
    int index; /* the bodies come first, then the probes */
} pf_named;

/* Sorted by name. pf_free(names.items) releases it. */
typedef struct {
    pf_named *items;
    size_t count;
} pf_names;

/* New text: the item's `name`, or else one like "body_0" from `stem` and its place in its list. */
pf_status pf_read_name(const pf_node *item, const char *stem, char **name);

pf_status pf_names_collect(pf_names *names, const pf_spec *spec);

/* The index of what has this name, or -1. */
int pf_names_find(const pf_names *names, const char *name);

/* Refuses a name that two bodies or probes share. */
pf_status pf_check_names_differ(const pf_spec *spec, const pf_node *root);

#endif
