#include "engine/case/names.h"

#include <stdlib.h>
#include <strings.h>

pf_status pf_read_name(const pf_node *item, const char *stem, char **name)
{
    const pf_node *given = pf_node_find(item, "name");
    if (!given)
        return pf_format(name, "%s_%zu", stem, item->index);
    for (int face = 0; face < PF_FACE_COUNT; face++)
        if (strcasecmp(given->text, pf_face_name((pf_face)face)) == 0)
            return PF_REFUSE(given, "\"%s\" is the name of a face; choose another", given->text);
    return pf_format(name, "%s", given->text);
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const pf_named *)a)->name, ((const pf_named *)b)->name);
}

static int compare_names_then_indices(const void *a, const void *b)
{
    const int order = compare_names(a, b);
    return order != 0 ? order : ((const pf_named *)a)->index - ((const pf_named *)b)->index;
}

pf_status pf_names_collect(pf_names *names, const pf_spec *spec)
{
    names->count = (size_t)spec->body_count + (size_t)spec->probe_count;
    PF_TRY(PF_NEW(names->items, names->count));
    for (int i = 0; i < spec->body_count; i++)
        names->items[i] = (pf_named){spec->bodies[i].name, i};
    for (int i = 0; i < spec->probe_count; i++)
        names->items[spec->body_count + i] = (pf_named){spec->probes[i].name, spec->body_count + i};
    qsort(names->items, names->count, sizeof *names->items, compare_names_then_indices);
    return PF_OK;
}

int pf_names_find(const pf_names *names, const char *name)
{
    const pf_named wanted = {name, 0};
    const pf_named *found =
        bsearch(&wanted, names->items, names->count, sizeof wanted, compare_names);
    return found ? found->index : -1;
}

static const pf_node *item_of(const pf_spec *spec, const pf_node *root, int index)
{
    if (index < spec->body_count)
        return pf_node_find(root, "bodies")->children.items[index];
    return pf_node_find(root, "probes")->children.items[index - spec->body_count];
}

pf_status pf_check_names_differ(const pf_spec *spec, const pf_node *root)
{
    pf_names names;
    PF_TRY(pf_names_collect(&names, spec));
    pf_status status = PF_OK;
    for (size_t i = 1; i < names.count && status == PF_OK; i++) {
        const pf_named *pair = &names.items[i - 1];
        if (compare_names(&pair[0], &pair[1]) == 0)
            status = PF_REFUSE(item_of(spec, root, pair[1].index),
                               "the name %s is taken by %s; give each body and probe its own",
                               pf_quoted(pair[0].name).text,
                               pf_node_path(item_of(spec, root, pair[0].index)).text);
    }
    pf_free(names.items);
    return status;
}
