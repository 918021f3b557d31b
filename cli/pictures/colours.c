/* The maps are paths through Björn Ottosson's Oklab space (2020) whose lightness changes at a
 * constant rate. Lightness alone orders the values, so they read in grey and without red or green
 * cones. The inks are Masataka Okabe and Kei Ito's (2008). */
#include "cli/pictures/colours.h"

#include <math.h>

colour colour_of_ink(figure_ink ink, size_t place)
{
    static const colour inks[INK_COUNT] = {{0, 114, 178},   {213, 94, 0},   {0, 158, 115},
                                           {204, 121, 167}, {230, 159, 0},  {86, 180, 233},
                                           {0, 0, 0},       {128, 128, 128}};
    return inks[(ink == INK_NEXT ? place : (size_t)ink - 1) % INK_COUNT];
}

static uint8_t encode_light(double linear)
{
    const double light = fmin(fmax(linear, 0), 1);
    const double encoded = light < 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * encoded);
}

static colour from_oklab(double lightness, double chroma, double hue_degrees)
{
    const double a = chroma * cos(hue_degrees * M_PI / 180);
    const double b = chroma * sin(hue_degrees * M_PI / 180);
    const double l = pow(lightness + 0.3963377774 * a + 0.2158037573 * b, 3);
    const double m = pow(lightness - 0.1055613458 * a - 0.0638541728 * b, 3);
    const double s = pow(lightness - 0.0894841775 * a - 1.2914855480 * b, 3);
    return (colour){encode_light(4.0767416621 * l - 3.3077115913 * m + 0.2309699292 * s),
                    encode_light(-1.2684380046 * l + 2.6097574011 * m - 0.3413193965 * s),
                    encode_light(-0.0041960863 * l - 0.7034186147 * m + 1.7076147010 * s)};
}

/* Violet, blue, green, yellow. The chroma stays low where sRGB is narrow, in the blue-greens. */
static colour sequential(double share)
{
    const double chroma = 0.092 + 0.22 * (share - 0.4) * (share - 0.4);
    return from_oklab(0.27 + 0.67 * share, chroma, 305 - 200 * share);
}

static colour diverging(double share)
{
    const double distance = fabs(2 * share - 1);
    const double lightness = 0.98 - 0.58 * distance;
    if (share < 0.5)
        return from_oklab(lightness, 0.135 * sin(1.75 * distance), 235 + 27 * distance);
    return from_oklab(lightness, 0.155 * sin(1.85 * distance), 55 - 35 * distance);
}

void colour_map_fill(figure_map map, colour table[MAP_SIZE])
{
    for (int index = 0; index < MAP_SIZE; index++) {
        const double share = index / (MAP_SIZE - 1.0);
        table[index] = map == MAP_DIVERGING ? diverging(share) : sequential(share);
    }
}
