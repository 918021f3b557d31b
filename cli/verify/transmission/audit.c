#include "cli/verify/transmission/audit.h"

#include "cli/console.h"
#include "runtime/base/memory.h"

#include <stdio.h>

enum { MOST_CHUNK = 1 << 20, DRAW_GRAIN = 4096 };

_Static_assert((int)MOST_POINTS <= MOST_CHUNK, "a sweep is one chunk");

typedef struct {
    audit *found;
    int devices;
    int64_t chunk;
    pf_pool *pool;
    stand stands[TRIAL_MAX_DEVICES];
    array_block inputs, results[TRIAL_MAX_DEVICES];

    /* The chunk under way. */
    suite_id id;
    int64_t first;
    job work;
} auditor;

static void draw_inputs(const void *context, int64_t first, int64_t end)
{
    const auditor *self = context;
    const unsigned needed = job_inputs(&self->work);
    for (int64_t index = first; index < end; index++) {
        const oracle_pixel pixel =
            suite_pixel(self->id, &self->found->settings, self->first + index);
        for (int input = 0; input < ORACLE_INPUTS; input++)
            if (needed & ONLY(input))
                array_at(self->inputs, input)[index] = pixel.given[input];
    }
}

static pf_status judge_points(const auditor *self, oracle_quantity quantity, array_block results)
{
    specimen **points = &self->found->points[self->id][quantity];
    PF_TRY(PF_NEW(*points, self->work.length));
    for (int64_t index = 0; index < self->work.length; index++) {
        specimen *one = &(*points)[index];
        one->pixel = block_pixel(self->inputs, &self->work, index);
        one->result = array_at(results, (int)quantity)[index];
        one->verdict = oracle_judge(quantity, &one->pixel, one->result);
        score_add(&self->found->suites[self->id].scores[quantity], one);
    }
    return PF_OK;
}

static pf_status run_chunk(auditor *self)
{
    const job *work = &self->work;
    suite_result *result = &self->found->suites[self->id];
    const array_block last = self->results[self->devices - 1];
    pf_pool_run(self->pool, work->length, DRAW_GRAIN, draw_inputs, self);
    for (int device = 0; device < self->devices; device++) {
        PF_TRY(stand_upload(&self->stands[device], work, self->inputs));
        PF_TRY(stand_call(&self->stands[device], work, PF_CHECKED));
        PF_TRY(stand_download(&self->stands[device], work, self->results[device]));
    }
    if (self->found->tamper != NULL)
        self->found->tamper(work, last);
    result->bits_differ |= self->devices > 1 && !job_results_equal(work, self->results[0], last);
    if ((int)self->id >= SWEEPS)
        score_job(result->scores, self->pool, work, self->inputs, last, work->length);
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        if ((int)self->id < SWEEPS && work->quantities & ONLY(quantity))
            PF_TRY(judge_points(self, quantity, last));
    return PF_OK;
}

static void show_progress(const suite *run, int64_t done)
{
    char line[64];
    (void)snprintf(line, sizeof line, "%s: %d %%", run->name, (int)(100 * done / run->work.length));
    if (done > 0 && console_is_terminal())
        console_redraw(line);
}

static pf_status run_suite(auditor *self, const suite *run)
{
    for (int64_t done = 0; done < run->work.length; done += self->chunk) {
        const int64_t rest = run->work.length - done;
        self->first = run->first + done;
        self->work = run->work;
        self->work.length = rest < self->chunk ? rest : self->chunk;
        show_progress(run, done);
        PF_TRY(run_chunk(self));
    }
    return PF_OK;
}

static pf_status equip_and_run(auditor *self, const trial_setup *setup)
{
    PF_TRY(score_create_pool(&self->pool, setup->devices[0]));
    PF_TRY(block_create(&self->inputs, self->chunk));
    for (int device = 0; device < self->devices; device++) {
        PF_TRY(block_create(&self->results[device], self->chunk));
        PF_TRY(stand_open(&self->stands[device], setup->devices[device], self->chunk, NULL));
    }
    for (self->id = 0; self->id < SUITE_COUNT; self->id++)
        PF_TRY(run_suite(self, &self->found->suites[self->id].run));
    return PF_OK;
}

pf_status audit_run(audit *found, const trial_setup *setup)
{
    auditor self = {.found = found, .devices = setup->device_count};
    for (suite_id id = 0; id < SUITE_COUNT; id++) {
        found->suites[id].run = suite_describe(id, &found->settings);
        const int64_t length = found->suites[id].run.work.length;
        if (length > self.chunk)
            self.chunk = length < MOST_CHUNK ? length : MOST_CHUNK;
    }
    const pf_status status = equip_and_run(&self, setup);
    for (int device = 0; device < self.devices; device++) {
        pf_transmission_destroy(self.stands[device].workspace);
        pf_free(self.results[device].start);
    }
    pf_free(self.inputs.start);
    pf_pool_destroy(self.pool);
    oracle_release_caches();
    return status;
}

void audit_release(audit *found)
{
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
            pf_free(found->points[sweep][quantity]);
}

bool audit_passes(const audit *found)
{
    bool passes = true;
    for (const suite_result *one = found->suites; one < found->suites + SUITE_COUNT; one++)
        for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
            passes &= !one->bits_differ && one->scores[quantity].wrong == 0;
    return passes;
}
