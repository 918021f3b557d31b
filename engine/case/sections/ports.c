#include "engine/case/names.h"

#include "kernels_src/shape.h"

enum { INLET, OUTLET };
enum { TIMES_SAMPLED = 97, STEPS_WITHOUT_END = 1000 };
static const char *const types[] = {"inlet", "outlet", NULL};
static const char *const profiles[] = {"plug", "developed", NULL};

static const pf_key size_item = {.type = PF_VALUE_POSITIVE, .example = "0.04"};

static const pf_key port_keys[] = {
    {"name", PF_VALUE_TEXT, .example = "feed"},
    {"type", PF_VALUE_WORD, .example = "inlet", .words = types},
    PF_POINT_KEY("center"),
    {"normal", PF_VALUE_VECTOR, &pf_number_item, .example = "[1, 0, 0]"},
    {"radius", PF_VALUE_POSITIVE, .example = "0.02", .excludes = "size"},
    {"size", PF_VALUE_LIST, &size_item, "[0.04] in 2D, or [0.04, 0.02] in 3D", .most = 3,
     .excludes = "radius"},
    {"across", PF_VALUE_VECTOR, &pf_number_item, .example = "[0, 1, 0]"},
    {"flow_rate", PF_VALUE_EXPRESSION, .example = "1.0e-3"},
    {"profile", PF_VALUE_WORD, .example = "developed", .words = profiles},
    {"pressure", PF_VALUE_EXPRESSION, .example = "0"},
    {"absorb", PF_VALUE_BOOLEAN, .example = "true"},
    {0}};

const pf_key pf_port_item = {
    .type = PF_VALUE_MAP,
    .inner = port_keys,
    .example = "{type: inlet, center: [0, 0.5], normal: [1, 0], radius: 0.1, flow_rate: 0.2}"};

static pf_status read_name(const pf_spec *spec, const pf_node *item, pf_port_spec *port)
{
    PF_TRY(pf_read_name(item, "port", &port->name));
    bool taken = false;
    for (int s = PF_FACE_COUNT; s < pf_port_surface(spec, (int)item->index); s++)
        taken |= strcmp(pf_surface_name(spec, s), port->name) == 0;
    for (int p = 0; p < spec->probe_count; p++)
        taken |= strcmp(spec->probes[p].name, port->name) == 0;
    return taken ? PF_REFUSE(item, "the name %s is taken; give each body, probe and port its own",
                             pf_quoted(port->name).text)
                 : PF_OK;
}

static pf_status read_size(const pf_spec *spec, const pf_node *item, pf_port_spec *port)
{
    const pf_node *size = pf_node_find(item, "size");
    if (!size || spec->dimensions == 2)
        PF_TRY(pf_forbid_key(item, "across", "a port that is no rectangle"));
    if (!size)
        PF_TRY(pf_require_key(item, port_keys, "radius"));
    if (size && pf_node_count(size) != (size_t)spec->dimensions - 1) {
        PF_TRY(pf_refuse_decimal_comma(size));
        return PF_REFUSE(size, "give %s",
                         spec->dimensions == 3 ? "the rectangle's two sides"
                                               : "one item, since a port is a segment in 2D");
    }
    port->radius = pf_node_number(item, "radius", 0);
    for (int k = 0; k < spec->dimensions - 1; k++) {
        port->size[k] = size ? size->children.items[k]->number : 2 * port->radius;
        if (port->size[k] > 1e8 * spec->cell)
            return PF_REFUSE(item, "it is more than 1e8 cells wide; check its unit");
    }
    if (spec->dimensions == 2)
        port->radius = port->size[0] / 2;
    return PF_OK;
}

/* Unless `across` says otherwise, the first side runs along x, or along y if the port faces x. */
static pf_status read_axes(const pf_spec *spec, const pf_node *item, pf_port_spec *port)
{
    PF_TRY(pf_require_key(item, port_keys, "normal"));
    PF_TRY(pf_read_direction(spec, item, "normal", port->normal));
    pf_point across = {{0, 0, 0}};
    across.at[fabs(port->normal[0]) > fmax(fabs(port->normal[1]), fabs(port->normal[2]))] = 1;
    if (pf_node_find(item, "across"))
        PF_TRY(pf_read_direction(spec, item, "across", across.at));
    (void)pf_split_along(port->normal, &across);
    if (pf_length(across) < 1e-6)
        return PF_REFUSE(item, "`across` runs along the port's normal, %s; lay it in its plane",
                         pf_point_text(spec, port->normal).text);
    across = pf_scaled(across, 1 / pf_length(across));
    memcpy(port->across, across.at, sizeof port->across);
    return PF_OK;
}

static pf_status read_flow_rate(const pf_spec *spec, const pf_node *node, pf_expression *rate)
{
    PF_TRY(pf_read_expression(spec, node, rate));
    for (int i = 0; i < rate->length; i++)
        if (rate->code[i].operation >= PF_OP_X && rate->code[i].operation <= PF_OP_Z)
            return PF_REFUSE(node, "a flow rate is that of the whole port, so it may depend only "
                                   "on t; `profile` spreads it");
    if (pf_expression_is_constant(rate) && rate->code->number < 0)
        return PF_REFUSE(node, "%g is negative; the port's type gives the flow's direction",
                         rate->code->number);
    return PF_OK;
}

static bool is_pressure_inlet(const pf_node *item)
{
    return pf_node_number(item, "type", OUTLET) == INLET && pf_node_find(item, "pressure");
}

static pf_status read_flow(const pf_spec *spec, const pf_node *item, bool driven_by_pressure,
                           pf_port_spec *port)
{
    PF_TRY(pf_require_key(item, port_keys, "type"));
    const pf_node *rate = pf_node_find(item, "flow_rate");
    pf_face_spec *flow = &port->flow;
    flow->feeds = pf_node_number(item, "type", OUTLET) == INLET;
    flow->drains = !flow->feeds;
    flow->type = rate ? PF_FACE_INLET : PF_FACE_OUTLET;
    flow->has_velocity = rate != NULL;
    flow->absorbs = !rate && pf_node_number(item, "absorb", !driven_by_pressure) != 0;
    port->developed = pf_node_number(item, "profile", 0) != 0;
    if (rate) {
        PF_TRY(pf_forbid_key(item, "pressure", "a port with a flow_rate"));
        PF_TRY(pf_forbid_key(item, "absorb", "a port with a flow_rate"));
    } else if (flow->feeds && !is_pressure_inlet(item)) {
        return PF_REFUSE(item, "nothing drives this inlet; give it a `flow_rate` or a `pressure`");
    } else {
        PF_TRY(pf_forbid_key(item, "profile", "a port without a flow_rate"));
    }
    PF_TRY(read_flow_rate(spec, rate, &port->flow_rate));
    PF_TRY(pf_read_pressure(spec, item, &flow->pressure));
    return pf_node_place(item, &flow->place);
}

typedef struct {
    double time;
    double sums[2]; /* of the inlets' flow rates, and of the outlets' */
} balance;

static balance balance_at(const pf_spec *spec, double time)
{
    balance found = {.time = time};
    for (int k = 0; k < spec->port_count; k++) {
        const pf_port_spec *port = &spec->ports[k];
        found.sums[port->flow.drains] += pf_expression_value(&port->flow_rate, port->center, time);
    }
    return found;
}

static double gap_of(balance found)
{
    return fabs(found.sums[INLET] - found.sums[OUTLET]);
}

/* The worst of some steps from the first to the last, or one without a gap if rounding explains it.
 */
static balance worst_balance(const pf_spec *spec)
{
    const double steps = spec->steps > 0 ? (double)spec->steps : STEPS_WITHOUT_END;
    balance worst = {0};
    double largest = 0;
    for (int t = 0; t <= TIMES_SAMPLED; t++) {
        const balance now =
            balance_at(spec, (floor((steps - 1) * t / TIMES_SAMPLED) + 0.5) * spec->time_step);
        if (!isfinite(gap_of(now)))
            continue;
        largest = fmax(largest, fabs(now.sums[INLET]));
        if (gap_of(now) >= gap_of(worst))
            worst = now;
    }
    return gap_of(worst) > 1e-6 * largest ? worst : (balance){0};
}

/* Where flow rates are all that enters and leaves, constant ones must cancel. Others may be meant
 * to compress the fluid for a while. */
static pf_status check_balance(pf_spec *spec, const pf_node *section)
{
    static const char advice[] = "and nothing takes up the difference; make them equal, or give "
                                 "one outlet a `pressure` in place of its `flow_rate`";
    bool is_constant = true;
    for (int s = 0; s < pf_surface_count(spec); s++) {
        const pf_port_spec *port = pf_surface_port(spec, s);
        if (pf_holds_pressure(pf_surface_flow(spec, s)) || (!port && pf_surface_moves(spec, s)))
            return PF_OK;
        is_constant &= !port || pf_expression_is_constant(&port->flow_rate);
    }
    const balance worst = worst_balance(spec);
    if (!pf_has_outlet(spec) || gap_of(worst) == 0)
        return PF_OK;
    if (is_constant)
        return PF_REFUSE(section, "%.9g flows in and %.9g flows out, %s", worst.sums[INLET],
                         worst.sums[OUTLET], advice);
    return pf_spec_warn(spec, section, "at time %g, %.9g flows in and %.9g flows out, %s",
                        worst.time, worst.sums[INLET], worst.sums[OUTLET], advice);
}

pf_status pf_read_ports(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    (void)root;
    const int count = (int)pf_node_count(section);
    PF_TRY(PF_NEW(spec->ports, count));
    spec->port_count = count;
    bool driven_by_pressure = false;
    for (int i = 0; i < count; i++)
        driven_by_pressure |= is_pressure_inlet(section->children.items[i]);
    for (int i = 0; i < count; i++) {
        const pf_node *item = section->children.items[i];
        pf_port_spec *port = &spec->ports[i];
        PF_TRY(read_name(spec, item, port));
        PF_TRY(read_flow(spec, item, driven_by_pressure, port));
        PF_TRY(pf_require_key(item, port_keys, "center"));
        PF_TRY(pf_read_position(spec, item, "center", port->center));
        PF_TRY(read_size(spec, item, port));
        PF_TRY(read_axes(spec, item, port));
    }
    return check_balance(spec, section);
}
