#include "cli/pictures/canvas.h"

#include "cli/pictures/font.h"

#include <png.h>

bool canvas_close(canvas *page)
{
    if (!page->out_of_memory)
        page->calls->finish(page);
    pf_free(page->path.items);
    pf_free(page->sheet.pixels);
    pf_free(page->coverage);
    return !page->out_of_memory;
}

static void extend_path(canvas *page, point to, bool starts)
{
    if (PF_APPEND(&page->path, (path_point){to, starts}) != PF_OK)
        page->out_of_memory = true;
}

void canvas_move(canvas *page, point to)
{
    extend_path(page, to, true);
}

void canvas_line(canvas *page, point to)
{
    extend_path(page, to, page->path.count == 0);
}

void canvas_segment(canvas *page, point from, point to)
{
    const size_t count = page->path.count;
    if (count == 0 || page->path.items[count - 1].at.x != from.x ||
        page->path.items[count - 1].at.y != from.y)
        canvas_move(page, from);
    canvas_line(page, to);
}

void canvas_rectangle(canvas *page, area place)
{
    const double right = place.left + place.width;
    const double bottom = place.top + place.height;
    canvas_move(page, (point){place.left, place.top});
    canvas_line(page, (point){right, place.top});
    canvas_line(page, (point){right, bottom});
    canvas_line(page, (point){place.left, bottom});
    canvas_line(page, (point){place.left, place.top});
}

void canvas_stroke(canvas *page, pen line)
{
    if (!page->out_of_memory && page->path.count > 0)
        page->calls->stroke(page, line);
    page->path.count = 0;
}

void canvas_fill(canvas *page, colour paint, double opacity)
{
    if (!page->out_of_memory && page->path.count > 0)
        page->calls->fill(page, paint, opacity);
    page->path.count = 0;
}

void canvas_text(canvas *page, point baseline, const char *text, lettering style, double room)
{
    if (!page->out_of_memory && text != NULL && *text != '\0')
        page->calls->text(page, baseline, font_shorten(text, style, room).text, style);
}

void canvas_image(canvas *page, area place, const bitmap *image)
{
    if (!page->out_of_memory)
        page->calls->image(page, place, image);
}

bool bitmap_encode(const bitmap *image, FILE *stream)
{
    _Static_assert(sizeof(colour) == 3, "libpng reads the pixels as packed bytes");
    png_image header = {.version = PNG_IMAGE_VERSION,
                        .width = (png_uint_32)image->columns,
                        .height = (png_uint_32)image->rows,
                        .format = PNG_FORMAT_RGB};
    return png_image_write_to_stdio(&header, stream, 0, image->pixels, 0, NULL) || ferror(stream);
}
