/* Finds the last whole row of a result file, and mends what follows it. */
#include "record/appending.h"

#include "record/table.h"
#include "system/files.h"
#include "system/memory.h"

#include <string.h>

static bool note_record(const struct record *record, void *context, struct error *error) {
    struct file_end *end = context;
    struct words fields = {(const char **)record->fields, record->count};
    end->has_closing_remark = filled_fields(record, 0) == 1;
    if (record->header)
        end->has_other_header =
            record->delimiter != ',' ||
            strcmp(text("%s\n", words_join(fields, ",")), header_line(&RESULTS_LAYOUT)) != 0;
    return true;
}

/* Every row starts with the format's number and a comma, and may have been cut anywhere. A disk
 * that lost power may also leave NUL bytes, which read as an empty line. */
static bool is_cut_row(const char *line) {
    const char *start = text("%d,", FORMAT_VERSION);
    size_t length = strlen(line) < strlen(start) ? strlen(line) : strlen(start);
    return strncmp(line, start, length) == 0;
}

static bool read_lines(struct results *results, const char *path, char *content, size_t size,
                       struct file_end *end, struct error *error) {
    FILE *in = fmemopen(content, size, "r");
    if (!in) out_of_memory();
    bool ok = results_read_stream(results, in, path, error);
    rewind(in);
    ok = ok && records_read(in, note_record, end, error);
    fclose(in);
    return ok;
}

/* Rows can be appended only to a file that starts as we wrote it. A row without its line end is
 * run again. */
bool results_read_for_appending(struct results *results, const char *path, struct file_end *end,
                                struct error *error) {
    const char *header = header_line(&RESULTS_LAYOUT);
    struct file_content content;
    if (!file_read(path, &content, error)) return false;
    if (strncmp(content.bytes, header, strlen(header)) != 0)
        return fail(error,
                    "%s does not start with this version's header, so rows cannot be added to it",
                    path);
    const char *last_line = (char *)memrchr(content.bytes, '\n', content.size) + 1;
    end->kept_size = (size_t)(last_line - content.bytes);
    end->has_open_remark = !is_cut_row(last_line);
    if (end->has_open_remark) {
        /* The remark is judged as it will be once it has a line end, which replaces the NUL. */
        end->kept_size = content.size;
        content.bytes[content.size] = '\n';
    }
    bool ok =
        read_lines(results, path, content.bytes, end->kept_size + end->has_open_remark, end, error);
    pool_free(content.bytes);
    if (results->dropped_at) end->kept_size = results->dropped_at;
    return ok;
}

/* A remark is kept. The reader takes one only as the title over a header, so a header follows it.
 */
bool writer_prepare_for_rows(struct writer *writer, struct file_end end, struct error *error) {
    if (!writer_cut(writer, (off_t)end.kept_size, error)) return false;
    if (end.has_open_remark && !writer_add_text(writer, "\n", error)) return false;
    if (!end.has_closing_remark && !end.has_other_header) return true;
    return writer_add_text(writer, header_line(&RESULTS_LAYOUT), error);
}
