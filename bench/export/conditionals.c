/* Marks each branch, sees which marks the preprocessor lets through, and copies those branches. */
#include "export/conditionals.h"

#include "export/includes.h"
#include "system/c_tokens.h"
#include "system/files.h"
#include "system/memory.h"

#include <stdlib.h>
#include <string.h>

static const char MARK[] = "lockbench_branch_at_";
static const char OPENERS[] = "if ifdef ifndef", FOLLOWERS[] = "elif elifdef elifndef else";

struct walk {
    struct tokens tokens;
    size_t at;
    const char *preprocessed;
    bool *is_taken;               /* by the index of a branch's directive */
    struct words own_macros;      /* The source defines these somewhere. */
    struct words platform_macros; /* These may be defined otherwise on another platform. */
    FILE *out;
};

struct branch {
    bool is_copied, is_taken, depends_on_platform;
};

/* The source was measured as C with GNU's extensions, whatever includes the header. */
static bool is_about_language(const char *name) {
    return text_starts_with(name, "__STDC_") || is_feature_macro(name) ||
           is_one_of(name, "__cplusplus __has_include");
}

static bool asks_platform(const struct walk *walk, size_t start, size_t end) {
    for (size_t i = start; i < end; i++) {
        const char *name = word_at(walk->tokens, i);
        bool is_own = words_have(walk->own_macros, name) && !text_starts_with(name, "__has_");
        if (words_have(walk->platform_macros, name) ||
            (is_reserved(name) && !is_own && !is_about_language(name)))
            return true;
    }
    return false;
}

static bool chain_asks_platform(const struct walk *walk) {
    struct tokens tokens = walk->tokens;
    for (size_t i = walk->at, depth = 0; i < tokens.count; i++) {
        depth += is_directive(tokens, i, OPENERS);
        if (depth == 1 && (i == walk->at || is_directive(tokens, i, FOLLOWERS)) &&
            asks_platform(walk, i, directive_end(tokens, i)))
            return true;
        if (is_directive(tokens, i, "endif") && --depth == 0) break;
    }
    return false;
}

static bool is_only_for_cpp(struct tokens directive) {
    const char *line = tokens_line(tokens_part(directive, 1, directive.count));
    return !strstr(line, "||") && (text_starts_with(line, "ifdef __cplusplus") ||
                                   text_starts_with(line, "if defined(__cplusplus)"));
}

/* In a condition that stays, a name that nobody defines must remain undefined. */
static void copy_condition(const struct walk *walk, struct tokens directive) {
    for (size_t i = 2; i < directive.count; i++) {
        const char *name = word_at(directive, i);
        if (!word_is_name(directive, i) || strcmp(name, "defined") == 0) continue;
        bool is_known = is_reserved(name) || words_have(walk->own_macros, name) ||
                        strstr(walk->preprocessed, text("\n#define %s ", name));
        if (word_is(directive, i + 1, "("))
            i = closing_of(directive, i + 1);
        else if (!is_known || strcmp(name, "__cplusplus") == 0)
            directive.at[i].text = text("LB_UNSET_%s", name + strspn(name, "_"));
    }
    tokens_write(directive, walk->out);
}

static const char *without_last_line(const char *before) {
    const char *end = strrchr(before, '\n');
    return end && !end[1 + strspn(end + 1, " \t")] ? text("%.*s", (int)(end - before), before)
                                                   : before;
}

static void walk_branch(struct walk *walk, struct branch branch);

/* The preprocessor has said nothing about the chains in a branch that it did not take. */
static void walk_chain(struct walk *walk, struct branch outer) {
    bool stays = chain_asks_platform(walk) || !outer.is_taken, has_ended = false;
    for (size_t first = walk->at; !has_ended && walk->at < walk->tokens.count;) {
        size_t start = walk->at;
        walk->at = directive_end(walk->tokens, start);
        struct tokens directive = tokens_part(walk->tokens, start, walk->at);
        bool is_taken = walk->is_taken[start];
        bool is_copied = outer.is_copied && (is_taken || (stays && !is_only_for_cpp(directive)));
        if (outer.is_copied && stays)
            copy_condition(walk, directive);
        else if (outer.is_copied && start == first)
            fputs(is_taken ? without_last_line(directive.at->before)
                           : lasting_comments(directive.at->before),
                  walk->out);
        has_ended = is_directive(directive, 0, "endif");
        if (!has_ended)
            walk_branch(walk,
                        (struct branch){is_copied, is_taken, stays || outer.depends_on_platform});
    }
}

static void walk_branch(struct walk *walk, struct branch branch) {
    struct tokens tokens = walk->tokens;
    while (walk->at < tokens.count && !is_directive(tokens, walk->at, FOLLOWERS) &&
           !is_directive(tokens, walk->at, "endif")) {
        size_t at = walk->at;
        if (is_directive(tokens, at, OPENERS)) {
            walk_chain(walk, branch);
            continue;
        }
        if (branch.is_copied && is_directive(tokens, at, "define undef") &&
            (branch.depends_on_platform || asks_platform(walk, at + 3, directive_end(tokens, at))))
            words_add_once(&walk->platform_macros, word_at(tokens, at + 2));
        if (branch.is_copied) tokens_write(tokens_part(tokens, at, at + 1), walk->out);
        walk->at++;
    }
}

static const char *with_marks(struct tokens tokens, const char *prelude) {
    struct text_buffer marked;
    text_buffer_open(&marked);
    fprintf(marked.out, "%s\n", prelude);
    for (size_t i = 0, end = 0; i < tokens.count; i = end) {
        end = tokens.at[i].starts_directive ? directive_end(tokens, i) : i + 1;
        tokens_write(tokens_part(tokens, i, end), marked.out);
        if (is_directive(tokens, i, OPENERS) || is_directive(tokens, i, FOLLOWERS))
            fprintf(marked.out, "\n%s%zu", MARK, i);
    }
    return text_buffer_close(&marked);
}

bool settle_conditionals(const struct build_dir *build_dir, const char *prelude,
                         const char **source, struct error *error) {
    struct walk walk = {tokens_of(*source)};
    const char *path = build_dir_path(build_dir, "marked.c");
    const char *marked = with_marks(walk.tokens, prelude);
    if (!file_write(path, marked, strlen(marked), error) ||
        !preprocess(build_dir, path, &walk.preprocessed, error))
        return false;
    walk.is_taken = pool_alloc(walk.tokens.count, sizeof *walk.is_taken);
    for (const char *at = walk.preprocessed; (at = strstr(at, MARK)); at++) {
        size_t index = strtoul(at + strlen(MARK), NULL, 10);
        if (index < walk.tokens.count) walk.is_taken[index] = true;
    }
    for (size_t i = 0; i < walk.tokens.count; i++)
        if (is_directive(walk.tokens, i, "define"))
            words_add_once(&walk.own_macros, word_at(walk.tokens, i + 2));
    struct text_buffer settled;
    text_buffer_open(&settled);
    walk.out = settled.out;
    walk_branch(&walk, (struct branch){.is_copied = true, .is_taken = true});
    *source = text_buffer_close(&settled);
    return true;
}
