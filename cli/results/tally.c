#include "cli/results/tally.h"

#include "cli/console.h"
#include "cli/results/frequency.h"

#include <math.h>
#include <stdlib.h>

/* A side force that swings by less than this share of the whole force counts as steady. */
static const double steady_share = 1e-3;

int tally_create(tally *totals, const pf_plan_info *plan)
{
    totals->plan = plan;
    totals->bodies = calloc((size_t)plan->bodies + 1, sizeof *totals->bodies);
    totals->probes = calloc((size_t)plan->probes + 1, sizeof *totals->probes);
    return totals->bodies != NULL && totals->probes != NULL ? EXIT_DONE : EXIT_OUT_OF_MEMORY();
}

void tally_release(tally *totals)
{
    free(totals->bodies);
    free(totals->probes);
}

static void add_vector(statistic running[3], const double vector[3], bool counts)
{
    for (int axis = 0; axis < 3; axis++)
        statistic_add(&running[axis], vector[axis], counts);
}

static void add_reading(tally *totals, const reading *values, bool counts)
{
    for (int index = 0; index < totals->plan->bodies; index++) {
        body_tally *body = &totals->bodies[index];
        const pf_force *force = &values->forces[index];
        statistic_add(&body->drag, force->drag, counts);
        statistic_add(&body->lift, force->lift, counts);
        add_vector(body->force, force->force, counts);
        add_vector(body->torque, force->torque, counts);
        for (int axis = 1; counts && axis < totals->plan->dimensions; axis++)
            history_add(&body->side_force[axis - 1], force->force[axis]);
    }
    for (int index = 0; index < totals->plan->probes; index++) {
        statistic_add(&totals->probes[index].pressure, values->probes[index].pressure, counts);
        add_vector(totals->probes[index].velocity, values->probes[index].velocity, counts);
    }
}

void tally_add_sample(tally *totals, const reading *sample)
{
    const bool counts = sample->step >= totals->plan->average_from;
    add_reading(totals, sample, counts);
    totals->samples += counts;
}

void tally_add_final(tally *totals, const reading *final)
{
    add_reading(totals, final, totals->samples == 0);
}

double tally_strouhal(const tally *totals, int body)
{
    const pf_plan_info *plan = totals->plan;
    const body_tally *record = &totals->bodies[body];
    double swing[3];
    double largest = 0;
    for (int axis = 0; axis < 3; axis++) {
        const statistic_values force = statistic_read(&record->force[axis]);
        swing[axis] = force.max - force.min;
        largest = fmax(largest, fmax(fabs(force.min), fabs(force.max)));
    }
    const history *side = &record->side_force[swing[2] > swing[1] ? 1 : 0];
    const double interval = (double)plan->sample_every * plan->time_step;
    const double frequency = frequency_of(side, steady_share * largest) / interval;
    return frequency * plan->reference_length / plan->reference_speed;
}
