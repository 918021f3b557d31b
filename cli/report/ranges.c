#include "cli/report/ranges.h"

#include "cli/report/quantities.h"
#include "cli/report/slice.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Quantiles come from no more than about this many cells. */
enum { MOST_SORTED = 50000 };

/* Below this, friction sets the pressure, and no scale of the case tells how high. */
enum { LEAST_INERTIAL_REYNOLDS = 50 };

static size_t cells_of(const figure_image *image)
{
    return (size_t)image->columns * (size_t)image->rows;
}

static bool is_fluid(const figure_image *image, size_t cell)
{
    return image->solid == NULL || image->solid[cell] == 0;
}

value_survey survey_image(const figure_image *image)
{
    value_survey found = {HUGE_VAL, -HUGE_VAL, false};
    for (size_t cell = 0; cell < cells_of(image); cell++) {
        const double value = image->values[cell];
        if (is_fluid(image, cell) && isfinite(value))
            found = (value_survey){fmin(found.min, value), fmax(found.max, value), found.has_gaps};
        else
            found.has_gaps |= is_fluid(image, cell);
    }
    return found;
}

void range_set(figure_image *image, double low, double high)
{
    image->bar.min = low;
    image->bar.max = high;
    image->map = low == -high && low < high ? MAP_DIVERGING : MAP_SEQUENTIAL;
}

/* Outward, to two digits of the range's length. */
static void set_rounded(figure_image *image, double low, double high)
{
    const double step = pow(10, floor(log10(high - low)) - 1);
    range_set(image, floor(low / step + 1e-6) * step, ceil(high / step - 1e-6) * step);
}

static int compare_numbers(const void *left, const void *right)
{
    const double a = *(const double *)left;
    const double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double quantile(const double *sorted, size_t count, double share)
{
    return sorted[(size_t)round(share * (double)(count - 1))];
}

/* Vorticity at a wall is many times that of the wake. The bar ends where the weaker cells hold most
 * of the total, unless a few wild cells hold it all. */
static double vorticity_limit(const double *magnitudes, size_t count)
{
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += magnitudes[index];
    size_t last = 0;
    for (double sum = magnitudes[0]; last + 1 < count && sum < 0.85 * total;)
        sum += magnitudes[++last];
    return fmin(magnitudes[last], 30 * quantile(magnitudes, count, 0.99));
}

static void choose_range(figure_image *image, value_survey all, const double *sorted, size_t count,
                         bool is_vorticity)
{
    double low = all.min;
    double high = all.max;
    if (is_vorticity) {
        const double limit = vorticity_limit(sorted, count);
        high = limit > 0 ? limit : fmax(high, -low);
        low = -high;
    } else if (quantile(sorted, count, 0.005) < quantile(sorted, count, 0.995)) {
        const double bulk = quantile(sorted, count, 0.995) - quantile(sorted, count, 0.005);
        low = fmax(low, quantile(sorted, count, 0.005) - bulk);
        high = fmin(high, quantile(sorted, count, 0.995) + bulk);
    }
    if (fmin(-low, high) > 0.1 * fmax(-low, high)) {
        high = fmax(-low, high);
        low = -high;
    }
    set_rounded(image, low, high);
}

pf_status range_from_values(figure_image *image, const pf_field_info *field)
{
    const value_survey all = survey_image(image);
    range_set(image, all.min, all.min == 0 ? 1 : all.min);
    if (all.min >= all.max)
        return PF_OK;
    const bool is_vorticity = strcmp(field_base(field), "vorticity") == 0 && all.min < 0;
    const size_t stride = cells_of(image) / MOST_SORTED + 1;
    double *sorted = NULL;
    PF_TRY(PF_NEW(sorted, MOST_SORTED + 1));
    size_t count = 0;
    for (size_t first = 0; first < cells_of(image); first += stride) {
        /* The offset varies, so that the chosen cells do not line up in columns. */
        const size_t cell = (first + first / stride * 7919 / 13 % stride) % cells_of(image);
        const double value = image->values[cell];
        if (is_fluid(image, cell) && isfinite(value))
            sorted[count++] = is_vorticity ? fabs(value) : value;
    }
    qsort(sorted, count, sizeof *sorted, compare_numbers);
    choose_range(image, all, sorted, count > 0 ? count : 1, is_vorticity);
    pf_free(sorted);
    return PF_OK;
}

bool range_from_case(figure_image *image, const pf_plan *plan, const pf_field_info *field,
                     int component)
{
    const pf_plan_info *info = pf_plan_describe(plan);
    const double prescribed = info->mach / sqrt(3) * pf_plan_level(plan, 0)->cell / info->time_step;
    const double speed = fmax(prescribed, info->reference_speed);
    const char *base = field_base(field);
    double middle = 0;
    double reach = 0;
    if (strcmp(base, "velocity") == 0) {
        reach = 1.5 * speed;
    } else if (strcmp(base, "vorticity") == 0) {
        reach = 5 * info->reference_speed / info->reference_length;
    } else if (strcmp(base, "pressure") == 0 && info->reynolds >= LEAST_INERTIAL_REYNOLDS) {
        middle = info->ambient_pressure;
        reach = info->density * speed * speed;
    }
    if (!(reach > 0 && isfinite(reach)))
        return false;
    if (field_is_rms(field))
        set_rounded(image, 0, reach / 2);
    else if (field->components > 1 && component == MAGNITUDE)
        set_rounded(image, 0, reach);
    else
        set_rounded(image, middle - reach, middle + reach);
    return true;
}
