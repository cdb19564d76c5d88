/* Quotes text and numbers for gnuplot, puts a figure's script together, and runs it. */
#include "output/plot/gnuplot.h"

#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"
#include "system/memory.h"

#include <math.h>
#include <string.h>

const char *const picture_formats[] = {[PICTURE_SVG] = "svg",
                                       [PICTURE_PNG] = "png",
                                       [PICTURE_PDF] = "pdf",
                                       [PICTURE_TERM] = "term",
                                       NULL};

void figures_add(struct figures *figures, struct figure figure, size_t page) {
    figure.picture = figure.name;
    figure.continues = page > 0;
    if (page > 0) figure.name = text("%s-%zu", figure.name, page + 1);
    if (page > 0) figure.caption = text("%s (page %zu)", figure.caption, page + 1);
    ARRAY_ADD(figures, figure);
}

bool figures_overflow(struct figures figures) {
    for (size_t i = 0; i < figures.count; i++)
        if (figures.at[i].overflows) return true;
    return false;
}

/* In double quotes gnuplot runs backquotes and expands macros, but an octal escape is inert. The
 * scripts set noenhanced, and never use such a string as a format or a file name. */
void put_string(FILE *out, const char *string) {
    fputc('"', out);
    for (const char *at = text_printable(string); *at; at++)
        fprintf(out, strchr("\\\"'`@#", *at) ? "\\%03o" : "%c", *at);
    fputc('"', out);
}

void put_string_variable(FILE *out, const char *name, const char *value) {
    fprintf(out, "%s = ", name);
    put_string(out, value);
    fputc('\n', out);
}

void put_string_array(FILE *out, const char *name, struct words values) {
    fprintf(out, "array %s[%zu]\n", name, values.count);
    for (size_t i = 0; i < values.count; i++)
        put_string_variable(out, text("%s[%zu]", name, i + 1), values.at[i]);
}

void put_datum(FILE *out, double value) {
    if (isfinite(value))
        fprintf(out, " %.6g", value);
    else
        fputs(" NaN", out);
}

const char *figure_script(const struct figure *figure, enum picture_format format, bool to_file) {
    const char *name = picture_formats[format];
    const char *output =
        to_file && format != PICTURE_TERM ? text("set output \"%s.%s\"\n", figure->name, name) : "";
    return text(
        "# Written by lockbench: first the style, then the labels and data, then the drawing.\n"
        "set encoding utf8\nFORMAT = \"%s\"\nWIDTH = %.3f\nHEIGHT = %.3f\nFONT_SIZE = %g\nPNG_ZOOM "
        "= "
        "%.3f\n\n%s%s\n%s\n%s",
        name, figure->width, figure->height, figure->font, figure->png_zoom,
        embedded_text("scripts/plot/style.gp"), output, figure->prelude,
        embedded_text(text("scripts/plot/%s", figure->script)));
}

/* Given as a file, a script stops at its first error; as plain input it would go on. */
bool figure_draw(const struct figure *figure, enum picture_format format, const char **bytes,
                 size_t *size, struct error *error) {
    static const char *const arguments[] = {"gnuplot", "-d", "/dev/stdin", NULL};
    struct command command = {.arguments = words_of(arguments),
                              .input = figure_script(figure, format, false),
                              .timeout_ns = 120 * SECOND};
    if (!command_run(&command, error))
        return fail_in(error, "plots need gnuplot (sudo apt-get install gnuplot-nox)");
    *bytes = command.output;
    *size = command.output_size;
    if (command.succeeded && *size > 0) return true;
    size_t length = strlen(command.messages);
    return fail(error, "gnuplot could not draw %s (%s): %s", figure->name,
                child_end_in_words(&command.end),
                command.messages + (length > 400 ? length - 400 : 0));
}
