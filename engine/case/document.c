#include "engine/case/document.h"

#include "runtime/base/modes.h"

#include <stdio.h>
#include <string.h>

enum { NAME_SIZE = 1024 };

pf_status pf_case_create_named(pf_case **created, const char *name)
{
    char escaped[NAME_SIZE];
    pf_text_escape(escaped, sizeof escaped, name);
    PF_TRY(PF_NEW(*created, 1));
    pf_status status = pf_format(&(*created)->name, "%s", escaped);
    if (status == PF_OK)
        status = pf_node_create(&(*created)->root, PF_NODE_MAP, NULL);
    if (status != PF_OK) {
        pf_case_destroy(*created);
        *created = NULL;
    }
    return status;
}

pf_status pf_case_create(pf_case **created)
{
    PF_REQUIRE(created);
    return pf_case_create_named(created, "case");
}

void pf_case_destroy(pf_case *description)
{
    if (!description)
        return;
    pf_node_destroy(description->root);
    pf_free(description->folder);
    pf_free(description->name);
    pf_free(description);
}

static pf_status copy_text(char **copy, const char *text)
{
    if (!text)
        return PF_OK;
    const size_t size = strlen(text) + 1;
    PF_TRY(PF_NEW(*copy, size));
    memcpy(*copy, text, size);
    return PF_OK;
}

pf_status pf_node_create(pf_node **created, pf_node_kind kind, const char *text)
{
    PF_TRY(PF_NEW(*created, 1));
    (*created)->kind = kind;
    const pf_status status = copy_text(&(*created)->text, text);
    if (status != PF_OK) {
        pf_free(*created);
        *created = NULL;
    }
    return status;
}

void pf_node_destroy(pf_node *node)
{
    if (!node)
        return;
    for (size_t i = 0; i < node->children.count; i++)
        pf_node_destroy(node->children.items[i]);
    pf_free((void *)node->children.items);
    pf_free(node->key);
    pf_geometry_release(node->geometry);
    pf_free(node->text);
    pf_free(node);
}

static pf_status copy_children(pf_node *copy, const pf_node *original)
{
    copy->number = original->number;
    copy->mark = original->mark;
    copy->geometry = pf_geometry_retain(original->geometry);
    for (size_t i = 0; i < original->children.count; i++) {
        const pf_node *child = original->children.items[i];
        pf_node *added = NULL;
        PF_TRY(pf_node_add(copy, child->key, child->kind, child->text, &added));
        added->key_mark = child->key_mark;
        added->tight = child->tight;
        PF_TRY(copy_children(added, child));
    }
    return PF_OK;
}

pf_status pf_node_copy(pf_node **copy, const pf_node *original)
{
    PF_TRY(pf_node_create(copy, original->kind, original->text));
    const pf_status status = copy_children(*copy, original);
    if (status != PF_OK) {
        pf_node_destroy(*copy);
        *copy = NULL;
    }
    return status;
}

pf_status pf_node_set_key(pf_node *node, const char *key)
{
    char *copy = NULL;
    PF_TRY(copy_text(&copy, key));
    pf_free(node->key);
    node->key = copy;
    return PF_OK;
}

pf_status pf_node_append(pf_node *parent, pf_node *child)
{
    child->parent = parent;
    child->index = parent->children.count;
    const pf_status status = PF_APPEND(&parent->children, child);
    if (status != PF_OK)
        pf_node_destroy(child);
    return status;
}

pf_status pf_node_add(pf_node *parent, const char *key, pf_node_kind kind, const char *text,
                      pf_node **added)
{
    pf_node *child = NULL;
    PF_TRY(pf_node_create(&child, kind, text));
    const pf_status status = pf_node_set_key(child, key);
    if (status != PF_OK) {
        pf_node_destroy(child);
        return status;
    }
    PF_TRY(pf_node_append(parent, child));
    if (added)
        *added = child;
    return PF_OK;
}

void pf_node_remove(pf_node *node)
{
    if (!node)
        return;
    pf_node **siblings = node->parent->children.items;
    const size_t count = --node->parent->children.count;
    for (size_t i = node->index; i < count; i++) {
        siblings[i] = siblings[i + 1];
        siblings[i]->index = i;
    }
    pf_node_destroy(node);
}

size_t pf_node_count(const pf_node *node)
{
    return node ? node->children.count : 0;
}

pf_node *pf_node_find(const pf_node *map, const char *key)
{
    for (size_t i = 0; i < pf_node_count(map); i++) {
        pf_node *child = map->children.items[i];
        if (child->key && strcmp(child->key, key) == 0)
            return child;
    }
    return NULL;
}

double pf_node_number(const pf_node *map, const char *key, double fallback)
{
    const pf_node *node = pf_node_find(map, key);
    return node ? node->number : fallback;
}

pf_phrase pf_node_path(const pf_node *node)
{
    if (!node->parent)
        return (pf_phrase){""};
    const pf_phrase above = pf_node_path(node->parent);
    const char *dot = above.text[0] != '\0' ? "." : "";
    if (node->key)
        return pf_phrase_of("%s%s%s", above.text, dot, node->key);
    return pf_phrase_of("%s%s%zu", above.text, dot, node->index);
}

/* A map or a list may start on the line after its key, which is where a reader looks. */
static pf_mark mark_of(const pf_node *node)
{
    return node->kind != PF_NODE_SCALAR && node->key_mark.source ? node->key_mark : node->mark;
}

pf_status pf_node_place(const pf_node *node, char **place)
{
    const pf_mark mark = mark_of(node);
    if (mark.source)
        return pf_format(place, "%s:%d:%d", mark.source, mark.line, mark.column);
    return pf_format(place, "%s", pf_node_path(node).text);
}

pf_status pf_node_describe(const pf_node *node, const char *separator, const char *text,
                           char **described)
{
    const pf_mark mark = mark_of(node);
    const pf_phrase path = pf_node_path(node);
    if (!mark.source)
        return pf_format(described, "%s%s%s", path.text, separator, text);
    return pf_format(described, "%s:%d:%d: %s%s%s", mark.source, mark.line, mark.column, path.text,
                     separator, text);
}

__attribute__((format(printf, 3, 0))) static void set_error(pf_mark mark, const char *path,
                                                            const char *format, va_list arguments)
{
    char cause[PF_MESSAGE_SIZE];
    const pf_modes caller = pf_modes_enter();
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    pf_modes_leave(&caller);
    const char *colon = path[0] != '\0' ? ": " : "";
    if (mark.source)
        pf_set_error("%s:%d:%d: %s%s%s", mark.source, mark.line, mark.column, path, colon, cause);
    else
        pf_set_error("%s%s%s", path, colon, cause);
}

void pf_mark_error(pf_mark mark, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(mark, "", format, arguments);
    va_end(arguments);
}

void pf_node_error(const pf_node *node, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    set_error(mark_of(node), pf_node_path(node).text, format, arguments);
    va_end(arguments);
}
