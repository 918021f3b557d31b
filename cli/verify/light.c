#include "cli/verify/light.h"

#include "engine/case/text.h"
#include "engine/plan/plan.h"
#include "oracle/light.h"

#include <patchflow/fields.h>
#include <patchflow/species.h>

/* FP32 holds a depth of 80 to 4e-6, and less light than that counts as none. */
static const double LIMIT = 1e-5, DARK = 1e-30;

typedef struct {
    pf_simulation *simulation;
    const pf_spec *spec;
    int64_t most;
    pf_box boxes[PF_MAX_LEVELS];
    uint8_t *kinds[PF_MAX_LEVELS];
    double *attenuations[PF_MAX_LEVELS];
    double *values; /* of any level */
    float *pixels;
    oracle_body *bodies;
    oracle_material *materials;
    oracle_geometry geometry;
    oracle_source sources[PF_MAX_SOURCES];
    oracle_light light;
    double brightest; /* of the sources' powers */
    double worst;
} comparison;

static double attenuation_at(const void *context, const double at[3])
{
    const comparison *job = context;
    for (int level = 0; level < job->spec->levels; level++) {
        const pf_box *box = &job->boxes[level];
        int64_t index = 0;
        for (int a = 2; a >= 0 && index >= 0; a--) {
            const int64_t cell = (int64_t)floor(ldexp(at[a], level)) - box->min[a];
            index = cell < 0 || cell >= box->size[a] ? -1 : index * box->size[a] + cell;
        }
        if (index >= 0 && job->kinds[level][index] == PF_CELL_LIVE)
            return job->attenuations[level][index];
    }
    return 0;
}

static pf_status read_level(comparison *job, const char *field, int level)
{
    return pf_simulation_read_field(job->simulation, field, level, &job->boxes[level], job->values,
                                    (size_t)box_cells(&job->boxes[level]));
}

static pf_status read_attenuations(comparison *job)
{
    const pf_spec *spec = job->spec;
    const pf_plan *plan = pf_simulation_plan(job->simulation);
    int64_t largest = 0;
    for (int l = 0; l < spec->levels; l++) {
        job->boxes[l] = pf_plan_level(plan, l)->bounds;
        largest = box_cells(&job->boxes[l]) > largest ? box_cells(&job->boxes[l]) : largest;
    }
    PF_TRY(PF_NEW(job->values, largest));
    for (int l = 0; l < spec->levels; l++) {
        const int64_t cells = box_cells(&job->boxes[l]);
        PF_TRY(PF_NEW(job->kinds[l], cells));
        PF_TRY(PF_NEW(job->attenuations[l], cells));
        PF_TRY(pf_plan_cell_kinds(plan, l, &job->boxes[l], job->kinds[l]));
        for (const pf_species_spec *one = spec->species; one != spec->species + spec->species_count;
             one++) {
            PF_TRY(read_level(job, pf_phrase_of("species.%s", one->name).text, l));
            for (int64_t k = 0; k < cells; k++)
                job->attenuations[l][k] += one->absorption * spec->cell * job->values[k];
        }
    }
    return PF_OK;
}

static void to_cells(const pf_spec *spec, const double at[3], double cells[3])
{
    for (int a = 0; a < 3; a++)
        cells[a] = (at[a] - spec->origin[a]) / spec->cell;
}

static pf_status translate_bodies(comparison *job)
{
    const pf_spec *spec = job->spec;
    PF_TRY(PF_NEW(job->bodies, spec->body_count));
    PF_TRY(PF_NEW(job->materials, spec->body_count));
    for (int k = 0; k < spec->body_count; k++) {
        const pf_body_spec *body = &spec->bodies[k];
        job->bodies[k] = reference_body(spec, body);
        job->materials[k] = (oracle_material){body->transparent, body->absorption * spec->cell,
                                              body->transmittance};
    }
    oracle_case shapes = {
        .dimensions = spec->dimensions, .bodies = job->bodies, .body_count = spec->body_count};
    memcpy(shapes.cells, spec->cells, sizeof shapes.cells);
    for (int face = 0; face < ORACLE_FACES; face++)
        shapes.faces[face].type = spec->faces[face].type;
    return oracle_geometry_build(&job->geometry, &shapes)
               ? PF_OK
               : PF_FAIL(PF_ERROR_HOST_MEMORY, "out of host memory for the reference");
}

static pf_status translate_light(comparison *job)
{
    const pf_spec *spec = job->spec;
    for (int k = 0; k < spec->light.source_count; k++) {
        const pf_source_spec *given = &spec->light.sources[k];
        oracle_source *source = &job->sources[k];
        *source = (oracle_source){.type = given->info.type, .points = given->points};
        memcpy(source->direction, given->info.direction, sizeof source->direction);
        to_cells(spec, given->info.from, source->from);
        to_cells(spec, given->info.to, source->to);
        PF_TRY(pf_simulation_power(job->simulation, given->name, &source->power));
        source->power *= given->info.adds_fluence ? 1 : 0;
        source->power /= source->type == PF_SOURCE_BEAM ? 1 : pow(spec->cell, spec->dimensions - 1);
        job->brightest = fmax(job->brightest, source->power);
    }
    PF_TRY(translate_bodies(job));
    job->light = (oracle_light){
        .dimensions = spec->dimensions,
        .levels = spec->levels,
        .size = {(double)spec->cells[0], (double)spec->cells[1], (double)spec->cells[2]},
        .absorption = spec->light.absorption * spec->cell,
        .geometry = &job->geometry,
        .materials = job->materials,
        .sources = job->sources,
        .source_count = spec->light.source_count,
        .attenuation = attenuation_at,
        .context = job};
    return PF_OK;
}

/* NaN stays. */
static void note(comparison *job, double got, double expected, double least)
{
    const double difference =
        got == expected ? 0 : fabs(got - expected) / fmax(fabs(expected), least);
    if (!isnan(job->worst) && !(difference <= job->worst))
        job->worst = difference;
}

/* Spreads `most` indices evenly, by an odd step so that they fall in all columns. */
static int64_t stride_for(int64_t count, int64_t most)
{
    return count / most | 1;
}

static pf_status compare_cells(comparison *job, int level)
{
    const int64_t cells = box_cells(&job->boxes[level]);
    PF_TRY(read_level(job, "fluence_rate", level));
    for (int64_t k = 0; k < cells; k += stride_for(cells, job->most)) {
        int64_t cell[3];
        double center[3] = {0, 0, 0};
        box_position(&job->boxes[level], k, cell);
        for (int a = 0; a < job->spec->dimensions; a++)
            center[a] = ldexp((double)cell[a] + 0.5, -level);
        if (job->kinds[level][k] == PF_CELL_LIVE)
            note(job, job->values[k], oracle_fluence_in(&job->light, level, center),
                 DARK * fmax(job->brightest, 1));
    }
    return PF_OK;
}

static pf_status compare_probe(comparison *job, const pf_probe_spec *probe)
{
    double got = 0;
    double at[3];
    to_cells(job->spec, probe->at, at);
    for (int a = 0; a < 3; a++)
        at[a] = fmin(at[a], nextafter(job->light.size[a], 0));
    PF_TRY(pf_simulation_quantity(job->simulation, probe->name, "fluence_rate", PF_LAST, &got));
    note(job, got, oracle_fluence_at(&job->light, at), DARK * fmax(job->brightest, 1));
    return PF_OK;
}

/* A ray along a face may take the cells on either side, so it has two right depths. */
static void compare_pixel(comparison *job, const pf_detector_spec *detector, int64_t pixel)
{
    const pf_detector_info *info = &detector->info;
    const int64_t indices[2] = {pixel % info->pixels[0], pixel / info->pixels[0]};
    const double got = -(double)job->pixels[pixel];
    double nearest = NAN;
    for (int side = 0; side < 4; side++) {
        double at[3] = {info->center[0], info->center[1], info->center[2]};
        for (int k = 0; k < 2; k++) {
            const double offset =
                (((double)indices[k] + 0.5) / info->pixels[k] - 0.5) * info->size[k];
            for (int a = 0; a < 3; a++)
                at[a] += (offset + (side >> k & 1 ? 1e-11 : -1e-11) * job->spec->cell) *
                         info->axes[k][a];
        }
        to_cells(job->spec, at, at);
        const double depth = oracle_depth_at(&job->light, &job->sources[detector->source], at);
        if (side == 0 || depth == got || fabs(depth - got) < fabs(nearest - got))
            nearest = depth;
    }
    note(job, got, nearest, 1e-3);
}

static pf_status compare_detector(comparison *job, const pf_detector_spec *detector)
{
    const int64_t count = (int64_t)detector->info.pixels[0] * detector->info.pixels[1];
    pf_free(job->pixels);
    PF_TRY(PF_NEW(job->pixels, count));
    float *const values[PF_DETECTOR_OUTPUTS] = {[PF_DETECTOR_LOG_TRANSMISSION] = job->pixels};
    PF_TRY(pf_simulation_read_detector(job->simulation, detector->name, values, (size_t)count));
    for (int64_t k = 0; k < count; k += stride_for(count, job->most))
        compare_pixel(job, detector, k);
    return PF_OK;
}

static pf_status compare(comparison *job)
{
    const pf_spec *spec = job->spec;
    const int64_t steps = pf_simulation_steps(job->simulation);
    PF_TRY(read_attenuations(job));
    PF_TRY(translate_light(job));
    for (int l = 0; l < spec->levels && spec->has_fluence && steps % spec->light.every == 0; l++)
        PF_TRY(compare_cells(job, l));
    for (int k = 0; k < spec->probe_count && spec->has_fluence && steps > 0; k++)
        PF_TRY(compare_probe(job, &spec->probes[k]));
    for (int k = 0; k < spec->light.detector_count; k++)
        PF_TRY(compare_detector(job, &spec->light.detectors[k]));
    return PF_OK;
}

pf_status light_compare(pf_simulation *simulation, int64_t most, finding *found)
{
    comparison job = {
        .simulation = simulation, .spec = pf_simulation_plan(simulation)->spec, .most = most};
    const pf_status status = compare(&job);
    *found = (finding){job.worst, LIMIT};
    oracle_geometry_release(&job.geometry);
    for (int l = 0; l < PF_MAX_LEVELS; l++) {
        pf_free(job.kinds[l]);
        pf_free(job.attenuations[l]);
    }
    pf_free(job.values);
    pf_free(job.pixels);
    pf_free(job.bodies);
    pf_free(job.materials);
    return status;
}
