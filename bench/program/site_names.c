/* Looks up the frames of a call path, and skips those that are only wrappers around a lock. */
#include "program/site_names.h"

#include <inttypes.h>
#include <regex.h>
#include <string.h>

enum { LONGEST_NAME = 300, LONGEST_FUNCTION = 2000 };

const char *short_function_name(const char *function) {
    static const char anonymous[] = "(anonymous namespace)::", operator_word[] = "operator";
    char *name = text("%s", function), *end = name;
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (strncmp(at, anonymous, strlen(anonymous)) == 0) {
            at += strlen(anonymous) - 1;
        } else if (depth == 0 && strncmp(at, operator_word, strlen(operator_word)) == 0) {
            /* An operator's own brackets and spaces are part of its name. */
            size_t length = strlen(operator_word);
            length += strncmp(at + length, "()", 2) == 0 ? 2 : strcspn(at + length, "(");
            end = mempcpy(end, at, length);
            at += length - 1;
        } else if (strchr("(<[", *at)) {
            depth++;
        } else if (strchr(")>]", *at)) {
            depth--;
        } else if (depth == 0 && *at == ' ') {
            /* What came before was the return type, unless a qualifier or a remark follows. */
            bool after_arguments = at > function && at[-1] == ')' && !strstr(function, "decltype");
            if (!after_arguments && !strchr("[&", at[1])) end = name;
            if (after_arguments) at += strcspn(at + 1, ":");
        } else if (depth == 0) {
            *end++ = *at;
        }
    }
    *end = '\0';
    name[strcspn(name, ".")] = '\0'; /* the compiler's copies, such as lookup.part.0 */
    return *name ? name : function;
}

static bool matches(const char *pattern, int flags, const char *name) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB | flags) != 0) return false;
    bool found = regexec(&compiled, name, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static bool is_standard_library(const char *name) {
    return matches("^(std::|__gnu_cxx::|__gthread_|__libcpp_|boost::|_+interceptor_|pthread_(mutex|"
                   "rwlock|spin)_[a-z]*lock$)",
                   0, name);
}

bool is_lock_wrapper(const char *name) {
    if (is_standard_library(name)) return true;
    /* C functions such as uv_mutex_lock and CRYPTO_THREAD_write_lock. */
    if (matches("(^|_)(mutex|rwlock|spinlock|thread)_(try|timed)?_?(rd|wr|read_|write_)?lock$",
                REG_ICASE, name))
        return true;
    struct words parts = words_split(name, ':');
    if (parts.count < 3) return false;
    const char *method = parts.at[parts.count - 1], *type = parts.at[parts.count - 3];
    if (!matches("[Mm]utex|Lock|(^|_|rw|spin|Spin)lock|[Gg]uard|[Ll]atch", 0, type)) return false;
    return strcmp(method, type) == 0 ||
           matches("^(try|timed|read|reader|write|writer|shared|_)*(lock|acquire|enter)", REG_ICASE,
                   method);
}

static struct source_places places_of(struct site_namer *namer, struct frame frame) {
    struct symbols *symbols = &namer->symbols[frame.module];
    if (frame.module && !namer->tried[frame.module]) {
        struct error unreadable; /* The site then goes by its module and offset. */
        namer->tried[frame.module] = true;
        symbols_open(text("%.*s", MODULE_NAME_BYTES, namer->area->modules[frame.module].file),
                     symbols, &unreadable);
    }
    if (symbols->module) return symbols_places(symbols, frame.address - 1);
    struct source_places unknown = {0};
    ARRAY_ADD(&unknown, (struct source_place){0});
    return unknown;
}

static const char *printable_part(const char *string, int most_bytes) {
    return text_printable(text("%.*s", most_bytes, string));
}

static void describe(const struct site_namer *namer, struct frame frame, struct source_place place,
                     struct site *site) {
    union value *at = site->at;
    const char *module = "unknown";
    if (frame.module) {
        at[S_MODULE].text =
            printable_part(namer->area->modules[frame.module].file, MODULE_NAME_BYTES);
        module = basename(at[S_MODULE].text);
    }
    at[S_OFFSET].text = text("0x%" PRIx64, frame.address - 1);
    const char *where = text("%s+%s", module, at[S_OFFSET].text);
    if (place.file) {
        at[S_FILE].text = printable_part(place.file, MODULE_NAME_BYTES);
        at[S_LINE].number = place.line;
        where = text("%s:%u", basename(at[S_FILE].text), place.line);
    }
    at[S_SITE].text = where;
    if (!place.function) return;
    at[S_FUNCTION].text = printable_part(place.function, LONGEST_FUNCTION);
    const char *name = printable_part(short_function_name(place.function), LONGEST_NAME);
    at[S_SITE].text = text("%s (%s)", name, where);
}

static bool is_wrapper_place(struct source_place place) {
    if (place.file && strstr(place.file, "/include/c++/")) return true;
    return place.function && is_lock_wrapper(short_function_name(place.function));
}

/* When the path holds nothing but wrappers, the outermost is the best that we have. */
void name_site(struct site_namer *namer, const struct call_path *path, struct site *site) {
    site->at[S_SITE].text = "(other sites)";
    for (unsigned i = 0; i < path->depth && i < MAX_FRAMES; i++) {
        struct frame frame = path->frames[i];
        frame.module %= MAX_MODULES; /* The program could have overwritten the shared memory. */
        struct source_places places = places_of(namer, frame);
        for (size_t level = 0; level < places.count; level++) {
            bool is_last = i + 1 == path->depth && level + 1 == places.count;
            if (is_wrapper_place(places.at[level]) && !is_last) continue;
            describe(namer, frame, places.at[level], site);
            return;
        }
    }
}

void site_namer_close(struct site_namer *namer) {
    for (size_t module = 0; module < MAX_MODULES; module++)
        if (namer->symbols[module].module) symbols_close(&namer->symbols[module]);
}
