/* Each operation on random sets, against its definition cell by cell. */
#include "levels/nest.h"
#include "tests/support/flows.h"

enum { SIDE = 9, MARGIN = 12, SPAN = SIDE + 2 * MARGIN, ROUNDS = 12 };

static pf_cellset random_set(uint64_t *seed)
{
    pf_cellset set = {0};
    for (int k = draw(seed, 5); k >= 0; k--) {
        pf_box box;
        for (int a = 0; a < 3; a++) {
            box.min[a] = draw(seed, SIDE - 1) - 2;
            box.size[a] = 1 + draw(seed, 5);
        }
        assert_ok(pf_cellset_append_box(&set, &box));
    }
    pf_cellset_normalize(&set);
    return set;
}

/* By a plain search. */
static bool holds(const pf_cellset *set, int x, int y, int z)
{
    for (size_t k = 0; k < set->count; k++)
        if (set->items[k].y == y && set->items[k].z == z && set->items[k].first <= x &&
            x < set->items[k].end)
            return true;
    return false;
}

static bool holds_any(const pf_cellset *set, pf_cell low, const int count[3], const int step[3])
{
    for (int i = 0; i < count[0] * count[1] * count[2]; i++)
        if (holds(set, low.at[0] + i % count[0] * step[0],
                  low.at[1] + i / count[0] % count[1] * step[1],
                  low.at[2] + i / count[0] / count[1] * step[2]))
            return true;
    return false;
}

enum { UNITED, SUBTRACTED, DILATED, COARSENED, REFINED, FOLDED, RESULTS };
static const int tile[3] = {3, 2, 4};
static const int32_t period[3] = {4, 5, 3};

static void check_cell(const pf_cellset *a, const pf_cellset *b, const pf_cellset *results,
                       pf_cell cell)
{
    static const int ones[3] = {1, 1, 1};
    const int x = cell.at[0];
    const int y = cell.at[1];
    const int z = cell.at[2];
    const bool inside =
        x >= 0 && x < period[0] && y >= 0 && y < period[1] && z >= 0 && z < period[2];
    const bool expected[RESULTS] = {
        holds(a, x, y, z) || holds(b, x, y, z),
        holds(a, x, y, z) && !holds(b, x, y, z),
        holds_any(a, (pf_cell){{x - 1, y - 1, z - 1}}, (int[]){3, 3, 3}, ones),
        holds_any(a, (pf_cell){{1 + x * tile[0], y * tile[1], z * tile[2] - 1}}, tile, ones),
        holds(a, (int)floor(x / 2.0), (int)floor(y / 2.0), (int)floor(z / 2.0)),
        inside &&
            holds_any(a, (pf_cell){{x - period[0], y, z - period[2]}}, (int[]){5, 1, 6}, period)};
    for (int k = 0; k < RESULTS; k++)
        assert_int_equal(pf_cellset_contains(&results[k], cell), expected[k]);
}

static void operations_match_their_definitions(void **state)
{
    (void)state;
    for (uint64_t round = 0; round < ROUNDS; round++) {
        uint64_t seed = round;
        pf_cellset a = random_set(&seed);
        pf_cellset b = random_set(&seed);
        pf_cellset results[RESULTS] = {0};
        assert_ok(pf_cellset_unite(&results[UNITED], &a, &b));
        assert_ok(pf_cellset_subtract(&results[SUBTRACTED], &a, &b));
        assert_ok(pf_cellset_dilate(&results[DILATED], &a, 3, 1));
        assert_ok(pf_cellset_coarsen(&results[COARSENED], &a, (int32_t[]){1, 0, -1}, tile));
        assert_ok(pf_cellset_refine(&results[REFINED], &a, 3));
        assert_ok(pf_cellset_unite(&results[FOLDED], &a, &a));
        assert_ok(pf_cellset_fold(&results[FOLDED], period, (bool[]){true, false, true}));
        for (int i = 0; i < SPAN * SPAN * SPAN; i += 2)
            check_cell(&a, &b, results,
                       (pf_cell){{i % SPAN - 6, i / SPAN % SPAN - 6, i / SPAN / SPAN - 6}});
        for (int k = 0; k < RESULTS; k++)
            pf_cellset_free(&results[k]);
        pf_cellset_free(&a);
        pf_cellset_free(&b);
    }
}

static void numbers_follow_z_y_x(void **state)
{
    (void)state;
    uint64_t seed = 5;
    pf_numbering numbering = {random_set(&seed), NULL};
    assert_ok(pf_numbering_finish(&numbering));
    int64_t next = 0;
    for (int i = 0; i < SPAN * SPAN * SPAN; i++) {
        const pf_cell cell = {
            {i % SPAN - MARGIN, i / SPAN % SPAN - MARGIN, i / SPAN / SPAN - MARGIN}};
        const bool held = holds(&numbering.cells, cell.at[0], cell.at[1], cell.at[2]);
        assert_int_equal(pf_numbering_find(&numbering, cell), held ? next : -1);
        if (held)
            assert_memory_equal(pf_numbering_cell(&numbering, next++).at, cell.at, sizeof cell.at);
    }
    assert_true(next > 0);
    assert_int_equal(pf_numbering_size(&numbering), next);
    pf_numbering_free(&numbering);
}

/* One covered cell in a corner needs the 5 x 5 around it, which wrap along x and end along y. */
static void nesting_grows_the_level_between(void **state)
{
    (void)state;
    pf_nest nest = {0};
    assert_ok(pf_nest_begin(&nest, 2, (int64_t[]){8, 8, 1}, (bool[]){true, false, true}, 3));
    assert_ok(pf_cellset_append_box(&nest.levels[1].covered, &(pf_box){{0, 0, 0}, {1, 1, 1}}));
    assert_ok(pf_nest_finish(&nest));
    assert_int_equal(pf_cellset_size(&nest.levels[0].covered), 3 * 2);
    assert_true(holds(&nest.levels[0].covered, 7, 1, 0));
    assert_int_equal(nest.levels[1].grown, 24);
    assert_int_equal(pf_cellset_size(&nest.levels[1].active), 23);
    assert_int_equal(pf_numbering_size(&nest.levels[1].rim), 5);
    assert_int_equal(pf_cellset_size(&nest.levels[2].active), 4);
    pf_nest_free(&nest);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(operations_match_their_definitions),
                                       cmocka_unit_test(numbers_follow_z_y_x),
                                       cmocka_unit_test(nesting_grows_the_level_between)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
