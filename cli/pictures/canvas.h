/* What a figure is drawn on. Points are in CSS pixels from the top left corner, and on the page. */
#ifndef PF_CLI_PICTURES_CANVAS_H
#define PF_CLI_PICTURES_CANVAS_H

#include "cli/pictures/colours.h"
#include "runtime/base/memory.h"

typedef struct {
    double x, y;
} point;

typedef struct {
    double left, top, width, height;
} area;

typedef struct {
    colour colour;
    double width;
    double opacity;
    bool dashed;
} pen;

enum { DASH_LENGTH = 5, DASH_GAP = 4 };

typedef enum { ALIGN_START, ALIGN_MIDDLE, ALIGN_END } alignment;

typedef struct {
    double size;
    alignment align;
    bool upward;
    bool bold;
} lettering;

typedef struct {
    colour *pixels; /* [row][column], from the top */
    int columns, rows;
} bitmap;

typedef struct {
    point at;
    bool starts; /* a new piece of the path */
} path_point;

typedef struct canvas canvas;

typedef struct {
    void (*stroke)(canvas *page, pen line);
    void (*fill)(canvas *page, colour paint, double opacity);
    void (*text)(canvas *page, point baseline, const char *text, lettering style);
    void (*image)(canvas *page, area place, const bitmap *image);
    void (*finish)(canvas *page);
} canvas_calls;

/* Drawing never fails by itself: once memory has run out, canvas_close says so. */
struct canvas {
    const canvas_calls *calls;
    FILE *stream;
    PF_LIST(path_point) path;
    bool out_of_memory;
    bitmap sheet;      /* PNG alone */
    uint8_t *coverage; /* PNG alone: of the path being drawn, a value for each pixel; else zero */
};

void canvas_open_svg(canvas *page, FILE *stream, int width, int height, const char *description);
void canvas_open_png(canvas *page, FILE *stream, int width, int height);

/* Completes the output and releases the canvas. False if memory ran out at any time. */
bool canvas_close(canvas *page);

/* These add to the path. */
void canvas_move(canvas *page, point to);
void canvas_line(canvas *page, point to);
void canvas_segment(canvas *page, point from, point to);
void canvas_rectangle(canvas *page, area place);

/* These draw the path and empty it. A piece to be filled is convex and runs clockwise. */
void canvas_stroke(canvas *page, pen line);
void canvas_fill(canvas *page, colour paint, double opacity);

/* Text that is wider than `room` ends early, in an ellipsis. NULL draws nothing. */
void canvas_text(canvas *page, point baseline, const char *text, lettering style, double room);
void canvas_image(canvas *page, area place, const bitmap *image);

/* Appends a PNG file. False if memory ran out. */
bool bitmap_encode(const bitmap *image, FILE *stream);

#endif
