/* `lockbench plot` makes the pictures of result files, and writes those that are asked for. */
#include "cli/plot_options.h"
#include "cli/present.h"
#include "output/report.h"
#include "system/files.h"
#include "system/warning.h"

#include <dirent.h>
#include <string.h>

static const char *picture_folder(const struct invocation *invocation) {
    const char *path = invocation->operands.at[0];
    if (invocation->given[O_OUTPUT]) return invocation->given[O_OUTPUT];
    if (strcmp(path, "-") == 0) return "plots";
    return text("%.*s-plots",
                (int)(strlen(path) - (text_ends_with(path, ".csv") ? strlen(".csv") : 0)), path);
}

static bool save(const char *folder, const char *name, const char *extension, const char *bytes,
                 size_t size, struct error *error) {
    const char *path = text("%s/%s.%s", folder, name, extension);
    if (!folder_make(folder, error) || !file_write(path, bytes, size, error)) return false;
    puts(text_printable(path));
    return true;
}

static bool write_figure(const struct invocation *invocation, const struct figure *figure,
                         enum picture_format format, struct error *error) {
    const char *folder = picture_folder(invocation), *bytes = NULL;
    const char *script = figure_script(figure, format, true);
    size_t size = 0;
    if (!figure_draw(figure, format, &bytes, &size, error)) return false;
    if (format == PICTURE_TERM && !invocation->given[O_OUTPUT])
        printf("%.*s\n", (int)size, bytes);
    else if (!save(folder, figure->name, format == PICTURE_TERM ? "txt" : picture_formats[format],
                   bytes, size, error))
        return false;
    if (!invocation->given[O_SCRIPTS]) return true;
    return save(folder, figure->name, "gp", script, strlen(script), error);
}

/* Which pictures there are depends on the data, so an earlier plot's could pass for this one's. */
static void warn_of_leftovers(const char *path, struct figures figures, const char *extension) {
    struct words drawn = {0}, others = {0};
    for (size_t i = 0; i < figures.count; i++)
        words_add(&drawn, text("%s.%s", figures.at[i].name, extension));
    DIR *folder = opendir(path);
    if (!folder) return;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder))
        if (text_ends_with(entry->d_name, text(".%s", extension)) &&
            !words_have(drawn, entry->d_name))
            words_add(&others, text("%s", entry->d_name));
    closedir(folder);
    if (others.count)
        warn_user("%s also holds %s, which this plot did not draw", path,
                  words_in_prose(others, 5));
}

/* `option` is the name of one that was given, or NULL. */
static bool refuse(const char *option, const char *results, struct error *error) {
    if (!option) return true;
    return fail(error, "--%s does not apply to the pictures of %s", option, results);
}

static const char *name_if_given(const struct invocation *invocation, enum option_id option) {
    return invocation->given[option] ? option_info(option).name : NULL;
}

static bool check_picks_apply(const struct invocation *invocation, enum conclusion_kind kind,
                              struct error *error) {
    const char *locks = name_if_given(invocation, O_LOCKS);
    const char *results = kind == CONCLUSION_SWAP ? "a swap" : "a profile";
    if (kind == CONCLUSION_VERDICT) return refuse(locks, "a gate", error);
    if (kind != CONCLUSION_SWAP && kind != CONCLUSION_PROFILE) return true;
    return (kind == CONCLUSION_SWAP || refuse(locks, results, error)) &&
           refuse(first_setting_option(invocation), results, error) &&
           refuse(name_if_given(invocation, O_GOAL), results, error);
}

static bool make_figures(const struct invocation *invocation, struct plot_request *request,
                         struct figures *figures, struct error *error) {
    struct conclusion conclusion;
    if (!conclude_from_files(invocation, invocation->operands, &conclusion, error)) return false;
    warn_of_each(conclusion.results->warnings);
    if (!check_picks_apply(invocation, conclusion.kind, error) ||
        (conclusion.all.count && !pick_rows(invocation, conclusion.all, request, error)))
        return false;
    if (conclusion.why_unranked) return fail(error, "%s", conclusion.why_unranked);
    *figures = figures_of(&conclusion, request);
    return true;
}

static struct words picture_names(struct figures figures) {
    struct words names = {0};
    for (size_t i = 0; i < figures.count; i++) words_add_once(&names, figures.at[i].picture);
    return names;
}

/* A picture's name keeps all of its pages, and the name of a later page keeps only that. */
static bool keep_pictures(struct words wanted, struct figures *figures, struct error *error) {
    if (wanted.count == 0) return true;
    struct words pictures = picture_names(*figures), known = pictures;
    struct figures kept = {0};
    for (size_t i = 0; i < figures->count; i++) {
        struct figure figure = figures->at[i];
        words_add(&known, figure.name);
        if (words_have(wanted, figure.picture) || words_have(wanted, figure.name))
            ARRAY_ADD(&kept, figure);
    }
    for (size_t i = 0; i < wanted.count; i++)
        if (!words_have(known, wanted.at[i]))
            return fail(error, "--pictures: there is no '%.80s' of these results, only %s%s",
                        wanted.at[i], words_in_prose(pictures, pictures.count),
                        suggest_name(wanted.at[i], pictures));
    *figures = kept;
    return true;
}

/* This comes before any file is written, so that a refusal leaves nothing half done. */
static bool check_figures(const struct invocation *invocation, const struct plot_request *request,
                          struct figures figures, struct error *error) {
    bool has_scale = false, has_spread = false;
    for (size_t i = 0; i < figures.count; i++) {
        has_scale |= figures.at[i].has_scale;
        has_spread |= figures.at[i].has_spread;
        if (figures.at[i].overflows)
            return fail(error,
                        "%s does not fit --size=%s; give a larger size or only a width, or leave "
                        "something out with %s--locks or --pictures",
                        figures.at[i].picture, invocation->given[O_SIZE],
                        request->no_titles ? "" : "--no-titles, ");
    }
    const char *pictures = text("%s%s", words_in_prose(picture_names(figures), 3),
                                request->as_text ? " with --format=term" : "");
    if (request->scale != SCALE_AUTOMATIC && !has_scale)
        return fail(error, "--scale does not apply to %s", pictures);
    if (request->spread != SPREAD_AUTOMATIC && !has_spread)
        return fail(error, "--spread does not apply to %s", pictures);
    return true;
}

bool plot_command(struct invocation *invocation, struct error *error) {
    enum picture_format format = PICTURE_SVG;
    while (format < PICTURE_TERM && !format_is(invocation, picture_formats[format])) format++;
    struct plot_request request;
    struct figures figures = {0};
    if (!read_plot_options(invocation, &request, error) ||
        !make_figures(invocation, &request, &figures, error))
        return false;
    if (figures.count == 0)
        return fail(error, "there is nothing to plot: %s",
                    request.locks.count || request.settings.count
                        ? "nothing that was picked has a score to draw"
                        : "no trial has a score");
    struct figures wanted = figures;
    if (!keep_pictures(request.pictures, &wanted, error) ||
        !check_figures(invocation, &request, wanted, error))
        return false;
    for (size_t i = 0; i < wanted.count; i++) {
        if (wanted.at[i].warning) warn_user("%s", wanted.at[i].warning);
        if (!write_figure(invocation, &wanted.at[i], format, error)) return false;
    }
    if (format != PICTURE_TERM)
        warn_of_leftovers(picture_folder(invocation), wanted, picture_formats[format]);
    return true;
}
