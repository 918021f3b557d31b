#include "cli/report/page.h"

#include "cli/pictures/text.h"

#include <stdarg.h>
#include <string.h>

void page_put(report_page *page, const char *markup, ...)
{
    va_list texts;
    va_start(texts, markup);
    for (; *markup != '\0'; markup++) {
        if (*markup == '@')
            markup_text(page->stream, va_arg(texts, const char *));
        else
            (void)fputc(*markup, page->stream);
    }
    va_end(texts);
}

void page_remark(report_page *page, const char *text)
{
    page_put(page, "<p class=\"remark\">@</p>\n", text);
}

void page_figure(report_page *page, const figure_panel *panel, int plot_height, bool wide,
                 const char *description, const char *caption)
{
    figure drawing = {
        .description = description, .panels = panel, .panel_count = 1, .plot_height = plot_height};
    page_put(page, wide ? "<figure class=\"wide\">\n" : "<figure>\n");
    for (int version = 0; version < (wide ? 2 : 1); version++) {
        drawing.panel_width = version == 0 ? NARROW_FIGURE : WIDE_FIGURE;
        page->out_of_memory |= !figure_draw(&drawing, FIGURE_SVG, page->stream);
    }
    if (*caption != '\0')
        page_put(page, "<figcaption>@</figcaption>", caption);
    page_put(page, "</figure>\n");
}

bool page_status_is(const report_page *page, const char *status)
{
    const char *found = json_string_value(json_object_get(page->summary, "status"));
    return found != NULL && strcmp(found, status) == 0;
}
