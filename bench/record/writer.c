/* Writes rows as CSV, to stdout or to a file that it locks against other runs. */
#include "record/writer.h"

#include "system/memory.h"
#include "system/text.h"

#include <csv.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Apostrophes already in front count too, so that the reader can always take one off. */
bool looks_like_formula(const char *string) {
    string += strspn(string, "'");
    return *string && strchr("=+-@\t\r", *string);
}

void put_csv_text(FILE *out, const char *string) {
    if (!string) return;
    if (looks_like_formula(string)) string = text("'%s", string);
    if (strpbrk(string, ",;\" \t\r\n"))
        csv_fwrite(out, string, strlen(string));
    else
        fputs(string, out);
}

static const char *number_format(double number) {
    return number == floor(number) || fabs(number) >= 1e5 ? "%.0f" : "%.6g";
}

void put_csv_number(FILE *out, double number) {
    if (isfinite(number)) fprintf(out, number_format(number), number);
}

void put_csv_value(FILE *out, const struct column_info *column, union value value) {
    if (holds_text(column))
        put_csv_text(out, value.text);
    else
        put_csv_number(out, value.number);
}

void put_csv_row(FILE *out, const struct file_layout *layout, const union value *values) {
    for (size_t i = 0; i < layout->count; i++) {
        put_csv_value(out, &layout->columns[i], values[i]);
        fputc(i + 1 < layout->count ? ',' : '\n', out);
    }
}

void row_round_as_stored(struct row *row) {
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (column_is_text(column) || !row_has(row, column)) continue;
        char digits[400];
        double *number = &row->at[column].number;
        snprintf(digits, sizeof digits, number_format(*number), *number);
        *number = strtod(digits, NULL);
    }
}

const char *header_line(const struct file_layout *layout) {
    struct words names = {0};
    for (size_t i = 0; i < layout->count; i++) words_add(&names, layout->columns[i].name);
    return text("%s\n", words_join(names, ","));
}

static bool cannot_write(const struct writer *writer, int cause, struct error *error) {
    const char *name = strcmp(writer->path, "-") == 0 ? "the rows to stdout" : writer->path;
    return fail(error, "cannot write %s: %s", name, strerror(cause));
}

bool writer_cut(struct writer *writer, off_t size, struct error *error) {
    if (ftruncate(writer->fd, size) != 0) return cannot_write(writer, errno, error);
    return true;
}

/* A line that only partly fits on the disk is taken back. */
static bool append(struct writer *writer, const char *line, size_t size, struct error *error) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(writer->fd, line + done, size - done);
        if (written > 0) {
            done += (size_t)written;
            continue;
        }
        int cause = errno;
        if (writer->regular && done > 0)
            writer_cut(writer, lseek(writer->fd, 0, SEEK_END) - (off_t)done, error);
        return cannot_write(writer, cause, error);
    }
    return true;
}

/* The children of a run that was just killed hold its lock until they are gone too. */
static bool lock_file(int fd) {
    for (int attempt = 0; attempt < 50; attempt++) {
        if (flock(fd, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK) return true;
        usleep(20000);
    }
    return false;
}

static bool check_new(const struct writer *writer, enum writer_mode mode, struct error *error) {
    if (mode == WRITE_NEW && lseek(writer->fd, 0, SEEK_END) > 0)
        return fail(error, "%s exists; --force replaces it, and --resume completes a sweep",
                    writer->path);
    return true;
}

static bool open_file(struct writer *writer, enum writer_mode mode, struct error *error) {
    const char *path = writer->path;
    struct stat status;
    writer->fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (writer->fd < 0 || fstat(writer->fd, &status) != 0)
        return cannot_write(writer, errno, error);
    writer->regular = S_ISREG(status.st_mode);
    if (!writer->regular) return true;
    if (!check_new(writer, mode, error)) return false;
    if (!lock_file(writer->fd)) return fail(error, "another lockbench is writing %s", path);
    if (mode == WRITE_REPLACE) return writer_cut(writer, 0, error);
    /* Another run may have filled the file while this one waited for the lock. */
    return check_new(writer, mode, error);
}

bool writer_open(struct writer *writer, const char *path, enum writer_mode mode,
                 struct error *error) {
    *writer = (struct writer){.path = path, .fd = STDOUT_FILENO};
    if (strcmp(path, "-") != 0 && !open_file(writer, mode, error)) return false;
    if (writer->regular && lseek(writer->fd, 0, SEEK_END) > 0) return true;
    return writer_add_text(writer, header_line(&RESULTS_LAYOUT), error);
}

bool writer_add_text(struct writer *writer, const char *string, struct error *error) {
    return append(writer, string, strlen(string), error);
}

bool writer_add(struct writer *writer, const struct row *row, struct error *error) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    put_csv_row(buffer.out, &RESULTS_LAYOUT, row->at);
    const char *line = text_buffer_close(&buffer);
    bool ok = append(writer, line, buffer.size, error);
    pool_free((void *)line);
    return ok;
}

bool writer_close(struct writer *writer, struct error *error) {
    if (writer->fd != STDOUT_FILENO && close(writer->fd) != 0)
        return cannot_write(writer, errno, error);
    return true;
}
