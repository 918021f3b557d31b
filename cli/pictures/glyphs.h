/* The shapes of the stroke font. */
#ifndef PF_CLI_PICTURES_GLYPHS_H
#define PF_CLI_PICTURES_GLYPHS_H

#include <stdint.h>

/* Lengths are hundredths of the text's size, with y upward: small letters reach 45, capitals 64.
 * In `strokes`, "X Y" draws a line to that point, "(X Y RX RY FROM TO)" draws on along an ellipse
 * about that point between two angles in degrees, and "|" lifts the pen. */
typedef struct {
    uint32_t character;
    int advance;
    const char *strokes;
} glyph;

const glyph *glyph_of(uint32_t character);

#endif
