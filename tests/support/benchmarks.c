#include "tests/support/benchmarks.h"

static double error_of(const char *name, double got, double published)
{
    const double error = got / published - 1;
    print_message("%s: %.6f, published %.6f, off by %+.3f %%\n", name, got, published, 100 * error);
    return error;
}

/* The finest level holds the near wake, where the vortices form. The inflow rises over ten
 * diameters of flow. Callers halve the lattice speed with the cell. */
static pf_simulation *start_channel(int across, double lattice_speed, double speed,
                                    double diameters)
{
    return start_flow(
        "domain: {size: [2.2, 0.41], cell: %.17g}\nfluid: {viscosity: 0.001}\n"
        "reference: {speed: %g, length: 0.1}\ntime: {end: %g, lattice_speed: %g}\n"
        "faces:\n"
        "  x_min: {type: inlet, velocity: ['%g*6*y*(0.41-y)/0.41^2*sin(pi/2*min(%g*t, 1))^2', 0]}\n"
        "  x_max: outlet\n"
        "bodies: [{name: cylinder, shape: circle, center: [0.2, 0.2], radius: 0.05}]\n"
        "refine:\n"
        "  - {level: 1, min: [0.08, 0.08], max: [0.7, 0.33]}\n"
        "  - {level: 2, min: [0.12, 0.12], max: [0.4, 0.28]}\n"
        "probes: [{name: front, at: [0.15, 0.2]}, {name: back, at: [0.25, 0.2]}]\n"
        "output: {sample_every_steps: 1}\n",
        0.4 / across, speed, diameters * 0.1 / speed, lattice_speed, speed, speed);
}

static benchmark_errors steady_errors(pf_simulation *simulation, benchmark_errors published)
{
    run_to_end(simulation);
    const pf_force force = force_of(simulation, "cylinder");
    const double drop =
        probe_of(simulation, "front").pressure - probe_of(simulation, "back").pressure;
    pf_simulation_destroy(simulation);
    benchmark_errors errors = {0};
    errors.drag = error_of("drag", force.drag, published.drag);
    errors.lift = error_of("lift", force.lift, published.lift);
    errors.pressure_drop = error_of("pressure drop", drop, published.pressure_drop);
    return errors;
}

/* Values by Nabh (1998). */
benchmark_errors steady_cylinder(int across)
{
    return steady_errors(start_channel(across, 2.0 / across, 0.2, 60),
                         (benchmark_errors){5.579535, 0.010619, 0.117520, 0});
}

/* Values by the FeatFlow group. The period is the time between the lift's rises through zero. The
 * lift drives sound across the channel, so this case needs half the Mach number of a steady one. */
benchmark_errors shedding_cylinder(int across)
{
    pf_simulation *simulation = start_channel(across, 1.0 / across, 1, 80);
    const double time_step = pf_plan_describe(pf_simulation_plan(simulation))->time_step;
    run_to_end(simulation);
    pf_force before = force_of(simulation, "cylinder");
    pf_force peak = before;
    assert_ok(pf_simulation_step(simulation, (int64_t)(2 / time_step)));
    double rises[16] = {0};
    int count = 0;
    for (int64_t k = 0; k < pf_simulation_sample_count(simulation) && count < 16; k++) {
        pf_force now;
        assert_ok(pf_simulation_sample(simulation, k, NULL, &now, NULL));
        peak.drag = fmax(peak.drag, now.drag);
        peak.lift = fmax(peak.lift, now.lift);
        if (before.lift < 0 && now.lift >= 0)
            rises[count++] = ((double)k - now.lift / (now.lift - before.lift)) * time_step;
        before = now;
    }
    pf_simulation_destroy(simulation);
    assert_in_range(count, 5, 7);
    benchmark_errors errors = {0};
    errors.drag = error_of("peak drag", peak.drag, 3.22739);
    errors.lift = error_of("peak lift", peak.lift, 0.98657);
    errors.strouhal =
        error_of("Strouhal number",
                 0.1 * (count - 1) / (rises[count > 0 ? count - 1 : 0] - rises[0]), 0.30184);
    return errors;
}

/* Values by Braack and Richter (2006). The patches reach both side walls. */
benchmark_errors cylinder_in_duct(int across)
{
    pf_simulation *simulation = start_flow(
        "domain: {size: [2.5, 0.41, 0.41], cell: %.17g}\nfluid: {viscosity: 0.001}\n"
        "reference: {speed: 0.2, length: 0.1, area: 0.041}\ntime: {end: 25, lattice_speed: %g}\n"
        "faces:\n"
        "  x_min: {type: inlet, velocity:\n"
        "          ['7.2*y*z*(0.41-y)*(0.41-z)/0.41^4*sin(pi/2*min(t/5, 1))^2', 0, 0]}\n"
        "  x_max: outlet\n"
        "bodies:\n"
        "  - {name: cylinder, shape: cylinder, from: [0.5, 0.2, 0], to: [0.5, 0.2, 0.41],\n"
        "     radius: 0.05}\n"
        "refine:\n"
        "  - {level: 1, min: [0.38, 0.08, 0], max: [0.8, 0.33, 0.41]}\n"
        "  - {level: 2, around: cylinder, distance: 0.02}\n"
        "probes: [{name: front, at: [0.45, 0.2, 0.205]}, {name: back, at: [0.55, 0.2, 0.205]}]\n",
        0.4 / across, 2.0 / across);
    return steady_errors(simulation, (benchmark_errors){6.185333, 0.009401, 0.171007, 0});
}
