/* Reads the options of `plot` that set the size and the look of the pictures. */
#include "cli/plot_options.h"

#include <stdlib.h>
#include <string.h>

static const double LEAST_WIDTH_INCHES = 2, LEAST_HEIGHT_INCHES = 1, MOST_INCHES = 30;
static const char *const scales[] = {[SCALE_LINEAR] = "linear", [SCALE_LOG] = "log", NULL};
static const char *const spreads[] = {
    [SPREAD_BANDS] = "bands", [SPREAD_BARS] = "bars", [SPREAD_NONE] = "none", NULL};

/* Reads a length such as "3.3in" as inches, and moves `at` past it. */
static bool read_length(const char **at, double *inches) {
    static const struct {
        const char *name;
        double per_inch;
    } units[] = {{"in", 1}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72}};
    size_t digits = strspn(*at, "0123456789.");
    char *end = NULL;
    double number = strtod(text("%.*s", (int)digits, *at), &end);
    if (digits == 0 || *end) return false;
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strncmp(*at + digits, units[i].name, 2) != 0) continue;
        *inches = number / units[i].per_inch;
        *at += digits + 2;
        return true;
    }
    return false;
}

static bool read_size(const char *given, struct plot_request *request, struct error *error) {
    const char *at = given;
    if (strcmp(given, "column") == 0) at = "3.3in";
    if (strcmp(given, "page") == 0) at = "7in";
    double width = 0, height = 0;
    bool well_formed = read_length(&at, &width), has_height = well_formed && *at == 'x';
    if (has_height) {
        at++;
        well_formed = read_length(&at, &height);
    }
    if (!well_formed || *at)
        return fail(error,
                    "--size is column, page, a width such as 84mm, or a width and a height such as "
                    "3.3inx2.4in (in in, cm, mm or pt), not '%.80s'",
                    given);
    if (width < LEAST_WIDTH_INCHES || (has_height && height < LEAST_HEIGHT_INCHES))
        return fail(error, "--size=%s is too small for legible text; the least is %ginx%gin", given,
                    LEAST_WIDTH_INCHES, LEAST_HEIGHT_INCHES);
    if (width > MOST_INCHES || height > MOST_INCHES)
        return fail(error, "--size=%s is over the limit of %gin a side", given, MOST_INCHES);
    request->width = width * (double)PIXELS_PER_INCH;
    request->height = height * (double)PIXELS_PER_INCH;
    return true;
}

/* The default is choice 0, which has no name. */
static bool read_choice(const struct invocation *invocation, enum option_id option,
                        const char *const *names, unsigned *choice, struct error *error) {
    const char *given = invocation->given[option];
    if (!given) return true;
    for (*choice = 1; names[*choice]; ++*choice)
        if (strcmp(names[*choice], given) == 0) return true;
    return fail(error, "--%s is one of %s, not '%.80s'", option_info(option).name,
                words_join(words_of(names + 1), ", "), given);
}

bool read_plot_options(const struct invocation *invocation, struct plot_request *request,
                       struct error *error) {
    const char *size = invocation->given[O_SIZE], *pictures = invocation->given[O_PICTURES];
    unsigned scale = SCALE_AUTOMATIC, spread = SPREAD_AUTOMATIC;
    if (!read_choice(invocation, O_SCALE, scales, &scale, error) ||
        !read_choice(invocation, O_SPREAD, spreads, &spread, error))
        return false;
    *request = (struct plot_request){.as_text = format_is(invocation, "term"),
                                     .no_titles = invocation->given[O_NO_TITLES] != NULL,
                                     .scale = (enum plot_scale)scale,
                                     .spread = (enum plot_spread)spread};
    if (pictures) request->pictures = words_split(pictures, ',');
    if (!size) return true;
    if (request->as_text) return fail(error, "--size does not apply to --format=term");
    return read_size(size, request, error);
}
