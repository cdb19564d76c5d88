/* Prints an exploration as lines of text. */
#include "output/exploration.h"

static void print_lines(FILE *out, const char *label, struct words lines) {
    for (size_t i = 0; i < lines.count; i++) fprintf(out, "  %s%s\n", label, lines.at[i]);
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
            fprintf(out, "  not explorable: %s\n", part->words);
        else if (*part->words)
            fprintf(out, "  %-22s %-6s  %s\n", part->what, verdicts[part->verdict], part->words);
        else
            fprintf(out, "  %-22s %s\n", part->what, verdicts[part->verdict]);
    }
    fflush(out);
}

void exploration_print_end(FILE *out, const struct exploration *exploration, const char *command) {
    print_lines(out, "", exploration->coverage);
    print_lines(out, "remark: ", exploration->remarks);
    print_lines(out, "", exploration->details);
    if (exploration->repeat_flags)
        fprintf(out, "  Repeat it with:\n    %s%s\n", command, exploration->repeat_flags);
}
