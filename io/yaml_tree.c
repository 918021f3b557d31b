#include "io/yaml_tree.h"

#include "io/yaml_errors.h"

#include <strings.h>

enum { MOST_TAG_DIRECTIVES = 64, ANCHOR_BUCKETS = 1024 };

/* How much of the limits a part of the tree takes. */
typedef struct {
    size_t nodes, bytes;
} weight;

typedef struct {
    char *name;
    const pf_node *node;
    size_t next; /* in its bucket, as an index plus one; newer anchors come first */
} anchor;

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    const char *bytes, *source;
    size_t size, fed;
    bool too_many_directives;
    bool tight; /* the event is a plain scalar one character after the plain scalar before it */
    weight total;
    PF_LIST(anchor) anchors;
    size_t buckets[ANCHOR_BUCKETS];
} reader;

/* libyaml compares each %TAG directive with all before it and reports none until the last, so this
 * is the one place that can stop a file full of them. */
static int feed(void *data, unsigned char *buffer, size_t size, size_t *size_read)
{
    reader *state = data;
    const yaml_parser_t *parser = &state->parser;
    state->too_many_directives =
        parser->tag_directives.top - parser->tag_directives.start > MOST_TAG_DIRECTIVES;
    *size_read = size < state->size - state->fed ? size : state->size - state->fed;
    memcpy(buffer, state->bytes + state->fed, *size_read);
    state->fed += *size_read;
    return !state->too_many_directives;
}

static pf_mark here(const reader *state)
{
    return pf_yaml_mark(state->source, state->event.start_mark);
}

static bool is_plain(const yaml_event_t *event)
{
    return event->type == YAML_SCALAR_EVENT && event->data.scalar.style == YAML_PLAIN_SCALAR_STYLE;
}

static pf_status advance(reader *state)
{
    const bool after_plain = is_plain(&state->event);
    const yaml_mark_t end = state->event.end_mark;
    yaml_event_delete(&state->event);
    if (!yaml_parser_parse(&state->parser, &state->event)) {
        if (state->too_many_directives)
            return PF_REFUSE_AT(pf_yaml_mark(state->source, end),
                                "the text has too many %%TAG directives; remove them");
        return pf_yaml_explain(&state->parser, state->bytes, state->size, state->source);
    }
    const yaml_mark_t start = state->event.start_mark;
    state->tight = after_plain && is_plain(&state->event) && start.line == end.line &&
                   start.column == end.column + 1;
    return PF_OK;
}

static pf_status count_node(reader *state, const char *text, int depth)
{
    state->total.nodes++;
    state->total.bytes += text ? strlen(text) : 0;
    if (depth > PF_MAX_CASE_NESTING)
        return PF_REFUSE_AT(here(state),
                            "lists and maps nest deeper than the limit of %d; check the brackets",
                            PF_MAX_CASE_NESTING);
    if (state->total.nodes > PF_MAX_CASE_NODES || state->total.bytes > PF_MAX_CASE_BYTES)
        return PF_REFUSE_AT(here(state),
                            "with its aliases expanded, the case passes the limit of %d values or "
                            "%d MiB; make it smaller",
                            PF_MAX_CASE_NODES, PF_MAX_CASE_BYTES >> 20);
    return PF_OK;
}

static pf_status count_tree(reader *state, const pf_node *node, int depth)
{
    PF_TRY(count_node(state, node->text, depth));
    for (size_t i = 0; i < node->children.count; i++) {
        const pf_node *child = node->children.items[i];
        state->total.bytes += child->key ? strlen(child->key) : 0;
        PF_TRY(count_tree(state, child, depth + 1));
    }
    return PF_OK;
}

static size_t *bucket_of(reader *state, const char *name)
{
    uint32_t hash = 2166136261U; /* FNV-1a */
    for (; *name != '\0'; name++)
        hash = (hash ^ (unsigned char)*name) * 16777619U;
    return &state->buckets[hash % ANCHOR_BUCKETS];
}

static pf_status add_anchor(reader *state, const char *name, const pf_node *node)
{
    if (state->anchors.count == PF_MAX_CASE_ANCHORS)
        return PF_REFUSE_AT(here(state), "the case passes the limit of %d anchors; use fewer",
                            PF_MAX_CASE_ANCHORS);
    size_t *bucket = bucket_of(state, name);
    PF_TRY(PF_RESERVE(&state->anchors, 1));
    anchor *added = &state->anchors.items[state->anchors.count];
    *added = (anchor){NULL, node, *bucket};
    PF_TRY(pf_format(&added->name, "%s", name));
    *bucket = ++state->anchors.count;
    return PF_OK;
}

static pf_status read_alias(reader *state, const pf_node *parent, int depth, pf_node **node)
{
    const char *name = (const char *)state->event.data.alias.anchor;
    size_t link = *bucket_of(state, name);
    while (link != 0 && strcmp(state->anchors.items[link - 1].name, name) != 0)
        link = state->anchors.items[link - 1].next;
    if (link == 0)
        return PF_REFUSE_AT(
            here(state),
            "no anchor %s comes before this alias; define it with &, or quote the text",
            pf_quoted(name).text);
    const pf_node *original = state->anchors.items[link - 1].node;
    for (; parent; parent = parent->parent)
        if (parent == original)
            return PF_REFUSE_AT(here(state),
                                "the alias %s is inside its own anchor; write the value out",
                                pf_quoted(name).text);
    PF_TRY(count_tree(state, original, depth));
    PF_TRY(pf_node_copy(node, original));
    (*node)->mark = here(state);
    return PF_OK;
}

static pf_status scalar_text(const reader *state, const char **text)
{
    *text = (const char *)state->event.data.scalar.value;
    if (strlen(*text) != state->event.data.scalar.length)
        return PF_REFUSE_AT(here(state), "the text holds the control character U+0000; remove it");
    return PF_OK;
}

/* What an event says of the node that it starts. */
typedef struct {
    pf_node_kind kind;
    const yaml_char_t *anchor, *tag;
} heading;

static heading heading_of(const yaml_event_t *event)
{
    if (event->type == YAML_SEQUENCE_START_EVENT)
        return (heading){PF_NODE_LIST, event->data.sequence_start.anchor,
                         event->data.sequence_start.tag};
    if (event->type == YAML_MAPPING_START_EVENT)
        return (heading){PF_NODE_MAP, event->data.mapping_start.anchor,
                         event->data.mapping_start.tag};
    const char *text = (const char *)event->data.scalar.value;
    heading result = {PF_NODE_SCALAR, event->data.scalar.anchor, event->data.scalar.tag};
    if (is_plain(event) && text[0] == '\0')
        result.kind = PF_NODE_BLANK;
    else if (is_plain(event) && (strcmp(text, "~") == 0 || strcasecmp(text, "null") == 0))
        result.kind = PF_NODE_NULL;
    return result;
}

/* Makes the node that the current event starts. The caller owns it, even on failure. */
static pf_status start_node(reader *state, const pf_node *parent, int depth, pf_node **node)
{
    static const char standard[] = "tag:yaml.org,2002:";
    if (state->event.type == YAML_ALIAS_EVENT)
        return read_alias(state, parent, depth, node);
    const heading start = heading_of(&state->event);
    if (start.tag && strncmp((const char *)start.tag, standard, strlen(standard)) != 0)
        return PF_REFUSE_AT(here(state),
                            "the tag %s is not supported; remove it, or quote the text",
                            pf_quoted((const char *)start.tag).text);
    const char *text = NULL;
    if (start.kind == PF_NODE_SCALAR)
        PF_TRY(scalar_text(state, &text));
    PF_TRY(count_node(state, text, depth));
    PF_TRY(pf_node_create(node, start.kind, text));
    (*node)->mark = here(state);
    return start.anchor ? add_anchor(state, (const char *)start.anchor, *node) : PF_OK;
}

/* Reads the current event as a key into new text, and moves on to its value. */
static pf_status read_key(reader *state, char **key)
{
    if (state->event.type != YAML_SCALAR_EVENT)
        return PF_REFUSE_AT(here(state), "a list, a map or an alias stands where a key should; "
                                         "write \"key: value\", and check for doubled braces");
    const char *text = NULL;
    PF_TRY(scalar_text(state, &text));
    PF_TRY(pf_format(key, "%s", text));
    return advance(state);
}

/* Appends the item, or the key and value, that starts at the current event. */
static pf_status start_child(reader *state, pf_node *parent, int depth)
{
    const pf_mark mark = here(state);
    const bool tight = state->tight;
    char *key = NULL;
    pf_node *child = NULL;
    pf_status status = parent->kind == PF_NODE_MAP ? read_key(state, &key) : PF_OK;
    if (status == PF_OK)
        status = start_node(state, parent, depth, &child);
    if (status != PF_OK) {
        pf_free(key);
        pf_node_destroy(child);
        return status;
    }
    child->key = key;
    child->key_mark = mark;
    child->tight = tight;
    return pf_node_append(parent, child);
}

/* Reads what is inside the node that the current event started. */
static pf_status read_children(reader *state, pf_node *node, int depth)
{
    if (state->event.type != YAML_SEQUENCE_START_EVENT &&
        state->event.type != YAML_MAPPING_START_EVENT)
        return PF_OK;
    for (;;) {
        PF_TRY(advance(state));
        if (state->event.type == YAML_SEQUENCE_END_EVENT ||
            state->event.type == YAML_MAPPING_END_EVENT)
            return PF_OK;
        PF_TRY(start_child(state, node, depth + 1));
        PF_TRY(read_children(state, node->children.items[node->children.count - 1], depth + 1));
    }
}

/* Moves to the first event of the next document that is not empty, or to the end. */
static pf_status find_content(reader *state)
{
    for (;;) {
        PF_TRY(advance(state));
        const yaml_event_t *event = &state->event;
        if (event->type != YAML_STREAM_START_EVENT && event->type != YAML_DOCUMENT_START_EVENT &&
            event->type != YAML_DOCUMENT_END_EVENT &&
            !(is_plain(event) && event->data.scalar.length == 0))
            return PF_OK;
    }
}

static pf_status read_stream(reader *state, pf_node **tree)
{
    PF_TRY(find_content(state));
    if (state->event.type == YAML_STREAM_END_EVENT)
        return pf_node_create(tree, PF_NODE_BLANK, NULL);
    PF_TRY(start_node(state, NULL, 0, tree));
    PF_TRY(read_children(state, *tree, 0));
    PF_TRY(find_content(state));
    if (state->event.type != YAML_STREAM_END_EVENT)
        return PF_REFUSE_AT(here(state), "a second YAML document starts here; remove the \"---\" "
                                         "before it, or give each case its own file");
    return PF_OK;
}

pf_status pf_yaml_read(pf_node **tree, const char *bytes, size_t size, const char *source)
{
    *tree = NULL;
    if (size > PF_MAX_CASE_BYTES)
        return PF_REFUSE_AT(((pf_mark){source, 1, 1}),
                            "the text is larger than the limit of %d MiB; check that it is a case",
                            PF_MAX_CASE_BYTES >> 20);
    reader state = {.bytes = bytes, .size = size, .source = source};
    if (!yaml_parser_initialize(&state.parser))
        return pf_yaml_explain(&state.parser, bytes, size, source);
    yaml_parser_set_input(&state.parser, feed, &state);
    const pf_status status = read_stream(&state, tree);
    if (status != PF_OK) {
        pf_node_destroy(*tree);
        *tree = NULL;
    }
    for (size_t i = 0; i < state.anchors.count; i++)
        pf_free(state.anchors.items[i].name);
    pf_free(state.anchors.items);
    yaml_event_delete(&state.event);
    yaml_parser_delete(&state.parser);
    return status;
}
