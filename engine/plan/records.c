/* The case's physical values in the form that kernels read, and the units of what they measure. */
#include "engine/plan/plan.h"

enum { SAMPLE_RING_VALUES = 1 << 15, LEAST_SAMPLE_ROWS = 16 };

static double tau_of(const pf_spec *spec, int index)
{
    return 0.5 + 3 * spec->viscosity * (spec->time_step / spec->cell) /
                     (spec->cell * pf_level_scale(index));
}

void pf_fill_level_record(const pf_spec *spec, int index, pf_level_record *record)
{
    const double scale = pf_level_scale(index);
    const double to_speed = spec->time_step / spec->cell;
    *record = (pf_level_record){.refinement = scale,
                                .cell = spec->cell * scale,
                                .time_step = spec->time_step * scale,
                                .to_lattice_speed = to_speed,
                                .to_lattice_pressure = to_speed * to_speed / spec->density};
    record->fluid.omega = (float)(1 / tau_of(spec, index));
    record->turbulence = pf_level_turbulence(spec, index, tau_of(spec, index));
    record->fluid.compressible = spec->incompressible ? 0 : 1;
    for (int a = 0; a < 3; a++)
        record->fluid.acceleration[a] =
            (float)(spec->acceleration[a] * to_speed * record->time_step);
}

const pf_expression *pf_surface_expression(const pf_spec *spec, int surface, int code)
{
    const int body = surface - PF_FIRST_BODY;
    const bool pressure = code == PF_PRESSURE_CODE;
    if (body < 0)
        return pressure ? &spec->faces[surface].pressure : &spec->faces[surface].velocity[code];
    if (body < spec->body_count)
        return pressure ? NULL : &spec->bodies[body].velocity[code];
    return pressure ? &spec->initial_pressure : &spec->initial_velocity[code];
}

pf_status pf_plan_add_code(pf_plan *plan, const pf_expression *expression, pf_code *code)
{
    *code = (pf_code){(int32_t)plan->code.count, expression->length};
    for (int i = 0; i < expression->length; i++)
        PF_TRY(PF_APPEND(&plan->code, expression->code[i]));
    return PF_OK;
}

/* A memory of four crossings by sound damps a duct's slowest mode about critically. One crossing
 * suits a round wave from the middle of an open domain. */
static pf_outlet face_outlet(const pf_spec *spec, int face)
{
    const bool far = spec->faces[face].type == PF_FACE_FAR_FIELD;
    const double crossing = sqrt(3) * (double)spec->cells[face / 2];
    pf_outlet outlet = {.rate = (far ? 1 : 0.25) / crossing,
                        .absorbs = spec->faces[face].absorbs,
                        .has_stream = far};
    outlet.outward[face / 2] = face % 2 ? 1 : -1;
    return outlet;
}

static pf_status fill_surface(pf_plan *plan, int index)
{
    const pf_spec *spec = plan->spec;
    const int body = index - PF_FIRST_BODY;
    const bool is_body = body >= 0 && body < spec->body_count;
    pf_surface *surface = &plan->surfaces[index];
    memcpy(surface->origin, is_body ? spec->bodies[body].center : spec->origin,
           sizeof surface->origin);
    if (is_body)
        memcpy(surface->spin, spec->bodies[body].spin, sizeof surface->spin);
    surface->velocity_scale = 1;
    if (body < 0)
        surface->outlet = face_outlet(spec, index);
    for (int k = 0; k < PF_CODES_PER_SURFACE; k++) {
        const pf_expression *expression = pf_surface_expression(spec, index, k);
        if (expression)
            PF_TRY(pf_plan_add_code(plan, expression, &surface->codes[k]));
    }
    return PF_OK;
}

/* A level's sums are in its own lattice units, over all its steps within a level-0 step. */
static void fill_channels(pf_plan *plan)
{
    const pf_spec *spec = plan->spec;
    const double speed = spec->cell / spec->time_step;
    const double pressure = spec->density * speed * speed;
    const double force = pressure * spec->cell * (spec->dimensions == 3 ? spec->cell : 1);
    const double child = 1.0 / (1 << spec->dimensions);
    pf_channel *next = plan->channels;
    for (int k = 0; k < PF_BODY_CHANNELS * spec->body_count; k++) {
        const bool torque = k % PF_BODY_CHANNELS >= 3;
        *next++ = (pf_channel){.unit = torque ? force * spec->cell / PF_TORQUE_SCALE
                                              : force / PF_FORCE_SCALE,
                               .level_factor = torque ? child / 2 : child};
    }
    for (int k = 0; k < PF_PROBE_CHANNELS * spec->probe_count; k++) {
        const bool is_pressure = k % PF_PROBE_CHANNELS == 0;
        *next++ = (pf_channel){.unit = (is_pressure ? pressure / 3 : speed) / PF_FINE_SCALE,
                               .offset = is_pressure ? spec->ambient_pressure : 0,
                               .level_factor = 1};
    }
    plan->channels[plan->channel_count - 1] =
        (pf_channel){.unit = 1 / PF_FINE_SCALE, .level_factor = child};
}

static double closed_volume(const pf_plan *plan)
{
    for (int face = 0; face < PF_FACE_COUNT; face++)
        if (pf_domain_is_outlet(&plan->domain, face))
            return 0;
    double volume = 0;
    for (int l = plan->spec->levels - 1; l >= 0; l--)
        volume = volume / (1 << plan->spec->dimensions) +
                 (double)plan->levels[l].tables.routes.live_cells;
    return volume;
}

pf_status pf_plan_fill_records(pf_plan *plan)
{
    const pf_spec *spec = plan->spec;
    for (int l = 0; l < spec->levels; l++) {
        pf_fill_level_record(spec, l, &plan->levels[l].record);
        plan->levels[l].info.tau = tau_of(spec, l);
    }

    plan->surface_count = PF_FIRST_BODY + spec->body_count + 1;
    PF_TRY(PF_NEW(plan->surfaces, plan->surface_count));
    for (int s = 0; s < plan->surface_count; s++)
        PF_TRY(fill_surface(plan, s));

    pf_species_plan *species = &plan->species;
    species->first_channel = pf_probe_channel(spec, spec->probe_count);
    plan->channel_count = species->first_channel + species->stations * species->components + 1;
    PF_TRY(PF_NEW(plan->channels, plan->channel_count));
    fill_channels(plan);
    if (spec->sample_every > 0)
        plan->sample_rows = LEAST_SAMPLE_ROWS + SAMPLE_RING_VALUES / plan->channel_count;
    plan->closed_volume = closed_volume(plan);
    return PF_OK;
}
