/* Fields of whole levels, for tests. All of these assert success. */
#ifndef PF_TESTS_FIELDS_H
#define PF_TESTS_FIELDS_H

#include "tests/support/rig.h"

#include <patchflow/fields.h>

/* SMALL_TUNNEL with more keys in its `output`. */
#define AVERAGED_TUNNEL(keys) TUNNEL_FLOW "output: {sample_every_steps: 2, " keys "}\n"

/* Over the level's bounds. The caller frees the values with test_free. */
typedef struct {
    pf_box box;
    int64_t cells;
    size_t count;
    double *values;
} level_field;

level_field field_of(pf_simulation *simulation, const char *name, int level);

/* Bit for bit, on all levels. */
void assert_same_field(pf_simulation *a, pf_simulation *b, const char *name);

/* On this many seeded random cases, all fields and their statistics have the bits of one call on
 * the CPU, with other blocks, in several calls, and with fields read between them. */
void assert_fields_match_the_cpu(const char *device, int cases);

#endif
