/* Prints an exploration as lines of text. */
#include "output/exploration.h"

#include "output/document.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

/* Only a terminal gets it wrapped, so that a script finds each finding on one line. */
static void print_sentence(FILE *out, const char *start, const char *sentence) {
    if (isatty(fileno(out)) && !strchr(sentence, '\n'))
        put_wrapped(out, sentence, text("  %s", start), text("  %*s", (int)strlen(start), ""));
    else
        fprintf(out, "  %s%s\n", start, sentence);
}

static void print_lines(FILE *out, const char *label, struct words lines) {
    for (size_t i = 0; i < lines.count; i++)
        if (*label)
            put_wrapped(out, lines.at[i], text("  %s", label), "          ");
        else
            print_sentence(out, "", lines.at[i]);
}

/* Of a run of parts that count steps, only the last is named. */
void exploration_print_pass(FILE *out, const struct exploration *exploration) {
    struct explored_parts parts = exploration->parts;
    struct words passed = {0};
    size_t asides = exploration->notes.count + exploration->remarks.count;
    for (size_t i = 0; i < parts.count; i++) {
        bool counts_steps = !isnan(parts.at[i].steps_per_op);
        if (counts_steps && i + 1 < parts.count && !isnan(parts.at[i + 1].steps_per_op)) continue;
        words_add(&passed, text("%s ok", parts.at[i].what));
        asides += !counts_steps && *parts.at[i].words;
    }
    if (exploration->is_only_modelled)
        words_add(&passed, "only modelled");
    else if (asides > 0)
        words_add(&passed, text_counted(asides, "remark"));
    fprintf(out, "%-19s %s\n", exploration->name, words_join(passed, ", "));
    fflush(out);
}

void exploration_print_parts(FILE *out, const struct exploration *exploration, size_t first) {
    static const char *const verdicts[] = {
        [EXPLORED_OK] = "ok", [EXPLORED_INCOMPLETE] = "INCOMPLETE", [EXPLORED_FAILED] = "FAILED"};
    if (first == 0) {
        fprintf(out, "%s\n", exploration->name);
        print_lines(out, "note: ", exploration->notes);
    }
    for (size_t i = first; i < exploration->parts.count; i++) {
        const struct explored_part *part = &exploration->parts.at[i];
        if (part->verdict == EXPLORED_REFUSED)
            print_sentence(out, "not explorable: ", part->words);
        else if (*part->words)
            print_sentence(out, text("%-22s %-6s  ", part->what, verdicts[part->verdict]),
                           part->words);
        else
            fprintf(out, "  %-22s %s\n", part->what, verdicts[part->verdict]);
    }
    fflush(out);
}

void exploration_print_end(FILE *out, const struct exploration *exploration, const char *command) {
    print_lines(out, "", exploration->coverage);
    print_lines(out, "remark: ", exploration->remarks);
    for (size_t i = 0; i < exploration->details.count; i++)
        fprintf(out, "  %s\n", exploration->details.at[i]);
    if (exploration->repeat_flags)
        fprintf(out, "  Repeat it with:\n    %s%s\n", command, exploration->repeat_flags);
}
