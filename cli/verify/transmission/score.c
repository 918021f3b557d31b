#include "cli/verify/transmission/score.h"

enum { SLICES = 64 };

typedef struct {
    const job *work;
    array_block inputs, results;
    score (*slices)[ORACLE_QUANTITIES];
} scoring;

static void keep_extremes(score *sum, const specimen *worst, const specimen *hardest)
{
    const bool first = sum->judged == 0;
    if (sum->wrong == 0 &&
        (first || !worst->verdict.holds || worst->verdict.error > sum->worst.verdict.error))
        sum->worst = *worst;
    if (first || hardest->verdict.margin < sum->hardest.verdict.margin)
        sum->hardest = *hardest;
}

void score_add(score *sum, const specimen *one)
{
    keep_extremes(sum, one, one);
    sum->judged++;
    sum->by_mpfr += one->verdict.by_mpfr;
    sum->wrong += !one->verdict.holds;
}

void score_merge(score *sum, const score *part)
{
    if (part->judged > 0)
        keep_extremes(sum, &part->worst, &part->hardest);
    sum->judged += part->judged;
    sum->by_mpfr += part->by_mpfr;
    sum->wrong += part->wrong;
}

pf_status score_create_pool(pf_pool **pool, const pf_device *device)
{
    const int own = pf_device_describe(device)->threads;
    const int threads = own > 0 ? own : pf_pool_default_threads();
    return pf_pool_create(pool, oracle_allows_threads() ? threads : 1);
}

static void score_pixel(const scoring *task, int64_t index, score *scores)
{
    specimen one = {.pixel = block_pixel(task->inputs, task->work, index)};
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        if (task->work->quantities & ONLY(quantity) && !job_sums(task->work, quantity)) {
            one.result = array_at(task->results, (int)quantity)[index];
            one.verdict = oracle_screen(quantity, &one.pixel, one.result);
            score_add(&scores[quantity], &one);
        }
}

static void score_slices(const void *context, int64_t first, int64_t end)
{
    const scoring *task = context;
    const int64_t length = task->work->length;
    for (int64_t slice = first; slice < end; slice++)
        for (int64_t index = length * slice / SLICES; index < length * (slice + 1) / SLICES;
             index++)
            score_pixel(task, index, task->slices[slice]);
    oracle_release_caches();
}

void score_job(score scores[ORACLE_QUANTITIES], pf_pool *pool, const job *work, array_block inputs,
               array_block results, int64_t summed)
{
    score slices[SLICES][ORACLE_QUANTITIES] = {0};
    pf_pool_run(pool, SLICES, 1, score_slices, &(scoring){work, inputs, results, slices});
    for (int slice = 0; slice < SLICES; slice++)
        for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
            score_merge(&scores[quantity], &slices[slice][quantity]);
    if (work->quantities & ONLY(ORACLE_BEAM_GRADIENT) && job_sums(work, ORACLE_BEAM_GRADIENT)) {
        specimen total = {.pixel = block_pixel(inputs, work, 0),
                          .result = *array_at(results, ORACLE_BEAM_GRADIENT)};
        total.verdict = oracle_judge_beam_total(array_at(inputs, GIVEN_DEPTH),
                                                array_at(inputs, GIVEN_COUNTS_SEED), work->length,
                                                summed, total.result);
        score_add(&scores[ORACLE_BEAM_GRADIENT], &total);
    }
}
