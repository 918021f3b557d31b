#include "tests/support/specs.h"

const char full_case[] =
    "domain: {size: [2.2, 0.41], cell: 0.01, origin: [0, 0]} # level 0\n"
    "fluid:\n"
    "  viscosity: 1.0e-3\n"
    "  density: 1.25\n"
    "reference: {speed: 1.0, length: 0.1}\n"
    "time: {end: 8, lattice_speed: 0.05}\n"
    "faces:\n"
    "  x_min: {type: inlet, velocity: [\"6*y*(0.41-y)/0.41^2 * min(t, 1)\", 0]}\n"
    "  x_max: {type: outlet, pressure: 0.5}\n"
    "  y_min: slip\n"
    "bodies:\n"
    "  - {name: cylinder, shape: circle, center: &middle [0.2, 0.2], radius: 0.05, spin: -1.5}\n"
    "refine:\n"
    "  - {level: 1, min: [0.08, 0.08], max: [0.7, 0.33]}\n"
    "  - {level: 2, around: cylinder, distance: 0.03}\n"
    "initial: {velocity: [0, 0], pressure: x}\n"
    "probes:\n"
    "  - {name: front, at: [0.15, 0.2]}\n"
    "  - {at: *middle}\n"
    "numerics: {lattice: D2Q9, collision: bgk, storage: fp32, schedule: fused, blocks: [[12, "
    "16]]}\n"
    "output: {sample_every: 0.005, fields_every: 1, average_from: 6}\n"
    "checkpoint: {every: 2, keep: 2}\n";

pf_status try_spec(pf_spec **spec, const char *text)
{
    *spec = NULL;
    pf_case *description = NULL;
    pf_status status = pf_case_parse(&description, text, "t.yaml");
    if (status == PF_OK)
        status = pf_spec_create(spec, description);
    pf_case_destroy(description);
    return status;
}

pf_spec *spec_of_text(const char *text)
{
    pf_spec *spec = NULL;
    assert_ok(try_spec(&spec, text));
    return spec;
}

pf_spec *spec_of_case(pf_case *description)
{
    pf_spec *spec = NULL;
    assert_ok(pf_spec_create(&spec, description));
    pf_case_destroy(description);
    return spec;
}

#define assert_same(member) assert_memory_equal(&a->member, &b->member, sizeof a->member)

static void assert_same_code(const pf_expression *a, const pf_expression *b, int count)
{
    for (int i = 0; i < count; i++) {
        assert_int_equal(a[i].length, b[i].length);
        assert_memory_equal(a[i].code, b[i].code, (size_t)a[i].length * sizeof *a->code);
    }
}

static void assert_same_face(const pf_face_spec *a, const pf_face_spec *b)
{
    assert_same(type);
    assert_same(has_velocity);
    assert_same(absorbs);
    assert_same_code(a->velocity, b->velocity, 3);
    assert_same_code(&a->pressure, &b->pressure, 1);
}

static void assert_same_body(const pf_body_spec *a, const pf_body_spec *b)
{
    assert_string_equal(a->name, b->name);
    assert_same(shape);
    assert_same(center);
    assert_same(from);
    assert_same(to);
    assert_same(radius);
    assert_same(invert);
    assert_same(spin);
    assert_same_code(a->velocity, b->velocity, 3);
}

static void assert_same_items(const pf_spec *a, const pf_spec *b)
{
    assert_same(body_count);
    assert_same(patch_count);
    assert_same(probe_count);
    for (int i = 0; i < PF_FACE_COUNT; i++)
        assert_same_face(&a->faces[i], &b->faces[i]);
    for (int i = 0; i < a->body_count; i++)
        assert_same_body(&a->bodies[i], &b->bodies[i]);
    for (int i = 0; i < a->patch_count; i++)
        assert_memory_equal(&a->patches[i], &b->patches[i], offsetof(pf_patch_spec, place));
    for (int i = 0; i < a->probe_count; i++) {
        assert_string_equal(a->probes[i].name, b->probes[i].name);
        assert_same(probes[i].at);
    }
}

void assert_same_spec(const pf_spec *a, const pf_spec *b)
{
    assert_same(origin);
    assert_same(cell);
    assert_same(cells);
    assert_same(viscosity);
    assert_same(density);
    assert_same(acceleration);
    assert_same(reference_speed);
    assert_same(reference_length);
    assert_same(reference_area);
    assert_same(time_step);
    assert_same(steps);
    assert_same(sample_every);
    assert_same(average_from);
    assert_same(directions);
    assert_same(collision);
    assert_same(smagorinsky);
    assert_same(sponge);
    assert_same(incompressible);
    assert_same(ambient_pressure);
    assert_same(blocks);
    assert_same(warning_count);
    assert_same_code(a->initial_velocity, b->initial_velocity, 3);
    assert_same_code(&a->initial_pressure, &b->initial_pressure, 1);
    assert_same_items(a, b);
}

void assert_bad_cases(const bad_case *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        pf_spec *spec = NULL;
        if (try_spec(&spec, cases[i].text) != PF_ERROR_CASE || spec)
            fail_msg("not refused as a bad case:\n%s", cases[i].text);
        assert_contains(pf_last_error(), cases[i].cause);
        assert_contains(pf_last_error(), cases[i].place);
        assert_contains(pf_last_error(), "; "); /* the fix follows the cause */
    }
}
