/* Writes a case's tree out. */
#ifndef PF_ENGINE_CASE_YAML_TEXT_H
#define PF_ENGINE_CASE_YAML_TEXT_H

#include "runtime/base/error.h"

/* New ASCII text that reads back as the same tree. */
pf_status pf_case_as_yaml(const pf_case *description, char **text);

#endif
