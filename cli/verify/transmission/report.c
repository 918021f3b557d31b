#include "cli/verify/transmission/report.h"

#include "cli/console.h"
#include "cli/document.h"

static const char *const input_names[ORACLE_INPUTS] = {
    "depth",        "beam",        "transmission_seed",
    "removed_seed", "counts_seed", "log_transmission_seed",
    "removed",      "counts",      "open_beam"};

static unsigned inputs_of(oracle_quantity quantity)
{
    return job_inputs(&(job){.quantities = ONLY(quantity)});
}

static const char *unit_of(oracle_quantity quantity)
{
    return oracle_is_gradient(quantity) ? "budgets" : "ULP";
}

static const char *bound_of(oracle_quantity quantity)
{
    if (oracle_is_gradient(quantity))
        return "1 budget";
    if (quantity == ORACLE_COUNTS || quantity == ORACLE_DEPTH_FROM_COUNTS)
        return "1 ULP";
    return quantity == ORACLE_LOG_TRANSMISSION ? "exact" : "nearest";
}

static void print_heading(const char *first_column)
{
    console_print("\nthe transmission operator against MPFR\n"
                  "%-14s %-17s %10s %7s %16s %9s  %-6s %s\n",
                  first_column, "quantity", "values", "by MPFR", "largest error", "bound", "bits",
                  "result");
}

static void print_specimen(oracle_quantity quantity, const specimen *one)
{
    console_print("  got %a for %a, from", (double)one->result, (double)one->verdict.rounded);
    for (int input = 0; input < ORACLE_INPUTS; input++)
        if (inputs_of(quantity) & ONLY(input))
            console_print(" %s %a", input_names[input], (double)one->pixel.given[input]);
    console_print("\n");
}

static void print_row(const char *name, oracle_quantity quantity, const suite_result *result,
                      const trial_setup *setup)
{
    const score *sum = &result->scores[quantity];
    if (sum->judged == 0)
        return;
    console_print("%-14s %-17s %10lld %7lld %8.6f %-7s %9s  %-6s ", name,
                  oracle_quantity_name(quantity), (long long)sum->judged, (long long)sum->by_mpfr,
                  sum->worst.verdict.error, unit_of(quantity), bound_of(quantity),
                  setup->device_count < 2 ? "-"
                  : result->bits_differ   ? "differ"
                                          : "equal");
    if (sum->wrong == 0) {
        console_print("%s\n", result->bits_differ ? "FAILS: bits" : "ok");
        return;
    }
    console_print("FAILS: %lld wrong\n", (long long)sum->wrong);
    print_specimen(quantity, &sum->worst);
}

void audit_print_suites(const audit *found, const trial_setup *setup)
{
    print_heading("inputs");
    for (const suite_result *one = found->suites; one < found->suites + SUITE_COUNT; one++)
        for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
            print_row(one->run.name, quantity, one, setup);
}

void audit_print_summary(const audit *found, const trial_setup *setup)
{
    suite_result all = {0};
    for (const suite_result *one = found->suites; one < found->suites + SUITE_COUNT; one++) {
        all.bits_differ |= one->bits_differ;
        for (int quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
            score_merge(&all.scores[quantity], &one->scores[quantity]);
    }
    print_heading("device");
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        print_row(pf_device_describe(setup->devices[setup->device_count - 1])->name, quantity, &all,
                  setup);
}

static json_t *describe_specimen(oracle_quantity quantity, const specimen *one)
{
    json_t *inputs = json_object();
    for (int input = 0; input < ORACLE_INPUTS; input++)
        if (inputs_of(quantity) & ONLY(input))
            inputs = document_put(inputs, input_names[input],
                                  document_number((double)one->pixel.given[input]));
    return json_pack("{so so so so sI}", "input", inputs, "result",
                     document_number((double)one->result), "reference",
                     document_number(one->verdict.reference), "error",
                     document_number(one->verdict.error), "floats_from_nearest",
                     (json_int_t)oracle_ulp_distance(one->result, one->verdict.rounded));
}

static json_t *describe_score(oracle_quantity quantity, const score *sum)
{
    json_t *entry = json_pack("{sI sI sI ss ss so}", "values", (json_int_t)sum->judged, "by_mpfr",
                              (json_int_t)sum->by_mpfr, "wrong", (json_int_t)sum->wrong, "unit",
                              unit_of(quantity), "bound", bound_of(quantity), "worst",
                              describe_specimen(quantity, &sum->worst));
    if (oracle_is_gradient(quantity))
        return entry;
    return document_put(entry, "hardest",
                        document_put(describe_specimen(quantity, &sum->hardest), "margin",
                                     document_number(sum->hardest.verdict.margin)));
}

static json_t *describe_suite(const suite_result *result, const trial_setup *setup)
{
    json_t *quantities = json_object();
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++)
        if (result->scores[quantity].judged > 0)
            quantities = document_put(quantities, oracle_quantity_name(quantity),
                                      describe_score(quantity, &result->scores[quantity]));
    return json_pack("{sI sI so so}", "first", (json_int_t)result->run.first, "length",
                     (json_int_t)result->run.work.length, "same_bits",
                     setup->device_count < 2 ? json_null() : json_boolean(!result->bits_differ),
                     "quantities", quantities);
}

json_t *audit_describe_suites(const audit *found, const trial_setup *setup)
{
    json_t *suites = json_object();
    for (const suite_result *one = found->suites; one < found->suites + SUITE_COUNT; one++)
        if (one->run.work.length > 0)
            suites = document_put(suites, one->run.name, describe_suite(one, setup));
    return suites;
}

static json_t *describe_sweep(const audit *found, int sweep)
{
    json_t *quantities = json_object();
    for (oracle_quantity quantity = 0; quantity < ORACLE_QUANTITIES; quantity++) {
        const specimen *points = found->points[sweep][quantity];
        if (points == NULL)
            continue;
        json_t *list = json_array();
        for (int64_t index = 0; index < found->settings.points; index++)
            list = document_append(list, describe_specimen(quantity, &points[index]));
        quantities = document_put(quantities, oracle_quantity_name(quantity), list);
    }
    return quantities;
}

json_t *audit_describe_sweeps(const audit *found)
{
    json_t *sweeps = json_object();
    for (int sweep = 0; sweep < SWEEPS; sweep++)
        sweeps = document_put(sweeps, found->suites[sweep].run.name, describe_sweep(found, sweep));
    return sweeps;
}
