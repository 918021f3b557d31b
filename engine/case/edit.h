/* Changes a case by dotted key. */
#ifndef PF_ENGINE_CASE_EDIT_H
#define PF_ENGINE_CASE_EDIT_H

#include "engine/case/document.h"

/* Puts `value` at the dotted key, or removes the key if the value is null. Takes the value over.
 * On failure the case is unchanged. Needs the C locale. */
pf_status pf_case_put(pf_case *description, const char *dotted_key, pf_node *value);

#endif
