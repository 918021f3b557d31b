/* Turns libyaml's failures into messages with a place, a cause and a fix. */
#ifndef PF_IO_YAML_ERRORS_H
#define PF_IO_YAML_ERRORS_H

#include "engine/case/document.h"

#include <yaml.h>

pf_mark pf_yaml_mark(const char *source, yaml_mark_t mark);

/* `bytes` is the parser's whole input. */
pf_status pf_yaml_explain(const yaml_parser_t *parser, const char *bytes, size_t size,
                          const char *source);

#endif
