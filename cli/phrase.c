#include "cli/phrase.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

phrase phrase_of(const char *format, ...)
{
    phrase result;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

phrase phrase_bytes(uint64_t bytes)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    int unit = 0;
    for (uint64_t rest = bytes; rest >= 1024 && unit < 6; rest /= 1024)
        unit++;
    return phrase_of("%.*f %s", unit > 0, ldexp((double)bytes, -10 * unit), units[unit]);
}

phrase phrase_duration(double seconds)
{
    if (seconds < 9.95)
        return phrase_of("%.1f s", seconds);
    const double whole = round(seconds);
    if (whole < 60)
        return phrase_of("%.0f s", whole);
    const double minutes = floor(whole / 60);
    if (minutes < 60)
        return phrase_of("%.0f min %02.0f s", minutes, fmod(whole, 60));
    const double hours = floor(minutes / 60);
    if (hours < 24)
        return phrase_of("%.0f h %02.0f min", hours, fmod(minutes, 60));
    return phrase_of("%.0f d %02.0f h", floor(hours / 24), fmod(hours, 24));
}

phrase phrase_count(int64_t count, const char *noun)
{
    return phrase_of("%lld %s%s", (long long)count, noun, count == 1 ? "" : "s");
}

phrase phrase_device(const pf_device *device)
{
    const pf_device_info *info = pf_device_describe(device);
    if (info->threads == 0)
        return phrase_of("%s (%s, %s)", info->name, info->model, info->software);
    return phrase_of("%s (%s, %s, %s)", info->name, info->model, info->software,
                     phrase_count(info->threads, "thread").text);
}
