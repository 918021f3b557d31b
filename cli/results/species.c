#include "cli/results/species.h"

#include "cli/advice.h"
#include "cli/console.h"
#include "cli/document.h"

#include <math.h>
#include <patchflow/species.h>
#include <string.h>

static const double MILLIJOULES_PER_SQUARE_CENTIMETRE = 10; /* in J/m² */

/* Corners of inlets and of moving walls keep the carrier within this factor of 1. */
static const double CARRIER_FACTOR = 1.5;

static json_t *describe_disinfection(const pf_plan *plan, const pf_disinfection *result)
{
    json_t *figures = json_pack("{so so so so so}", "flushed", document_number(result->flushed),
                                "survival", document_number(result->survival), "log_reduction",
                                document_number(result->log_reduction), "mean_dose",
                                document_number(result->mean_dose), "equivalent_dose",
                                document_number(result->equivalent_dose));
    if (strcmp(pf_plan_describe(plan)->units, "SI") != 0)
        return figures;
    figures = document_put(figures, "mean_dose_mj_cm2",
                           document_number(result->mean_dose / MILLIJOULES_PER_SQUARE_CENTIMETRE));
    return document_put(
        figures, "equivalent_dose_mj_cm2",
        document_number(result->equivalent_dose / MILLIJOULES_PER_SQUARE_CENTIMETRE));
}

static json_t *explain_unknown(const pf_quantity_info *at, const pf_disinfection *result,
                               bool is_fed)
{
    if (!is_fed)
        return json_sprintf("the survival of \"%s\" at %s is not known, as none was fed from "
                            "output.average_from on; start the averages while it is fed",
                            at->species, at->place);
    if (result->flushed < PF_FLUSHED)
        return json_sprintf(
            "the survival of \"%s\" at %s is not known, as the vessel is not flushed: from "
            "output.average_from on, %.1f %% of the feed had come through, and %.0f %% is needed; "
            "run longer, and start the averages after several residence times",
            at->species, at->place, 100 * fmax(0, result->flushed), 100 * PF_FLUSHED);
    if (result->flushed > 2 - PF_FLUSHED)
        return json_sprintf(
            "the survival of \"%s\" at %s is not known, as %.3g times its feed has come through "
            "from output.average_from on, and the rest was fed before; keep the feed steady, or "
            "start the averages before it changes",
            at->species, at->place, result->flushed);
    return json_sprintf("the survival of \"%s\" at %s is not known, as next to none of its feed "
                        "reaches that outlet; run longer if some should",
                        at->species, at->place);
}

static int read_outlets(species_results *results, pf_simulation *simulation, const char *species,
                        bool is_fed, json_t **outlets)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    for (int k = 0; pf_plan_quantity(plan, k) != NULL; k++) {
        const pf_quantity_info *at = pf_plan_quantity(plan, k);
        if (at->probe >= 0 || at->species == NULL || strcmp(at->species, species) != 0)
            continue;
        pf_disinfection result;
        EXIT_TRY(exit_code_of(pf_simulation_disinfection(simulation, species, at->place, &result)));
        *outlets = document_put(*outlets, at->place, describe_disinfection(plan, &result));
        if (isnan(result.survival))
            results->warnings =
                document_append(results->warnings, explain_unknown(at, &result, is_fed));
    }
    return EXIT_DONE;
}

static void review_carrier(species_results *results, const pf_species_totals *totals)
{
    if (totals->min_carrier * CARRIER_FACTOR >= 1 && totals->max_carrier <= CARRIER_FACTOR)
        return;
    results->warnings = document_append(
        results->warnings,
        json_sprintf("the species do not follow the flow everywhere: the density that carries them "
                     "ranges from %.2g to %.2g, and should be near 1; give each gap that the fluid "
                     "passes three cells or more, or close it",
                     totals->min_carrier, totals->max_carrier));
}

static int read_species(species_results *results, pf_simulation *simulation,
                        const pf_species_info *species)
{
    pf_species_totals totals;
    EXIT_TRY(exit_code_of(pf_simulation_species_totals(simulation, species->name, &totals)));
    json_t *figures =
        json_pack("{so so so so so}", "min", document_number(totals.min), "max",
                  document_number(totals.max), "total", document_number(totals.total), "inflow",
                  document_number(totals.inflow), "outflow", document_number(totals.outflow));
    if (species == pf_plan_species(pf_simulation_plan(simulation), 0))
        review_carrier(results, &totals);
    int code = EXIT_DONE;
    if (species->has_survival) {
        json_t *outlets = json_object();
        code = read_outlets(results, simulation, species->name, totals.inflow != 0, &outlets);
        figures = document_put(figures, "disinfection", outlets);
    }
    results->figures = document_put(results->figures, species->name, figures);
    return code;
}

int species_read(species_results *results, pf_simulation *simulation)
{
    const pf_plan *plan = pf_simulation_plan(simulation);
    if (pf_plan_species(plan, 0) == NULL)
        return EXIT_DONE;
    *results = (species_results){json_object(), json_array()};
    for (int k = 0; pf_plan_species(plan, k) != NULL; k++)
        EXIT_TRY(read_species(results, simulation, pf_plan_species(plan, k)));
    return results->figures == NULL ? EXIT_OUT_OF_MEMORY()
                                    : advice_print_warnings(json_incref(results->warnings));
}

json_t *species_add(json_t *summary, const species_results *results)
{
    if (results->figures == NULL || results->warnings == NULL)
        return summary;
    json_t *added = json_pack("{so}", "species", json_deep_copy(results->figures));
    const bool is_whole =
        json_object_update_recursive(summary, added) == 0 &&
        json_array_extend(json_object_get(summary, "warnings"), results->warnings) == 0;
    json_decref(added);
    if (is_whole)
        return summary;
    json_decref(summary);
    return NULL;
}

static void print_figure(const char *label, const json_t *value, const char *unit)
{
    if (json_is_number(value))
        console_print("  %-28s %11.6g%s\n", label, json_number_value(value), unit);
    else
        console_print("  %-28s %11s\n", label, "not known");
}

static void print_dose(const char *label, const json_t *figures, const char *key,
                       const char *si_key)
{
    const json_t *in_si = json_object_get(figures, si_key);
    print_figure(label, in_si ? in_si : json_object_get(figures, key), in_si ? " mJ/cm2" : "");
}

void species_print(json_t *species)
{
    json_t *outlets = json_object_get(species, "disinfection");
    for (void *at = json_object_iter(outlets); at != NULL;
         at = json_object_iter_next(outlets, at)) {
        const json_t *figures = json_object_iter_value(at);
        console_print("\n  at outlet %s\n", json_object_iter_key(at));
        print_figure("survival", json_object_get(figures, "survival"), "");
        print_figure("log reduction", json_object_get(figures, "log_reduction"), "");
        print_dose("mean dose", figures, "mean_dose", "mean_dose_mj_cm2");
        print_dose("reduction-equivalent dose", figures, "equivalent_dose",
                   "equivalent_dose_mj_cm2");
    }
}
