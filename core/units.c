#include "core/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "core/text.h"

static bool is_unit(const char *unit, const char *base)
{
    return text_starts_with(unit, base) && (!unit[strlen(base)] || unit[strlen(base)] == '/');
}

static bool is_binary(const char *unit)
{
    return is_unit(unit, "B");
}

/* "kW" is a unit; "kpages" is not, and is written "k pages". */
static bool takes_prefix(const char *unit)
{
    static const char *const bases[] = {"", "B", "s", "Hz", "W", "J", "V", "A"};
    for (size_t i = 0; i < COUNT_OF(bases); i++) {
        if (is_unit(unit, bases[i]))
            return true;
    }
    return false;
}

static const char *reduce(double *value, const char *unit)
{
    static const char *const decimal[] = {"", "k", "M", "G", "T", "P", "E"};
    static const char *const binary[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    static const char *const small[] = {"", "m", "u", "n"};
    size_t step = 0;
    if (*value != 0 && fabs(*value) < 0.9995 && (is_unit(unit, "s") || is_unit(unit, "W"))) {
        for (; step + 1 < COUNT_OF(small) && fabs(*value) < 0.9995; step++)
            *value *= 1000;
        return small[step];
    }
    if (text_is(unit, "%") || text_is(unit, "s"))
        return "";
    for (; step + 1 < COUNT_OF(decimal) && fabs(*value) >= 999.5; step++)
        *value /= is_binary(unit) ? 1024 : 1000;
    return (is_binary(unit) ? binary : decimal)[step];
}

struct quantity units_format(double value, const char *unit)
{
    struct quantity quantity;
    const char *prefix = reduce(&value, unit);
    double size = fabs(value);
    bool whole = !*prefix && value == floor(value) && !text_is(unit, "%");
    /* A small number must not be rounded to a zero that was not measured. */
    if (size >= 1e6 || (size > 0 && size < 0.0005))
        snprintf(quantity.number, sizeof quantity.number, "%.0e", value);
    else
        snprintf(quantity.number, sizeof quantity.number, "%.*f",
                 whole || size >= 99.95 || size == 0 ? 0
                 : size >= 9.995                     ? 1
                 : size >= 0.0995                    ? 2
                                                     : 3,
                 value + 0.0);
    snprintf(quantity.prefix, sizeof quantity.prefix, "%s", prefix);
    snprintf(quantity.unit, sizeof quantity.unit, "%s%s%s", prefix,
             *prefix && !takes_prefix(unit) ? " " : "", unit);
    return quantity;
}

void units_format_short(double value, const char *unit, char *text, size_t size)
{
    struct quantity quantity = units_format(value, unit);
    snprintf(text, size, "%s%.1s", quantity.number, quantity.prefix);
}

void units_format_round(double value, const char *unit, char *text, size_t size)
{
    const char *prefix = reduce(&value, unit);
    snprintf(text, size, "%.3g%.1s", value + 0.0, prefix);
}

void units_format_duration(double seconds, char *text, size_t size)
{
    long whole = lround(seconds);
    if (seconds > 0 && seconds < 0.9995)
        snprintf(text, size, "%.3g ms", seconds * 1000);
    else if (seconds < 119.5)
        snprintf(text, size, "%.3g s", seconds);
    else if (whole < 7200)
        snprintf(text, size, whole % 60 ? "%ld min %ld s" : "%ld min", whole / 60, whole % 60);
    else
        snprintf(text, size, whole / 60 % 60 ? "%ld h %ld min" : "%ld h", whole / 3600,
                 whole / 60 % 60);
}

double units_round_up(double value, const char *unit)
{
    if (!(value > 0) || !isfinite(value))
        return 1;
    if (is_binary(unit) && value > 1)
        return exp2(ceil(log2(value)));
    double decade = pow(10, floor(log10(value)));
    double digit = value / decade;
    return decade * (digit <= 1 ? 1 : digit <= 2 ? 2 : digit <= 5 ? 5 : 10);
}
