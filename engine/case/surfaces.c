/* Faces, bodies and ports under one numbering. */
#include "engine/case/spec.h"

const pf_port_spec *pf_surface_port(const pf_spec *spec, int surface)
{
    const int port = surface - pf_port_surface(spec, 0);
    return port >= 0 && port < spec->port_count ? &spec->ports[port] : NULL;
}

const char *pf_surface_name(const pf_spec *spec, int surface)
{
    if (surface < PF_FACE_COUNT)
        return pf_face_name((pf_face)surface);
    const pf_port_spec *port = pf_surface_port(spec, surface);
    return port ? port->name : spec->bodies[surface - PF_FACE_COUNT].name;
}

const pf_face_spec *pf_surface_flow(const pf_spec *spec, int surface)
{
    static const pf_face_spec wall = {.type = PF_FACE_WALL};
    if (surface < PF_FACE_COUNT)
        return &spec->faces[surface];
    const pf_port_spec *port = pf_surface_port(spec, surface);
    return port ? &port->flow : &wall;
}

bool pf_surface_moves(const pf_spec *spec, int surface)
{
    const int body = surface - PF_FACE_COUNT;
    return body >= 0 && body < spec->body_count ? spec->bodies[body].has_velocity
                                                : pf_surface_flow(spec, surface)->has_velocity;
}

bool pf_has_outlet(const pf_spec *spec)
{
    for (int surface = 0; surface < pf_surface_count(spec); surface++)
        if (pf_surface_flow(spec, surface)->drains)
            return true;
    return false;
}
