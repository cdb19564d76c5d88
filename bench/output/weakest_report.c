/* Puts the weakest orders into an answer, a table and the next step, or into JSON. */
#include "output/weakest_report.h"

#include "output/document.h"
#include "output/exports.h"

#include <stdint.h>
#include <string.h>

enum { MOST_ROWS = 36, MOST_NAMED = 6, LEAST_REASON_WIDTH = 24 };

static const char *place_of(struct site_name name) {
    return text("%s:%u", basename(name.file), name.line);
}

static const char *orders_in_words(struct order_names names) {
    return names.failure_order ? text("%s/%s", names.order, names.failure_order) : names.order;
}

/* Where only a fence is added, the order is not said again. */
static const char *change_in_words(const struct judged_site *site) {
    struct order_names orders = site->weakest;
    struct words parts = {0};
    if (orders.fence_before) words_add(&parts, text("%s fence before", orders.fence_before));
    if (orders.fence_after) words_add(&parts, text("%s fence after", orders.fence_after));
    if (parts.count == 0 || strcmp(orders_in_words(orders), orders_in_words(site->now)) != 0)
        words_add(&parts, orders_in_words(orders));
    return words_join(parts, ", ");
}

/* A finding starts with its kind, or with its scenario and then its kind. */
static const char *in_few_words(const char *finding) {
    const char *colon = strstr(finding, ": ");
    if (colon && strncmp(finding, "with ", strlen("with ")) == 0) return in_few_words(colon + 2);
    return colon ? text("%.*s", (int)(colon - finding), finding) : finding;
}

static const char *reason_of(const struct judged_site *site) {
    struct words reasons = {0};
    if (site->rests_on_load_buffering) return "RISKY: lets in load buffering";
    for (size_t i = 0; i < site->weaker.count; i++)
        words_add_once(&reasons, in_few_words(site->weaker.at[i].fails));
    return words_join(reasons, "; ");
}

static size_t count_changed(const struct weakest_report *report) {
    size_t count = 0;
    for (size_t i = 0; i < report->sites.count; i++) count += report->sites.at[i].is_changed;
    return count;
}

static const char *answer_of(const struct weakest_report *report) {
    size_t changed = count_changed(report), fences = 0, risky = 0;
    for (const struct judged_site *site = report->sites.at;
         site < report->sites.at + report->sites.count; site++) {
        fences += site->is_changed && strcmp(site->weakest.order, "none") == 0;
        risky += site->rests_on_load_buffering;
    }
    const char *sites = text_counted(report->sites.count, "site");
    switch (report->verdict) {
    case WEAKEST_ALREADY: return text("none of its %s can be weaker.", sites);
    case WEAKEST_CAN_BE_WEAKER:
        return text("%zu of %s can be weaker%s%s.", changed, sites,
                    fences ? text(", and %s can go", text_counted(fences, "fence")) : "",
                    risky ? text("; %zu of the changes would be risky", risky) : "");
    case WEAKEST_TOO_WEAK:
        if (report->searched.count == 0)
            return "TOO WEAK. This repair passed sampled schedules, but its search did not finish.";
        return text("TOO WEAK. The smallest repair that was found changes %s.",
                    text_counted(changed, "site"));
    case WEAKEST_BROKEN:
        return report->doubt ? "FAILED, and the search for a repair did not finish."
                             : "FAILED, and no stronger order or added fence mends it.";
    case WEAKEST_UNFINISHED: return "INCOMPLETE. An unfinished search proves nothing.";
    default: return "its orders cannot be judged.";
    }
}

/* The last column takes the room that the others leave, and goes on below. */
static void wrap_reasons(struct table *table) {
    size_t last = table->at[0].cells.count - 1, indent = 2;
    for (size_t i = 0; i < last; i++) indent += table_column_width(table, i) + 2;
    size_t width =
        indent + LEAST_REASON_WIDTH < TERMINAL_WIDTH ? TERMINAL_WIDTH - indent : LEAST_REASON_WIDTH;
    for (struct line *line = table->at + 1; line < table->at + table->count; line++) {
        struct words pieces = wrapped_lines(line->cells.at[last], width);
        line->cells.at[last] = pieces.at[0];
        for (size_t i = 1; i < pieces.count; i++)
            words_add(&line->more, text("%*s%s", (int)indent, "", pieces.at[i]));
    }
}

static bool shares_line(const struct weakest_report *report, struct site_name name) {
    for (const struct judged_site *site = report->sites.at;
         site < report->sites.at + report->sites.count; site++)
        if (site->name.line == name.line && site->name.column != name.column &&
            strcmp(site->name.file, name.file) == 0)
            return true;
    return false;
}

/* Returns how many sites it leaves out. */
static size_t add_table(struct document *document, const struct weakest_report *report,
                        bool shows_all) {
    bool is_repair = report->verdict == WEAKEST_TOO_WEAK;
    bool only_changed = !shows_all && (is_repair || report->sites.count > MOST_ROWS);
    struct table table = {0};
    table_columns(&table,
                  is_repair ? "site,operation,now,needed,a weaker one gives"
                            : "site,operation,now,weakest,a weaker one gives",
                  'l');
    for (const struct judged_site *site = report->sites.at;
         site < report->sites.at + report->sites.count; site++) {
        if ((only_changed && !site->is_changed) || (!shows_all && table.count > MOST_ROWS))
            continue;
        struct line *line = table_line(&table);
        const char *place = place_of(site->name);
        if (shares_line(report, site->name)) place = text("%s:%u", place, site->name.column);
        LINE_ADD(line, place, site->name.operation, orders_in_words(site->now),
                 change_in_words(site), reason_of(site));
        if (site->is_changed) line->tone = is_repair ? TONE_BAD : TONE_GOOD;
        if (site->rests_on_load_buffering) line->tone = TONE_DOUBTFUL;
    }
    wrap_reasons(&table);
    if (table.count > 1) document_add_table(document, table);
    return is_repair ? 0 : report->sites.count - (table.count - 1);
}

static void add_places(struct document *document, const char *words, struct words places,
                       bool shows_all) {
    if (places.count == 0) return;
    document_add(document, ITEM,
                 text("%s: %s.", words, words_in_prose(places, shows_all ? SIZE_MAX : MOST_NAMED)));
}

static void add_exceptions(struct document *document, const struct weakest_report *report,
                           bool shows_all) {
    struct words risky = {0}, reasons = {0}, sampled = {0}, unreached = {0};
    const struct judged_site *first = report->sites.at, *end = first + report->sites.count;
    for (const struct judged_site *site = first; site < end; site++) {
        if (site->rests_on_load_buffering) words_add_once(&risky, place_of(site->name));
        if (site->by_hand) words_add_once(&reasons, site->by_hand);
    }
    add_places(
        document,
        "Left out of any patch, since C++20 and Arm allow load buffering and the search does "
        "not",
        risky, shows_all);
    for (size_t i = 0; i < reasons.count; i++) {
        struct words places = {0};
        for (const struct judged_site *site = first; site < end; site++)
            if (site->by_hand && strcmp(site->by_hand, reasons.at[i]) == 0)
                words_add_once(&places, place_of(site->name));
        add_places(document, text("To change by hand, since %s", reasons.at[i]), places, shows_all);
    }
    for (size_t i = 0; i < report->unjudged.count; i++)
        words_add_once(report->unjudged.at[i].was_sampled ? &sampled : &unreached,
                       place_of(report->unjudged.at[i].name));
    add_places(document, "No verdict, since only sampled schedules came there", sampled, shows_all);
    add_places(document,
               "No verdict, since no scenario came there; such code may rely on the other orders",
               unreached, shows_all);
}

static void add_next_step(struct document *document, const struct weakest_report *report) {
    if (report->patch && report->patched_sites == 0)
        document_add(document, PARAGRAPH,
                     text("There is nothing to patch, so %s is empty.", report->patch));
    else if (report->patch)
        document_add(document, PARAGRAPH,
                     text("%s changes %s. The patched source was compiled again, and passed the "
                          "search and the sampled schedules. Next:",
                          report->patch, text_counted(report->patched_sites, "site")));
    else if (report->commands.count > 0)
        document_add(document, PARAGRAPH, "Next:");
    for (size_t i = 0; i < report->commands.count; i++)
        document_add(document, COMMAND, report->commands.at[i]);
}

void weakest_print(FILE *out, const struct weakest_report *report, bool shows_all) {
    struct document document = {0};
    document_add(&document, TITLE, text("%s: %s", basename(report->name), answer_of(report)));
    if (report->failure) document_add(&document, ITEM, text("As it stands: %s", report->failure));
    if (report->doubt) document_add(&document, ITEM, report->doubt);
    size_t hidden = add_table(&document, report, shows_all);
    if (hidden)
        document_add(&document, ITEM, text("--all shows %s.", text_counted(hidden, "more site")));
    add_exceptions(&document, report, shows_all);
    for (size_t i = 0; i < report->notes.count; i++)
        document_add(&document, ITEM, report->notes.at[i]);
    if (report->searched.count > 0)
        document_add(&document, ITEM, text("Searched: %s.", words_join(report->searched, "; ")));
    add_next_step(&document, report);
    write_terminal(&document, out);
}

static json_t *json_text(const char *string) {
    return string ? json_string(text_printable(string)) : json_null();
}

static json_t *json_name(struct site_name name) {
    return json_pack("{so si si ss}", "file", json_text(name.file), "line", (int)name.line,
                     "column", (int)name.column, "operation", name.operation);
}

static json_t *json_site(const struct judged_site *site) {
    json_t *object = json_name(site->name), *weaker = json_array();
    for (const struct weaker_try *step = site->weaker.at;
         step < site->weaker.at + site->weaker.count; step++)
        json_array_append_new(weaker,
                              json_pack("{ss ss* ss* ss* so}", "order", step->orders.order,
                                        "failure_order", step->orders.failure_order, "fence_before",
                                        step->orders.fence_before, "fence_after",
                                        step->orders.fence_after, "fails", json_text(step->fails)));
    json_object_update_new(
        object, json_pack("{ss ss ss* ss* ss* ss* sb ss? so}", "order", site->now.order, "weakest",
                          site->weakest.order, "failure_order", site->now.failure_order,
                          "weakest_failure_order", site->weakest.failure_order, "fence_before",
                          site->weakest.fence_before, "fence_after", site->weakest.fence_after,
                          "load_buffering", site->rests_on_load_buffering, "by_hand", site->by_hand,
                          "weaker", weaker));
    return object;
}

void weakest_print_json(FILE *out, const struct weakest_report *report) {
    static const char *const verdicts[] = {
        [WEAKEST_ALREADY] = "weakest",       [WEAKEST_CAN_BE_WEAKER] = "can-be-weaker",
        [WEAKEST_TOO_WEAK] = "too-weak",     [WEAKEST_BROKEN] = "failed",
        [WEAKEST_UNFINISHED] = "incomplete", [WEAKEST_REFUSED] = "refused"};
    json_t *sites = json_array(), *unjudged = json_array();
    for (size_t i = 0; i < report->sites.count; i++)
        json_array_append_new(sites, json_site(&report->sites.at[i]));
    for (size_t i = 0; i < report->unjudged.count; i++) {
        json_t *site = json_name(report->unjudged.at[i].name);
        json_object_set_new(site, "sampled", json_boolean(report->unjudged.at[i].was_sampled));
        json_array_append_new(unjudged, site);
    }
    put_json(json_pack("{so ss so so so so so so so si so}", "name", json_text(report->name),
                       "verdict", verdicts[report->verdict], "failure", json_text(report->failure),
                       "doubt", json_text(report->doubt), "sites", sites, "unjudged", unjudged,
                       "searched", json_words(report->searched), "notes", json_words(report->notes),
                       "patch", json_text(report->patch), "patched_sites",
                       (int)report->patched_sites, "commands", json_words(report->commands)),
             JSON_INDENT(2), out);
    fputc('\n', out);
}
