#include "tests/support/meshes.h"

#include "engine/case/text.h"
#include "tests/support/light.h"

void add_triangle(pf_coordinates *mesh, pf_point a, pf_point b, pf_point c)
{
    const pf_point corners[3] = {a, b, c};
    for (int k = 0; k < 9; k++)
        assert_ok(PF_APPEND(mesh, corners[k / 3].at[k % 3]));
}

void add_cuboid(pf_coordinates *mesh, pf_point low, pf_point high)
{
    for (int face = 0; face < 6; face++) {
        pf_point corners[4];
        const int u = (face / 2 + 2 - face % 2) % 3;
        const int v = (face / 2 + 1 + face % 2) % 3;
        for (int c = 0; c < 4; c++) {
            corners[c].at[face / 2] = (face % 2 ? high : low).at[face / 2];
            corners[c].at[u] = (c == 1 || c == 2 ? high : low).at[u];
            corners[c].at[v] = (c >= 2 ? high : low).at[v];
        }
        add_triangle(mesh, corners[0], corners[1], corners[2]);
        add_triangle(mesh, corners[0], corners[2], corners[3]);
    }
}

pf_plan *plan_with_mesh(const char *text, pf_coordinates *mesh, const char *keys)
{
    pf_case *description = NULL;
    assert_ok(pf_case_parse(&description, text, "t.yaml"));
    assert_ok(pf_case_add_mesh(description, "m", mesh->items, mesh->count / 9));
    pf_free(mesh->items);
    *mesh = (pf_coordinates){0};
    pf_phrase settings = pf_phrase_of("%s", keys);
    char *rest = settings.text;
    for (char *key = strsep(&rest, "="); rest; key = strsep(&rest, "="))
        assert_ok(
            pf_case_set(description, pf_phrase_of("bodies.0.%s", key).text, strsep(&rest, ";")));
    pf_plan *plan = NULL;
    assert_ok(pf_plan_create(&plan, description));
    pf_case_destroy(description);
    return plan;
}

pf_simulation *start_on(const char *device, pf_plan *plan)
{
    pf_simulation *simulation = create_on(device, plan);
    assert_ok(pf_simulation_initialize(simulation));
    return simulation;
}

static pf_simulation *lit_mesh(const char *device, const char *keys)
{
    pf_coordinates mesh = {0};
    assert_ok(mesh_add_ball(&mesh, 4.2, 5));
    assert_ok(mesh_add_tube(&mesh, &(mesh_tube){4, 1.5, 0.7, 9, 7}));
    add_triangle(&mesh, (pf_point){{-4, -4, 3}}, (pf_point){{4, -4, 2}}, (pf_point){{0, 4, 5}});
    pf_simulation *flow = start_on(
        device,
        plan_with_mesh(
            "units: lattice\ndomain: {size: [12, 12, 12], origin: [-5, -6, -6]}\n"
            "fluid: {viscosity: 0.05}\nfaces: {" PERIODIC_X "}\n"
            "species: [{name: dye, initial: 1 + sin(x*y), absorption: 0.1, photolysis: 0.1}]\n"
            "light:\n  absorption: 0.05\n  sources:\n"
            "    - {name: sun, type: beam, direction: [0, 0, -1], irradiance: 1}\n"
            "    - {type: beam, direction: [1, 1, 0], irradiance: 1}\n"
            "    - {type: point, at: [0.5, 0.5, 7], power: 100}\n"
            "  detectors: [{name: film, source: sun, center: [1, 0, -6], size: [12, 12], "
            "pixels: [24, 24]}]\n",
            &mesh, keys));
    assert_ok(pf_simulation_step(flow, 2));
    return flow;
}

void assert_same_mesh_light(const char *device)
{
    const char *const kinds[] = {"", "transparent=true;absorption=0.1;transmittance=0.8",
                                 "invert=true;transparent=true;transmittance=0.8"};
    for (size_t k = 0; k < PF_COUNT_OF(kinds); k++) {
        pf_simulation *flows[2] = {lit_mesh("cpu", kinds[k]), lit_mesh(device, kinds[k])};
        assert_string_equal(hash_of(flows[0]).text, hash_of(flows[1]).text);
        const pf_light_budget budgets[2] = {budget_of(flows[0], "sun"), budget_of(flows[1], "sun")};
        assert_true(budgets[0].absorbed > 0 && budgets[0].absorbed == budgets[1].absorbed);
        float *pixels[2];
        for (int side = 0; side < 2; side++)
            pixels[side] = pixels_of(flows[side], "film", (pf_detector_output)0);
        assert_memory_equal(pixels[0], pixels[1], sizeof(float[24][24]));
        for (int side = 0; side < 2; side++) {
            test_free(pixels[side]);
            pf_simulation_destroy(flows[side]);
        }
    }
}
