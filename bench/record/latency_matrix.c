/* Takes a matrix from libcsv field by field. A row's first empty field says which CPU it is for. */
#include "record/latency_matrix.h"

#include "record/machine_file.h"
#include "record/numbers.h"

#include <csv.h>
#include <string.h>

/* A matrix in seconds or in picoseconds falls outside this range. */
static const double LEAST_NS = 1, MOST_NS = 5000;

struct matrix_reader {
    struct {
        ARRAY_OF(double);
    } values;
    unsigned rows;            /* This counts those that have values. */
    size_t fields, in_row;    /* The current row has so many fields, and values before a gap. */
    size_t width, row_number; /* The first is the most fields that a row has had. */
    char decimal_mark;
    bool is_blank, failed;
    struct error *error;
};

static void on_field(void *field, size_t length, void *argument) {
    struct matrix_reader *reader = argument;
    bool is_past_diagonal = reader->in_row < reader->fields++;
    reader->is_blank &= length == 0;
    if (reader->failed || length == 0 || is_past_diagonal) return;
    double ns = 0;
    if (read_number(field, reader->decimal_mark, &ns) == NUMBER_OK && ns >= LEAST_NS &&
        ns <= MOST_NS) {
        ARRAY_ADD(&reader->values, ns);
        reader->in_row++;
        return;
    }
    reader->failed = true;
    fail(reader->error,
         "row %zu, field %zu: '%s' is no latency of %g to %g ns; the file must be as "
         "core-to-core-latency --csv writes it, with no headings",
         reader->row_number + 1, reader->fields, text_printable(text("%.24s", (char *)field)),
         LEAST_NS, MOST_NS);
}

static void on_row(int terminator, void *argument) {
    struct matrix_reader *reader = argument;
    reader->row_number++;
    bool counts = reader->in_row > 0 || (reader->rows > 0 && !reader->is_blank);
    if (!reader->failed && counts && reader->in_row != ++reader->rows) {
        reader->failed = true;
        fail(reader->error, "row %zu has %zu latencies before its diagonal, and must have %u",
             reader->row_number, reader->in_row, reader->rows);
    } else if (!reader->failed && reader->rows >= MAX_SIMULATED_CPUS) {
        reader->failed = true;
        fail(reader->error, "it has more CPUs than the limit, %d", MAX_SIMULATED_CPUS);
    }
    if (reader->fields > reader->width) reader->width = reader->fields;
    reader->fields = reader->in_row = 0;
    reader->is_blank = true;
}

bool latency_matrix_parse(const char *content, size_t size, struct latency_matrix *matrix,
                          struct error *error) {
    static const char mark[] = "\xef\xbb\xbf";
    /* A spreadsheet may have saved it with another delimiter, and then with decimal commas. */
    char delimiter = content[strcspn(content, ",;\t")];
    struct matrix_reader reader = {
        .decimal_mark = delimiter != ',' && strchr(content, ',') ? ',' : '.', .error = error};
    struct csv_parser parser;
    size_t start = strncmp(content, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
    if (memchr(content, '\0', size)) return fail(error, "it holds NUL bytes, so it is not UTF-8");
    csv_init(&parser, CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_parse(&parser, content + start, size - start, on_field, on_row, &reader);
    csv_fini(&parser, on_field, on_row, &reader);
    csv_free(&parser);
    if (reader.failed) return false;
    if (reader.rows == 0) return fail(error, "it has no latencies");
    *matrix = (struct latency_matrix){reader.rows + 1, reader.values.at};
    return reader.width <= matrix->cpus ||
           fail(error, "it has %zu columns and only %u rows; is its end cut off?", reader.width,
                matrix->cpus);
}
