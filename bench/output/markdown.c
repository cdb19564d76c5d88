/* Writes a document as GitHub-flavoured Markdown. */
#include "output/document.h"

#include <ctype.h>
#include <string.h>

static void put_text(FILE *out, const char *string) {
    const char *start = text_printable(string);
    size_t digits = strspn(start, "0123456789");
    for (const char *at = start; *at; at++) {
        bool inside_word =
            at > start && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        bool starts_list =
            at == start + digits && strchr(digits ? ".)" : "-+", *at) && at[1] == ' ';
        if (strchr("<>&@", *at))
            fprintf(out, "&#%d;", *at);
        else if (strchr("\\`*[]|#~$!", *at) || (*at == '_' && !inside_word) || starts_list)
            fprintf(out, "\\%c", *at);
        else
            fputc(*at, out);
    }
}

static void put_table(FILE *out, const struct table *table) {
    for (const struct line *line = table->at; line < table->at + table->count; line++) {
        for (size_t i = 0; i < line->cells.count; i++) {
            fputs("| ", out);
            put_text(out, line->cells.at[i]);
            fputc(' ', out);
        }
        fputs("|\n", out);
        if (line > table->at) continue;
        for (size_t i = 0; i < line->cells.count; i++)
            fputs(table->alignment[i] == 'r' ? "|--:" : "|:--", out);
        fputs("|\n", out);
    }
}

/* The fence is longer than any run of backquotes in the command. */
static void put_command(FILE *out, const char *command) {
    const char *fence = "```";
    while (strstr(command, fence)) fence = text("%s`", fence);
    fprintf(out, "%ssh\n%s\n%s\n", fence, text_printable(command), fence);
}

void write_markdown(const struct document *document, FILE *out) {
    static const char *const prefixes[] = {
        [TITLE] = "## ", [HEADING] = "### ", [PARAGRAPH] = "", [ITEM] = "- "};
    for (size_t i = 0; i < document->count; i++) {
        if (!document->at[i].is_verdict) continue;
        fputs(prefixes[TITLE], out);
        put_text(out, document->at[i].text);
        fputs("\n\n", out);
    }
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->at[i];
        if (block->is_verdict) continue;
        if (i > 0 && !(block->kind == ITEM && block[-1].kind == ITEM)) fputc('\n', out);
        if (block->kind == TABLE) put_table(out, &block->table);
        if (block->kind == COMMAND) put_command(out, block->text);
        if (block->kind == TABLE || block->kind == COMMAND || block->kind == FIGURE) continue;
        fputs(prefixes[block->kind], out);
        put_text(out, block->text);
        fputc('\n', out);
    }
}
