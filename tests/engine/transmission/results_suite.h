/* What the operator must compute on every device. */
#ifndef PF_TESTS_TRANSMISSION_RESULTS_SUITE_H
#define PF_TESTS_TRANSMISSION_RESULTS_SUITE_H

#include "tests/engine/transmission/fixture.h"

#include <float.h>

static int64_t elements_written(const job *work)
{
    const bool sums = job_sums(work, ORACLE_BEAM_GRADIENT);
    return (__builtin_popcount(work->quantities) - sums) * work->length + sums;
}

/* Shifting the arrays and halving the groups must change no bit, and nothing else is written. */
static void every_length_and_alignment_is_right(void **state)
{
    (void)state;
    static const int64_t lengths[] = {0, 1, 3, 31, 32, 33, 255, 256, 257, 1009, 1025, CAPACITY};
    stand shifted = on;
    assert_ok(pf_transmission_create_with(&shifted.workspace, tested, CAPACITY,
                                          pf_queue_stream(stream_owner), 128));
    draw_pixels(CAPACITY);
    for (size_t k = 0; k < PF_COUNT_OF(lengths); k++)
        for (pf_beam_kind beam = PF_BEAM_HOST_SCALAR; beam <= PF_BEAM_ARRAY; beam++) {
            const job work = {lengths[k], quantities_for(beam), beam};
            run_job(&on, &work, expected);
            assert_oracle_accepts(&work, expected);
            shifted.inputs.start = on.inputs.start + k % 4;
            shifted.results.start = on.results.start + (k + beam) % 4;
            mark_results(work.length + 4);
            run_job(&shifted, &work, got);
            assert_true(job_results_equal(&work, got, expected));
            assert_int_equal(count_touched(work.length + 4), elements_written(&work));
        }
    pf_transmission_destroy(shifted.workspace);
}

static void every_set_of_outputs_has_the_same_bits(void **state)
{
    (void)state;
    enum { LENGTH = 1030 };
    draw_pixels(LENGTH);
    for (pf_beam_kind beam = PF_BEAM_HOST_SCALAR; beam <= PF_BEAM_ARRAY; beam++) {
        run_job(&on, &(job){LENGTH, quantities_for(beam), beam}, expected);
        for (unsigned set = 1; set <= ALL_FORWARD + 2; set++) {
            const unsigned gradient = (set - ALL_FORWARD) << ORACLE_DEPTH_GRADIENT;
            const job work = {LENGTH, (set <= ALL_FORWARD ? set : gradient) & quantities_for(beam),
                              beam};
            mark_results(LENGTH);
            assert_ok(stand_call(&on, &work, PF_UNCHECKED));
            const bool sums = job_sums(&work, ORACLE_BEAM_GRADIENT) &&
                              work.quantities & ONLY(ORACLE_BEAM_GRADIENT);
            assert_int_equal(count_touched(LENGTH),
                             sums ? 1 : __builtin_popcount(work.quantities) * LENGTH);
            assert_true(job_results_equal(&work, got, expected));
        }
    }
    assert_ok(pf_transmission_status(on.workspace));
}

static void missing_seeds_are_zero_and_seeds_stay(void **state)
{
    (void)state;
    enum { LENGTH = 300, SEEDS = 4 };
    const job work = {LENGTH, BOTH_GRADIENTS, PF_BEAM_ARRAY};
    for (unsigned set = 0; set < 1 << SEEDS; set++) {
        const float *seeds[SEEDS];
        draw_pixels(LENGTH);
        for (int k = 0; k < SEEDS; k++) {
            seeds[k] = set & ONLY(k) ? array_at(on.inputs, GIVEN_TRANSMISSION_SEED + k) : NULL;
            if (seeds[k] == NULL)
                memset(array_at(given, GIVEN_TRANSMISSION_SEED + k), 0, LENGTH * sizeof(float));
        }
        run_job(&on, &work, expected);
        assert_oracle_accepts(&work, expected);
        mark_results(LENGTH);
        const pf_beam beam = {PF_BEAM_ARRAY, 0, array_at(on.inputs, GIVEN_BEAM)};
        const pf_transmission_seeds some = {seeds[0], seeds[1], seeds[2], seeds[3]};
        assert_ok(pf_transmission_gradient(on.workspace, PF_CHECKED, LENGTH, on.inputs.start,
                                           seeds[2] ? &beam : NULL, set ? &some : NULL,
                                           array_at(on.results, ORACLE_DEPTH_GRADIENT), NULL));
        assert_ok(stand_download(&on, &work, got));
        for (int index = 0; index < LENGTH; index++)
            assert_true(array_at(got, ORACLE_DEPTH_GRADIENT)[index] ==
                        array_at(expected, ORACLE_DEPTH_GRADIENT)[index]);
    }
    for (int input = 0; input <= GIVEN_LOG_SEED; input++) {
        assert_ok(
            pf_transmission_download(on.workspace, LENGTH, array_at(on.inputs, input), got.start));
        assert_memory_equal(got.start, array_at(given, input), LENGTH * sizeof(float));
    }
}

static double sum_in_pairs(const float *values, int64_t count, int64_t width)
{
    if (count <= 0 || width == 1)
        return count > 0 ? (double)values[0] : 0;
    return sum_in_pairs(values, count, width / 2) +
           sum_in_pairs(values + width / 2, count - width / 2, width / 2);
}

/* At depth 0 the terms are the seeds. The large ones cancel, and the order decides how much of the
 * small ones is left. */
static void the_scalar_gradient_follows_one_tree(void **state)
{
    (void)state;
    const job work = {CAPACITY, ONLY(ORACLE_BEAM_GRADIENT), PF_BEAM_DEVICE_SCALAR};
    float *seeds = array_at(given, GIVEN_COUNTS_SEED);
    draw_pixels(CAPACITY);
    memset(array_at(given, GIVEN_DEPTH), 0, CAPACITY * sizeof(float));
    for (int64_t index = 0; index + 6 < CAPACITY; index += 7)
        seeds[index + 1 + index % 6] = -(seeds[index] *= 0x1p52F);
    double in_order = 0;
    for (int64_t index = 0; index < CAPACITY; index++)
        in_order += (double)seeds[index];
    const float by_tree = (float)sum_in_pairs(seeds, CAPACITY, 1 << 17);
    assert_true(by_tree != (float)in_order);
    for (int round = 0; round < 3; round++) {
        run_job(&on, &work, got);
        assert_true(*array_at(got, ORACLE_BEAM_GRADIENT) == by_tree);
    }
}

static oracle_pixel outputs_at(double depth, float beam)
{
    oracle_pixel outputs = {{0}};
    *array_at(given, GIVEN_DEPTH) = (float)depth;
    *array_at(given, GIVEN_BEAM) = beam;
    run_job(&on, &(job){1, ALL_FORWARD, PF_BEAM_HOST_SCALAR}, got);
    for (int quantity = 0; quantity <= ORACLE_LOG_TRANSMISSION; quantity++)
        outputs.given[quantity] = *array_at(got, quantity);
    return outputs;
}

static double through(double depth)
{
    return (double)outputs_at(depth, 1).given[ORACLE_TRANSMISSION];
}

/* The expected values are e^−1, e^−1.75 and e^−0.75, from tables. */
static void paths_meet_their_closed_forms(void **state)
{
    (void)state;
    const double rounding = 0x1p-25;
    assert_true(through(0) == 1);
    assert_near(through(0.25 * 4), 0.367879441171442, rounding);
    assert_near(through(0.25 * 1) * through(0.25 * 3), 0.367879441171442, 3 * rounding);
    assert_near(through(0.25 * 4 + 0.5 * 1.5), 0.173773943450445, rounding);
    assert_true(through(0.025 * 40) == through(0.25 * 4)); /* in mm and in cm */
    double depth = 0; /* of a coefficient from 0.25 to 0.5 over a length of 2, by midpoints */
    for (int step = 0; step < 64; step++)
        depth += (0.25 + 0.25 * (step + 0.5) / 64) * 2 / 64;
    assert_near(through(depth), 0.472366552741015, rounding);
}

static void the_ends_of_the_range_keep_their_promises(void **state)
{
    (void)state;
    const oracle_pixel tail = outputs_at(110, 1e30F);
    assert_true(tail.given[ORACLE_TRANSMISSION] == 0);
    assert_near((double)tail.given[ORACLE_COUNTS], 1.68891188e-18, 1e-24);
    const oracle_pixel empty = outputs_at(-0.0, FLT_MAX);
    assert_int_equal(pf_float_bits(empty.given[ORACLE_REMOVED]), 0);
    assert_int_equal(pf_float_bits(empty.given[ORACLE_LOG_TRANSMISSION]), 0);
    assert_true(empty.given[ORACLE_COUNTS] == FLT_MAX);
    assert_int_equal(pf_float_bits(outputs_at(0, 1).given[ORACLE_LOG_TRANSMISSION]), 0x80000000);
    assert_true(outputs_at(0x1p-25, 1).given[ORACLE_REMOVED] == 0x1p-25F);
    assert_true(outputs_at(0x1p-149, 1).given[ORACLE_REMOVED] == 0x1p-149F);
}

static double loss_at(double depth, float beam, const float seeds[4])
{
    const oracle_pixel outputs = outputs_at(depth, beam);
    double loss = 0;
    for (int slot = 0; slot < 4; slot++)
        loss += (double)seeds[slot] * (double)outputs.given[slot];
    return loss;
}

static double inverse_at(double removed)
{
    *array_at(given, GIVEN_REMOVED) = (float)removed;
    run_job(&on, &(job){1, ONLY(ORACLE_INVERSE), PF_BEAM_NONE}, got);
    return (double)*array_at(got, ORACLE_INVERSE);
}

/* A central difference is off by h²/6 of the third derivative, and by the outputs' rounding over
 * h. Each of those factors is below 8 here. */
static void gradients_agree_with_finite_differences(void **state)
{
    (void)state;
    const oracle_pixel pixel = {{0.75F, 3, 0.5F, -0.25F, 1.25F, 0.75F, 0.25F, 1, 1}};
    const float *seeds = &pixel.given[GIVEN_TRANSMISSION_SEED];
    for (int input = 0; input < ORACLE_INPUTS; input++)
        *array_at(given, input) = pixel.given[input];
    run_job(&on, &(job){1, ALL_QUANTITIES, PF_BEAM_DEVICE_SCALAR}, expected);
    for (int power = 3; power <= 14; power++) {
        const double h = ldexp(1, -power);
        const double allowed = 8 * (h * h / 6 + 0x1p-24 / h);
        assert_near((loss_at(0.75 + h, 3, seeds) - loss_at(0.75 - h, 3, seeds)) / (2 * h),
                    (double)*array_at(expected, ORACLE_DEPTH_GRADIENT), allowed);
        assert_near((loss_at(0.75, (float)(3 + h), seeds) - loss_at(0.75, (float)(3 - h), seeds)) /
                        (2 * h),
                    (double)*array_at(expected, ORACLE_BEAM_GRADIENT), allowed);
        assert_near((double)seeds[0] * (inverse_at(0.25 + h) - inverse_at(0.25 - h)) / (2 * h),
                    (double)*array_at(expected, ORACLE_INVERSE_GRADIENT), allowed);
    }
}

#define RESULT_TESTS                                                                               \
    cmocka_unit_test(every_length_and_alignment_is_right),                                         \
        cmocka_unit_test(every_set_of_outputs_has_the_same_bits),                                  \
        cmocka_unit_test(missing_seeds_are_zero_and_seeds_stay),                                   \
        cmocka_unit_test(the_scalar_gradient_follows_one_tree),                                    \
        cmocka_unit_test(paths_meet_their_closed_forms),                                           \
        cmocka_unit_test(the_ends_of_the_range_keep_their_promises),                               \
        cmocka_unit_test(gradients_agree_with_finite_differences)

#endif
