#include "engine/case/names.h"

#include <strings.h>

static const pf_key inlet_keys[] = {
    {"NAME", PF_VALUE_EXPRESSION, .example = "1", .takes_any_name = true}, {0}};

static const pf_key species_keys[] = {{"name", PF_VALUE_TEXT, .example = "dye"},
                                      {"diffusivity", PF_VALUE_NOT_NEGATIVE, .example = "1.0e-9"},
                                      {"initial", PF_VALUE_EXPRESSION, .example = "0"},
                                      {"inlets", PF_VALUE_MAP, inlet_keys, "{x_min: 1}",
                                       .most = PF_FACE_COUNT + PF_MAX_BODIES + PF_MAX_PORTS},
                                      {"absorption", PF_VALUE_NOT_NEGATIVE, .example = "40"},
                                      {"photolysis", PF_VALUE_NOT_NEGATIVE, .example = "0.3"},
                                      {0}};

const pf_key pf_species_item = {
    .type = PF_VALUE_MAP, .inner = species_keys, .example = "{name: dye, inlets: {x_min: 1}}"};

/* What varies is checked where it applies, by the kernels. */
static pf_status read_concentration(const pf_spec *spec, const pf_node *node, pf_expression *value)
{
    PF_TRY(pf_read_expression(spec, node, value));
    const double number = pf_expression_is_constant(value) ? value->code->number : 0;
    if (number >= 0 && number <= PF_MOST_CONCENTRATION)
        return PF_OK;
    return PF_REFUSE(node, "%g is no concentration; give one from 0 to %g", number,
                     PF_MOST_CONCENTRATION);
}

static pf_status find_inlet(const pf_spec *spec, const pf_node *entry, int *surface)
{
    pf_guess guess = {.written = entry->key};
    for (*surface = 0; *surface < pf_surface_count(spec); ++*surface) {
        const char *name = pf_surface_name(spec, *surface);
        const pf_face_spec *flow = pf_surface_flow(spec, *surface);
        const bool blows = flow->feeds || (!flow->drains && pf_surface_moves(spec, *surface));
        if ((*surface < PF_FACE_COUNT ? strcasecmp : strcmp)(name, entry->key) == 0)
            return blows ? PF_OK
                         : PF_REFUSE(entry,
                                     "nothing flows in through %s, which has no velocity; name an "
                                     "inlet, or give it a velocity",
                                     pf_quoted(name).text);
        if (blows)
            pf_guess_offer(&guess, name);
    }
    if (guess.all.text[0] == '\0')
        return PF_REFUSE(entry,
                         "the case has no inlet; make a face or a port one, or remove this entry");
    return PF_REFUSE(entry, "the case has no inlet %s; %s", pf_quoted(entry->key).text,
                     pf_guess_advice(&guess).text);
}

static pf_status read_inlets(const pf_spec *spec, const pf_node *map, pf_species_spec *species)
{
    const int count = (int)pf_node_count(map);
    PF_TRY(PF_NEW(species->inlets, count));
    species->inlet_count = count;
    for (int i = 0; i < count; i++) {
        const pf_node *entry = map->children.items[i];
        PF_TRY(find_inlet(spec, entry, &species->inlets[i].surface));
        for (int k = 0; k < i; k++)
            if (species->inlets[k].surface == species->inlets[i].surface)
                return PF_REFUSE(entry, "this inlet is named twice; keep one");
        PF_TRY(read_concentration(spec, entry, &species->inlets[i].value));
    }
    return PF_OK;
}

static pf_status read_species(pf_spec *spec, const pf_node *item, pf_species_spec *species)
{
    PF_TRY(pf_read_name(item, "species", &species->name));
    for (const pf_species_spec *other = spec->species; other < species; other++)
        if (strcmp(other->name, species->name) == 0)
            return PF_REFUSE(item, "the name %s is taken by species.%td; give each species its own",
                             pf_quoted(species->name).text, other - spec->species);
    species->diffusivity = pf_node_number(item, "diffusivity", 0);
    species->absorption = pf_node_number(item, "absorption", 0);
    species->photolysis = pf_node_number(item, "photolysis", 0);
    PF_TRY(read_concentration(spec, pf_node_find(item, "initial"), &species->initial));
    PF_TRY(read_inlets(spec, pf_node_find(item, "inlets"), species));
    return pf_node_place(item, &species->place);
}

pf_status pf_read_species(pf_spec *spec, const pf_node *root, const pf_node *section)
{
    const int count = (int)pf_node_count(section);
    PF_TRY(PF_NEW(spec->species, count));
    spec->species_count = count;
    for (int i = 0; i < count; i++) {
        const pf_node *item = section->children.items[i];
        PF_TRY(read_species(spec, item, &spec->species[i]));
        if (spec->species[i].photolysis > 0 && !pf_node_find(root, "light"))
            PF_TRY(pf_spec_warn(spec, pf_node_find(item, "photolysis"),
                                "the case has no light, so nothing decays; add light.sources"));
    }
    return PF_OK;
}
