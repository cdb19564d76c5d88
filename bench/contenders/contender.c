/* Parses the contenders that a user names, and expands their groups and lists of parameters. */
#include "contenders/contender.h"

#include "contenders/descriptor.h"
#include "contenders/params.h"
#include "contenders/plugin.h"
#include "system/memory.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* A path may hold colons, so a name ends at the first one that follows a plug-in's extension. */
static size_t name_length(const char *spelling) {
    char *name = text("%s", spelling);
    for (char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':')) {
        *colon = '\0';
        if (is_plugin_path(name)) return strlen(name);
        *colon = ':';
    }
    return is_plugin_path(name) ? strlen(name) : strcspn(name, ":");
}

bool contender_split(const char *spelling, struct contender_words *words, struct error *error) {
    *words = (struct contender_words){0};
    size_t head = strcspn(spelling, "=:/");
    if (spelling[head] == '=') {
        words->label = text("%.*s", (int)head, spelling);
        if (!is_label(words->label))
            return fail(error, "the label '%s' is not 1 to 64 letters, digits and _.+-",
                        words->label);
        spelling += head + 1;
    }
    size_t length = name_length(spelling);
    words->name = text("%.*s", (int)length, spelling);
    if (length == 0) return fail(error, "a lock's name is missing");
    if (strchr(words->name, '/') && !is_plugin_path(words->name))
        return fail(error, "%s is not a .c, .cpp or .so file", words->name);
    if (spelling[length]) words->settings = words_split(spelling + length + 1, ':');
    for (size_t i = 0; i < words->settings.count; i++)
        if (words_split(words->settings.at[i], '=').count != 2)
            return fail(error, "%s: '%s' is not key=value", words->name, words->settings.at[i]);
    return true;
}

static bool parse_value(const struct lb_param *param, const char *spelling, int64_t *value,
                        struct error *error) {
    if (param->choices) {
        for (int64_t i = 0; param->choices[i]; i++) {
            if (!same_name(param->choices[i], spelling)) continue;
            *value = i;
            return true;
        }
        return fail(error, "%s is one of %s, not '%s'", param->name,
                    words_join(words_of(param->choices), ", "), spelling);
    }
    char *end = NULL;
    errno = 0;
    *value = strtoll(spelling, &end, 10);
    if (!errno && end != spelling && !*end && *value >= param->min && *value <= param->max)
        return true;
    return fail(error, "%s is a whole number from %" PRId64 " to %" PRId64 ", not '%s'",
                param->name, param->min, param->max, spelling);
}

static bool find_param(const struct lb_lock *lock, const char *key, size_t *index,
                       struct error *error) {
    struct words names = {0};
    for (size_t i = 0; i < param_count(lock); i++) {
        if (same_name(lock->params[i].name, key)) {
            *index = i;
            return true;
        }
        words_add(&names, lock->params[i].name);
    }
    return fail(error, "there is no parameter '%s'; it has %s", key,
                names.count ? words_in_prose(names, LB_MAX_PARAMS) : "none");
}

static const char *spelling_of(const struct contender *contender) {
    const struct lb_lock *lock = &contender->entry->lock;
    const char *spelling = contender->entry->name;
    for (size_t i = 0; i < param_count(lock); i++)
        spelling = text("%s:%s=%s", spelling, lock->params[i].name,
                        param_show(&lock->params[i], contender->params[i]));
    return spelling;
}

static const struct contender *labelled(const struct contenders *contenders, const char *label) {
    for (size_t i = 0; i < contenders->count; i++)
        if (same_name(contenders->at[i].label, label)) return &contenders->at[i];
    return NULL;
}

/* The same contender twice counts once. Of two others, only a label that we chose is changed. */
static bool admit(struct contenders *contenders, struct contender contender, bool named_by_user,
                  struct error *error) {
    const char *wanted = contender.label;
    contender.spelling = spelling_of(&contender);
    for (int number = 2;; number++) {
        const struct contender *other = labelled(contenders, contender.label);
        if (!other) break;
        if (strcmp(other->spelling, contender.spelling) == 0) return true;
        if (named_by_user) return fail(error, "two contenders have the label '%s'", wanted);
        contender.label = text("%s-%d", wanted, number);
    }
    if (contenders->count == MAX_CONTENDERS)
        return fail(error, "more contenders than the limit, %d", MAX_CONTENDERS);
    ARRAY_ADD(contenders, contender);
    return true;
}

/* `given` has a bit for each parameter that the settings before `next` have set. */
static bool combine(struct contenders *contenders, struct contender base,
                    struct contender_words words, size_t next, unsigned given,
                    struct error *error) {
    if (next == words.settings.count)
        return params_check(base.entry, base.params, error) &&
               admit(contenders, base, words.label, error);
    struct words sides = words_split(words.settings.at[next], '=');
    struct words values = words_split(sides.at[1], '/'), seen = {0};
    size_t index = 0;
    if (!find_param(&base.entry->lock, sides.at[0], &index, error)) return false;
    const struct lb_param *param = &base.entry->lock.params[index];
    if (given & 1U << index) return fail(error, "%s is given twice", param->name);
    for (size_t i = 0; i < values.count; i++) {
        struct contender contender = base;
        if (!parse_value(param, values.at[i], &contender.params[index], error)) return false;
        const char *shown = param_show(param, contender.params[index]);
        if (words_have(seen, shown)) continue;
        words_add(&seen, shown);
        if (!words.label || values.count > 1)
            contender.label = text("%s.%s-%s", base.label, param->name, shown);
        if (!combine(contenders, contender, words, next + 1, given | 1U << index, error))
            return false;
    }
    return true;
}

bool contenders_expand(struct contenders *contenders, const struct lock_entry *entry,
                       struct contender_words words, struct error *error) {
    struct contender base = {entry, words.label ? words.label : entry->lock.name};
    for (size_t i = 0; i < param_count(&entry->lock); i++)
        base.params[i] = entry->lock.params[i].initial;
    if (!combine(contenders, base, words, 0, 0, error)) return fail_in(error, "%s", entry->name);
    return true;
}

bool contenders_add(struct contenders *contenders, const char *spelling,
                    const struct workload *workload, struct words cflags, struct error *error) {
    struct contender_words words;
    struct lock_entries found = {0};
    if (!contender_split(spelling, &words, error)) return false;
    if (is_plugin_path(words.name)) {
        const struct lock_entry *plugin = NULL;
        if (!plugin_open(words.name, cflags, &plugin, error) ||
            !lock_entry_suits(plugin, workload, error))
            return false;
        lock_entries_add(&found, plugin);
    } else if (!registry_find(words.name, workload, &found, error)) {
        return false;
    }
    if (found.count > 1 && words.label)
        return fail(error, "the group %s cannot have one label", words.name);
    for (size_t i = 0; i < found.count; i++)
        if (!contenders_expand(contenders, found.at[i], words, error)) return false;
    return true;
}

bool contenders_parse(struct contenders *contenders, const char *list,
                      const struct workload *workload, struct words cflags, struct error *error) {
    struct words spellings = words_split(list, ',');
    for (size_t i = 0; i < spellings.count; i++)
        if (!contenders_add(contenders, spellings.at[i], workload, cflags, error)) return false;
    return true;
}

static bool any_suits(struct lock_entries entries, const struct workload *workload) {
    struct error unsuited;
    for (size_t i = 0; i < entries.count; i++)
        if (lock_entry_suits(entries.at[i], workload, &unsuited)) return true;
    return entries.count == 0;
}

/* A group implies a workload if all of its members do. */
static const struct workload *workload_of_all(struct lock_entries entries) {
    const struct workload *workload = entries.count ? lock_entry_workload(entries.at[0]) : NULL;
    for (size_t i = 1; i < entries.count; i++)
        if (lock_entry_workload(entries.at[i]) != workload) return NULL;
    return workload;
}

/* It finds nothing for a lock-free method, or for a name that will be refused later. */
static bool find_of_any_kind(const char *name, struct words cflags, struct lock_entries *found,
                             struct error *error) {
    const struct lock_entry *plugin = NULL;
    if (!is_plugin_path(name)) {
        registry_find(name, NULL, found, error);
        return true;
    }
    if (!plugin_open(name, cflags, &plugin, error)) return false;
    lock_entries_add(found, plugin);
    return true;
}

/* Where the contenders do not go together, the first decides, and a later one is refused. */
bool contenders_imply_workload(struct words spellings, struct words cflags,
                               const struct workload **workload, struct error *error) {
    const struct workload *implied = NULL;
    struct lock_entries *found = pool_alloc(spellings.count, sizeof *found);
    for (size_t i = 0; i < spellings.count; i++) {
        struct contender_words words;
        if (!contender_split(spellings.at[i], &words, error) ||
            !find_of_any_kind(words.name, cflags, &found[i], error))
            return false;
        if (!implied)
            implied = found[i].count ? workload_of_all(found[i]) : workload_with_method(words.name);
    }
    if (!implied) return true;
    for (size_t i = 0; i < spellings.count; i++)
        if (!any_suits(found[i], implied) && any_suits(found[0], *workload)) return true;
    *workload = implied;
    return true;
}

const char *contender_passed_in_ci(const struct contender *contender) {
    const struct lock_entry *entry = contender->entry;
    if (entry->library || !entry->source) return NULL;
    for (size_t i = 0; entry->lock.params && entry->lock.params[i].name; i++)
        if (contender->params[i] != entry->lock.params[i].initial) return NULL;
    const struct verified_lock *verified = verified_locks;
    while (verified->source && strcmp(verified->source, entry->source) != 0) verified++;
    return verified->passed;
}
