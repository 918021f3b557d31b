/* The colours of lines and of colour maps. */
#ifndef PF_CLI_PICTURES_COLOURS_H
#define PF_CLI_PICTURES_COLOURS_H

#include "cli/pictures/figure.h"

/* sRGB. */
typedef struct {
    uint8_t red, green, blue;
} colour;

#define COLOUR_GREY(level) ((colour){level, level, level})
#define COLOUR_PAPER COLOUR_GREY(255)
#define COLOUR_TEXT COLOUR_GREY(34)
#define COLOUR_GRID COLOUR_GREY(230)
#define COLOUR_BODY COLOUR_GREY(140)
#define COLOUR_MISSING COLOUR_GREY(205)

enum { INK_COUNT = INK_GREY, MAP_SIZE = 255 }; /* odd, so that zero has the middle colour */

/* `place` picks the colour for INK_NEXT. */
colour colour_of_ink(figure_ink ink, size_t place);

void colour_map_fill(figure_map map, colour table[MAP_SIZE]);

#endif
