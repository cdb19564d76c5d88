/* Writes the comment at the top of a header. */
#include "export/manual.h"

#include "export/prefix.h"
#include "system/machine.h"

#include <string.h>

enum { COMMENT_WIDTH = 97 };

static const char *memory_rule(const struct draft *draft, const char *prefix) {
    const struct shape *shape = &draft->shape;
    if (shape->is_in_place)
        return text("struct %s is the whole lock, and nothing is allocated for it.", prefix);
    return text("%s_init allocates%s, so call %s_destroy in the end. The shared object that called "
                "%s_init must stay loaded until then.",
                prefix,
                shape->seating == OWN_SEATS ? ", and so does each thread's first use of a lock"
                                            : "",
                prefix, prefix);
}

static const char *threads_rule(const struct shape *shape, const char *prefix) {
    if (shape->is_barrier && shape->has_state)
        return text("It has static variables, so %s_init returns ENOTSUP for a second number of "
                    "threads in one source file.",
                    prefix);
    if (!shape->threads) return NULL;
    return text("It has room for %s at a time, which --threads changes. %s",
                text_counted(shape->threads, "thread"),
                shape->has_guests ? "Further threads take turns in the last place, also as readers."
                                  : "One more ends the program with a message.");
}

struct words manual_rules(const struct draft *draft, const char *prefix) {
    const struct lb_lock *lock = &draft->contender->entry->lock;
    const struct shape *shape = &draft->shape;
    struct words rules = {0};
    words_add(&rules, memory_rule(draft, prefix));
    if (threads_rule(shape, prefix)) words_add(&rules, threads_rule(shape, prefix));
    if (shape->knows_threads && shape->seating != NO_SEATS)
        words_add(&rules,
                  "The source can tell threads apart, so no thread inherits the node of one "
                  "that has ended, and memory grows with each new thread.");
    if (!shape->is_barrier && shape->seating != OWN_SEATS && !lock->safe_to_free)
        words_add(&rules, "Destroy it only once every call has returned, since an unlock may still "
                          "use it after the next thread has taken it.");
    if (draft->needs_gnu_source)
        words_add(&rules, "Include it before any other header, or compile with -D_GNU_SOURCE.");
    if (draft->flags.count)
        words_add(&rules, text("Build your program with %s.", words_join(draft->flags, " ")));
    return rules;
}

static const char *calling_rules(const struct lb_lock *lock, const char *prefix) {
    struct words rules = {0};
    words_add(&rules,
              "Set-up returns 0 or an errno value, and the structure may not move after it.");
    if (lock->kind == LB_BARRIER) words_add(&rules, "Any threads may make up a round.");
    if (lock->acquire && !lock->release_n)
        words_add(&rules, "The thread that locks must unlock. It may hold any number of locks, but "
                          "none twice, not even as a reader.");
    if (lock->acquire_until || lock->condition_wait_until)
        words_add(&rules, text("A timed call returns false once %s_now_ns(), which reads "
                               "CLOCK_MONOTONIC, has reached the deadline.",
                               prefix));
    if (lock->condition_wait)
        words_add(&rules, "A condition variable belongs to the lock that its set-up names, and is "
                          "destroyed before it. A wait may end for no reason.");
    if (lock->read_begin)
        words_add(&rules, "Optimistic readers and their writers must use relaxed atomics for the "
                          "data.");
    if (lock->execute) words_add(&rules, "A section may run on another thread than its caller.");
    return words_join(rules, " ");
}

/* A path or a flag is the user's text, and must not end the comment or start another. */
static void put_paragraph(FILE *out, const char *paragraph) {
    char *safe = text("%s", text_printable(paragraph));
    for (char *at = safe; (at = strchr(at, '*')); at++)
        if (at[1] == '/' || (at > safe && at[-1] == '/')) *at = '_';
    struct words words = words_split(safe, ' ');
    size_t width = COMMENT_WIDTH;
    for (size_t i = 0; i < words.count; i++) {
        if (width + text_width(words.at[i]) >= COMMENT_WIDTH) {
            fputs("\n *", out);
            width = 0;
        }
        width += (size_t)fprintf(out, " %s", words.at[i]);
    }
}

const char *manual_comment(const struct draft *draft, struct words prototypes, const char *prefix) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    fputs("/*", buffer.out);
    put_paragraph(buffer.out,
                  text("This is %s, as lockbench %s exported it for C11 and C++17. Any number of "
                       "source files and shared objects may include it, and use one struct %s "
                       "together. Names that end in an underscore are private.",
                       draft->contender->spelling, build_version, prefix));
    fputs("\n *", buffer.out);
    for (size_t i = 0; i < prototypes.count; i++)
        fprintf(buffer.out, "\n *     %s;", own_code_with_prefix(prototypes.at[i], prefix));
    fputs("\n *", buffer.out);
    put_paragraph(buffer.out, calling_rules(&draft->contender->entry->lock, prefix));
    fputs("\n *", buffer.out);
    put_paragraph(buffer.out, words_join(manual_rules(draft, prefix), " "));
    fputs("\n */", buffer.out);
    return text_buffer_close(&buffer);
}
