/* Cases for the tests of the reader and the validator. */
#ifndef PF_TESTS_SPECS_H
#define PF_TESTS_SPECS_H

#include "engine/case/spec.h"
#include "runtime/base/memory.h"
#include "tests/support/check.h"

/* Three lines each, with 100 steps in a unit of time. */
#define SPEC_REST "fluid: {viscosity: 0.01}\nreference: {speed: 0.5, length: 2}\n"
#define SPEC_2D "domain: {size: [4, 2], cell: 0.1}\n" SPEC_REST
#define SPEC_3D "domain: {size: [4, 2, 1], cell: 0.1}\n" SPEC_REST

/* A case that uses every section and most keys. */
extern const char full_case[];

/* Parses the text as "t.yaml" and validates it. */
pf_status try_spec(pf_spec **spec, const char *text);

/* These assert success. The caller destroys the spec; spec_of_case destroys the case. */
pf_spec *spec_of_text(const char *text);
pf_spec *spec_of_case(pf_case *description);

/* All but the places and the messages must agree, to the bit. */
void assert_same_spec(const pf_spec *a, const pf_spec *b);

/* A bad case, and two parts of its message. */
typedef struct {
    const char *text, *place, *cause;
} bad_case;

void assert_bad_cases(const bad_case *cases, size_t count);

#endif
