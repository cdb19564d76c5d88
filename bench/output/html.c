/* Writes a document as one self-contained page, without scripts. */
#include "output/document.h"

#include <string.h>

static const char HEAD[] =
    "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
    "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
    "<title>lockbench report</title>\n<style>\n"
    "body { font: 15px/1.5 system-ui, sans-serif; color: #1c1e21; background: #fff;\n"
    "  max-width: 1140px; margin: 0 auto; padding: 8px 16px 48px; overflow-wrap: anywhere }\n"
    "h1 { font-size: 24px; margin-bottom: 0 }\n"
    "h2 { font-size: 18px; margin: 32px 0 8px; border-bottom: 1px solid #d8dbe0 }\n"
    ".scroll { overflow-x: auto; margin: 12px 0 }\n"
    "table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }\n"
    "th, td { padding: 2px 9px; text-align: left; white-space: nowrap; vertical-align: top }\n"
    "th { border-bottom: 2px solid #1c1e21 }\n"
    ".r { text-align: right }\n"
    ".long { white-space: normal; min-width: 18em }\n"
    ".group { border-top: 1px solid #d8dbe0 }\n"
    ".good { background: #e8f5ef } .doubtful { background: #fdf4dc } .bad { background: #fde9e0 }\n"
    "pre { background: #f3f4f6; padding: 10px; white-space: pre-wrap }\n"
    "img { display: block; max-width: 100%; min-width: 720px }\n"
    "summary { cursor: pointer; color: #0061a0 }\n"
    "</style>\n";

void put_markup_text(FILE *out, const char *string) {
    for (const char *at = text_printable(string); *at; at++) {
        if (strchr("<>&\"'", *at))
            fprintf(out, "&#%d;", *at);
        else
            fputc(*at, out);
    }
}

static void put_element(FILE *out, const char *tag, const char *style, const char *content) {
    fprintf(out, "<%s%s>", tag, style ? text(" class=\"%s\"", style) : "");
    put_markup_text(out, content);
    fprintf(out, "</%s>", tag);
}

static void put_table(FILE *out, const struct table *table) {
    static const char *const tones[] = {[TONE_PLAIN] = "plain",
                                        [TONE_GOOD] = "good",
                                        [TONE_DOUBTFUL] = "doubtful",
                                        [TONE_BAD] = "bad"};
    fputs("<div class=\"scroll\"><table>\n", out);
    for (const struct line *line = table->at; line < table->at + table->count; line++) {
        fprintf(out, "<tr class=\"%s%s\">", tones[line->tone], line->starts_group ? " group" : "");
        for (size_t i = 0; i < line->cells.count; i++) {
            const char *cell = line->cells.at[i], *style = strlen(cell) > 40 ? "long" : NULL;
            put_element(out, line == table->at ? "th" : "td",
                        table->alignment[i] == 'r' ? "r" : style, cell);
        }
        fputs("</tr>\n", out);
    }
    fputs("</table></div>", out);
}

/* As an image, a picture keeps its element ids to itself and can run nothing. */
static void put_figure(FILE *out, const struct block *block) {
    if (block->folded) {
        fputs("<details>", out);
        put_element(out, "summary", NULL, block->text);
    }
    fputs("<div class=\"scroll\"><img alt=\"", out);
    put_markup_text(out, block->text);
    fputs("\" src=\"data:image/svg+xml,", out);
    for (const unsigned char *at = (const unsigned char *)block->svg; *at; at++) {
        if (*at <= ' ')
            fputs(at[1] > ' ' ? "%20" : "", out);
        else
            fprintf(out, *at > '~' || strchr("\"#%&<>", *at) ? "%%%02X" : "%c", *at);
    }
    fputs(block->folded ? "\"></div></details>" : "\"></div>", out);
}

void write_html(const struct document *document, FILE *out) {
    static const char *const tags[] = {
        [TITLE] = "h1", [HEADING] = "h2", [PARAGRAPH] = "p", [ITEM] = "li", [COMMAND] = "pre"};
    fputs(HEAD, out);
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->at[i];
        bool item = block->kind == ITEM;
        if (item && (i == 0 || block[-1].kind != ITEM)) fputs("<ul>", out);
        if (block->kind == TABLE)
            put_table(out, &block->table);
        else if (block->kind == FIGURE)
            put_figure(out, block);
        else
            put_element(out, tags[block->kind], NULL, block->text);
        if (item && (i + 1 == document->count || block[1].kind != ITEM)) fputs("</ul>", out);
        fputc('\n', out);
    }
    fputs("</html>\n", out);
}
