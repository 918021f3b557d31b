/* A case is a tree of maps, lists and scalars, each with the place where it was written.
 * Every value in a case has passed pf_schema_admit, so it is right by itself. */
#ifndef PF_ENGINE_CASE_DOCUMENT_H
#define PF_ENGINE_CASE_DOCUMENT_H

#include "engine/case/text.h"
#include "engine/geometry/geometry.h"

typedef enum {
    PF_NODE_BLANK, /* nothing was written; admission removes or refuses these first two kinds */
    PF_NODE_NULL,
    PF_NODE_SCALAR,
    PF_NODE_LIST,
    PF_NODE_MAP
} pf_node_kind;

typedef struct {
    const char *source; /* the case's name; NULL for what a call made */
    int line, column;   /* from 1 */
} pf_mark;

typedef struct pf_node pf_node;
struct pf_node {
    pf_node_kind kind;
    char *key;             /* in a map; admission puts it in lower case */
    size_t index;          /* among the parent's children */
    char *text;            /* of a scalar, as written */
    double number;         /* set by admission: a number's value, a word's index, or 1 for true */
    bool tight;            /* only a comma, and no space, parts this scalar from the one before */
    pf_geometry *geometry; /* held in place of the file that the text names, or NULL */
    pf_mark mark, key_mark;
    pf_node *parent;
    PF_LIST(pf_node *) children;
};

struct pf_case {
    char *name;    /* safe to print */
    char *folder;  /* where relative paths start, with its last slash; NULL for the working one */
    pf_node *root; /* a map */
};

/* An empty case that messages call `name`. */
pf_status pf_case_create_named(pf_case **created, const char *name);

/* `text` is for a scalar, and NULL otherwise. */
pf_status pf_node_create(pf_node **created, pf_node_kind kind, const char *text);
void pf_node_destroy(pf_node *node);

/* A deep copy, without the original's key and parent. */
pf_status pf_node_copy(pf_node **copy, const pf_node *original);
pf_status pf_node_set_key(pf_node *node, const char *key);

/* Takes `child` over, and destroys it on failure. */
pf_status pf_node_append(pf_node *parent, pf_node *child);

/* Appends a new node, under `key` in a map and with a NULL key in a list. `added` may be NULL. */
pf_status pf_node_add(pf_node *parent, const char *key, pf_node_kind kind, const char *text,
                      pf_node **added);

/* Takes the node out of its parent and destroys it. Accepts NULL. */
void pf_node_remove(pf_node *node);

/* These read a NULL node as an empty one. */
pf_node *pf_node_find(const pf_node *map, const char *key);
size_t pf_node_count(const pf_node *node);
double pf_node_number(const pf_node *map, const char *key, double fallback);

/* The dotted key, such as "bodies.0.radius"; empty for the root. */
pf_phrase pf_node_path(const pf_node *node);

/* New text: "wake.yaml:7:3", or the dotted key of what a call made. */
pf_status pf_node_place(const pf_node *node, char **place);

/* New text: "wake.yaml:7:3: bodies.0.radius" and then `separator` and `text`. */
pf_status pf_node_describe(const pf_node *node, const char *separator, const char *text,
                           char **described);

/* Set the message, behind the mark's place or behind the node's place and dotted key. */
void pf_mark_error(pf_mark mark, const char *format, ...) __attribute__((format(printf, 2, 3)));
void pf_node_error(const pf_node *node, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define PF_REFUSE_AT(mark, ...) (pf_mark_error(mark, __VA_ARGS__), (pf_status)PF_ERROR_CASE)
#define PF_REFUSE(node, ...) (pf_node_error(node, __VA_ARGS__), (pf_status)PF_ERROR_CASE)

#endif
