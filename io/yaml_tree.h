/* Reads YAML into a document tree, within limits. It knows nothing of a case's keys. */
#ifndef PF_IO_YAML_TREE_H
#define PF_IO_YAML_TREE_H

#include "engine/case/document.h"

enum {
    PF_MAX_CASE_BYTES = 8 << 20, /* of a file, and of its text once aliases are expanded */
    PF_MAX_CASE_NODES = 500000,
    PF_MAX_CASE_NESTING = 16,
    PF_MAX_CASE_ANCHORS = 16384
};

/* Reads the one document in UTF-8 or UTF-16 `bytes`; without any, the tree is one blank node.
 * Marks point to `source`, which may be NULL and must otherwise outlive the tree. */
pf_status pf_yaml_read(pf_node **tree, const char *bytes, size_t size, const char *source);

#endif
