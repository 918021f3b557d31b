#include "engine/case/yaml_text.h"

#include "engine/case/document.h"

#include <string.h>
#include <strings.h>
#include <yaml.h>

typedef PF_LIST(char) text_list;

static int collect(void *context, unsigned char *bytes, size_t size)
{
    text_list *text = context;
    if (PF_RESERVE(text, size + 1) != PF_OK)
        return 0;
    memcpy(text->items + text->count, bytes, size);
    text->count += size;
    text->items[text->count] = '\0';
    return 1;
}

/* Without quotes, a body named null would have no name. */
static bool emit_scalar(yaml_emitter_t *emitter, const char *text)
{
    const bool quoted = strcasecmp(text, "null") == 0 || strcmp(text, "~") == 0;
    yaml_event_t event;
    return yaml_scalar_event_initialize(&event, NULL, NULL, (const yaml_char_t *)text, -1, 1, 1,
                                        quoted ? YAML_DOUBLE_QUOTED_SCALAR_STYLE
                                               : YAML_ANY_SCALAR_STYLE) &&
           yaml_emitter_emit(emitter, &event);
}

/* Sections take a line for each entry, and what lies below stays on that line. */
static bool emit_node(yaml_emitter_t *emitter, const pf_node *node, int depth)
{
    if (node->kind == PF_NODE_SCALAR)
        return emit_scalar(emitter, node->text);
    const bool is_map = node->kind == PF_NODE_MAP;
    yaml_event_t event;
    bool done = is_map ? yaml_mapping_start_event_initialize(&event, NULL, NULL, 1,
                                                             depth < 2 ? YAML_BLOCK_MAPPING_STYLE
                                                                       : YAML_FLOW_MAPPING_STYLE)
                       : yaml_sequence_start_event_initialize(&event, NULL, NULL, 1,
                                                              depth < 2 ? YAML_BLOCK_SEQUENCE_STYLE
                                                                        : YAML_FLOW_SEQUENCE_STYLE);
    done = done && yaml_emitter_emit(emitter, &event);
    for (size_t i = 0; done && i < node->children.count; i++) {
        const pf_node *child = node->children.items[i];
        done =
            (!is_map || emit_scalar(emitter, child->key)) && emit_node(emitter, child, depth + 1);
    }
    return done &&
           (is_map ? yaml_mapping_end_event_initialize(&event)
                   : yaml_sequence_end_event_initialize(&event)) &&
           yaml_emitter_emit(emitter, &event);
}

static bool emit_document(yaml_emitter_t *emitter, const pf_node *root)
{
    yaml_event_t event;
    return yaml_stream_start_event_initialize(&event, YAML_UTF8_ENCODING) &&
           yaml_emitter_emit(emitter, &event) &&
           yaml_document_start_event_initialize(&event, NULL, NULL, NULL, 1) &&
           yaml_emitter_emit(emitter, &event) && emit_node(emitter, root, 0) &&
           yaml_document_end_event_initialize(&event, 1) && yaml_emitter_emit(emitter, &event) &&
           yaml_emitter_flush(emitter);
}

pf_status pf_case_as_yaml(const pf_case *description, char **text)
{
    text_list written = {0};
    yaml_emitter_t emitter;
    bool done = yaml_emitter_initialize(&emitter);
    if (done) {
        yaml_emitter_set_output(&emitter, collect, &written);
        yaml_emitter_set_width(&emitter, -1);
        done = emit_document(&emitter, description->root);
        yaml_emitter_delete(&emitter);
    }
    if (done) {
        *text = written.items;
        return PF_OK;
    }
    pf_free(written.items);
    return PF_FAIL(PF_ERROR_HOST_MEMORY,
                   "the host refused memory for the case's text; free some, or use a smaller case");
}
