/* Reads and writes machine files, which are lines of `key = value` and comments after `#`. */
#include "record/machine_file.h"

#include "system/files.h"
#include "system/random.h"
#include "system/units.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>

static const char BUILTIN_FOLDER[] = "machines/", SUFFIX[] = ".machine";
enum { LONGEST_NAME = 48, LARGEST_FILE = 1 << 16 };

struct key {
    const char *name, *meaning;
};

static const struct key shape_keys[SHAPES] = {
    [SHAPE_NODES] = {"nodes", "NUMA nodes, which are usually sockets"},
    [SHAPE_CACHES_PER_NODE] = {"caches_per_node", "last-level caches in each node"},
    [SHAPE_CORES_PER_CACHE] = {"cores_per_cache", "cores that share each of those caches"},
    [SHAPE_THREADS_PER_CORE] = {"threads_per_core", "hardware threads in each core"},
};

static const struct key cost_keys[COSTS] = {
    [COST_ATOMIC] = {"atomic", "a read-modify-write of a line that the core owns"},
    [COST_TRANSFER] = {"transfer", "moving a line between cores that share a cache"},
    [COST_TRANSFER_ACROSS_CACHES] = {"transfer_across_caches", "the same between caches of a node"},
    [COST_TRANSFER_ACROSS_NODES] = {"transfer_across_nodes", "the same between nodes"},
    [COST_EXTRA_READER] = {"extra_reader", "serving one more core that waits to read a line"},
    [COST_KEEP] = {"keep", "how long a core keeps a line that it fetched to write"},
    [COST_PAUSE] = {"pause", "the processor's spin hint"},
    [COST_SYSTEM_CALL] = {"system_call", "a yield, or a futex call that returns at once"},
    [COST_WAKE_CALL] = {"wake_call", "what waking one sleeper adds to the caller's time"},
    [COST_WAKE_UP] = {"wake_up", "from then until the sleeper runs"},
    [COST_CONTEXT_SWITCH] = {"context_switch", "handing a CPU from one thread to another"},
    [COST_TIME_SLICE] = {"time_slice", "how long a thread runs while another waits for its CPU"},
};

/* The slice is one tick of a kernel that has 250 in a second. */
static const double DEFAULT_NS[COSTS] = {[COST_CONTEXT_SWITCH] = 1000, [COST_TIME_SLICE] = 4e6};

static const struct range SHAPE_RANGE = {UNIT_COUNT, 1, MAX_SIMULATED_CPUS};
static const double LEAST_COST_NS = 0.1, MOST_COST_NS = 1e8;

static struct words key_names(void) {
    struct words names = {0};
    words_add(&names, "name");
    words_add(&names, "summary");
    words_add(&names, "assumed");
    for (enum shape shape = 0; shape < SHAPES; shape++) words_add(&names, shape_keys[shape].name);
    for (enum cost cost = 0; cost < COSTS; cost++) words_add(&names, cost_keys[cost].name);
    return names;
}

/* A machine with one node has no transfer across nodes, and likewise for caches. */
static bool has_cost(const struct machine_model *model, enum cost cost) {
    if (cost == COST_TRANSFER_ACROSS_NODES) return model->shape[SHAPE_NODES] > 1;
    if (cost == COST_TRANSFER_ACROSS_CACHES) return model->shape[SHAPE_CACHES_PER_NODE] > 1;
    return true;
}

bool machine_model_check_name(const char *name, struct error *error) {
    if (is_label(name) && strlen(name) <= LONGEST_NAME) return true;
    return fail(error, "a machine's name has 1 to %d letters, digits and _.+-", LONGEST_NAME);
}

/* Other times in lockbench are whole nanoseconds, which is too coarse for the smallest costs. */
static bool parse_cost(const char *value, double *ns, struct error *error) {
    int length = (int)(strlen(value) - (text_ends_with(value, "ns") ? strlen("ns") : 0));
    const char *number = text_trimmed(text("%.*s", length, value));
    bool is_in_ns = number[strspn(number, "0123456789.")] == '\0';
    struct range range = {is_in_ns ? UNIT_REAL : UNIT_TIME, LEAST_COST_NS, MOST_COST_NS};
    return parse_quantity(is_in_ns ? number : value, range, ns, error);
}

static bool parse_assumed(const char *value, struct machine_model *model, struct error *error) {
    struct words given = words_split(value, ','), costs = {0}, assumed = {0};
    model->assumed = "none";
    if (strcmp(value, model->assumed) == 0) return true;
    for (enum cost cost = 0; cost < COSTS; cost++) words_add(&costs, cost_keys[cost].name);
    for (size_t i = 0; i < given.count; i++) {
        const char *name = text_trimmed(text("%s", given.at[i]));
        if (!words_have(costs, name))
            return fail(error,
                        "assumed takes costs with commas between them, or none, and not '%s'%s",
                        text_printable(name), suggest_name(name, costs));
        words_add_once(&assumed, name);
    }
    model->assumed = words_join(assumed, ", ");
    return true;
}

static bool set_value(struct machine_model *model, const char *key, const char *value,
                      struct error *error) {
    if (strcmp(key, "summary") == 0) {
        model->summary = text_printable(value);
        return true;
    }
    if (strcmp(key, "assumed") == 0) return parse_assumed(value, model, error);
    if (strcmp(key, "name") == 0) {
        model->name = value;
        return machine_model_check_name(value, error);
    }
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        if (strcmp(key, shape_keys[shape].name) != 0) continue;
        double count = 0;
        if (!parse_quantity(value, SHAPE_RANGE, &count, error)) return fail_in(error, "%s", key);
        model->shape[shape] = (unsigned)count;
        return true;
    }
    for (enum cost cost = 0; cost < COSTS; cost++) {
        if (strcmp(key, cost_keys[cost].name) != 0) continue;
        if (!parse_cost(value, &model->cost_ns[cost], error)) return fail_in(error, "%s", key);
        return true;
    }
    return fail(error, "there is no key '%s'%s", text_printable(key),
                suggest_name(key, key_names()));
}

static bool parse_line(const char *line, struct machine_model *model, struct words *seen,
                       struct error *error) {
    char *key = text_trimmed(text("%.*s", (int)strcspn(line, "#\r"), line));
    if (!*key) return true;
    char *equals = strchr(key, '=');
    if (!equals) return fail(error, "expected 'key = value', as in 'transfer = 40ns'");
    *equals = '\0';
    key = text_trimmed(key);
    if (words_have(*seen, key)) return fail(error, "%s is given twice", key);
    words_add(seen, key);
    return set_value(model, key, text_trimmed(equals + 1), error);
}

static struct words assumed_names(const struct machine_model *model) {
    struct words names = {0}, given = words_split(model->assumed ? model->assumed : "none", ',');
    for (size_t i = 0; i < given.count; i++)
        if (strcmp(given.at[i], "none") != 0) words_add(&names, given.at[i]);
    return names;
}

bool machine_model_assumes(const struct machine_model *model, enum cost cost) {
    if (!model->assumed) return DEFAULT_NS[cost] > 0 && model->cost_ns[cost] == DEFAULT_NS[cost];
    return has_cost(model, cost) && words_have(assumed_names(model), cost_keys[cost].name);
}

static void assume_default(struct machine_model *model, enum cost cost) {
    struct words names = assumed_names(model);
    words_add_once(&names, cost_keys[cost].name);
    model->cost_ns[cost] = DEFAULT_NS[cost];
    if (model->assumed) model->assumed = words_join(names, ", ");
}

bool machine_model_complete(struct machine_model *model, struct error *error) {
    struct words missing = {0};
    double cpus = 1;
    if (!model->name) words_add(&missing, "name");
    for (enum shape shape = 0; shape < SHAPES; shape++) {
        if (model->shape[shape] == 0) words_add(&missing, shape_keys[shape].name);
        cpus *= model->shape[shape];
    }
    for (enum cost cost = 0; cost < COSTS; cost++) {
        if (!has_cost(model, cost))
            model->cost_ns[cost] = 0;
        else if (model->cost_ns[cost] == 0 && DEFAULT_NS[cost] > 0)
            assume_default(model, cost);
        else if (model->cost_ns[cost] == 0)
            words_add(&missing, cost_keys[cost].name);
    }
    if (missing.count) return fail(error, "it does not give %s", words_in_prose(missing, 6));
    if (model->cost_ns[COST_TIME_SLICE] < LEAST_TIME_SLICE_NS)
        return fail(error, "its time_slice is under 100 µs, which is the least that Linux allows");
    if (cpus > (double)MAX_SIMULATED_CPUS)
        return fail(error, "its shape has %.0f CPUs, and the limit is %d", cpus,
                    MAX_SIMULATED_CPUS);
    return true;
}

/* Editors may add a byte order mark, and line values up with tabs. */
static struct words lines_of(const char *content) {
    static const char mark[] = "\xef\xbb\xbf";
    if (strncmp(content, mark, strlen(mark)) == 0) content += strlen(mark);
    char *plain = text("%s", content);
    for (char *tab = plain; (tab = strchr(tab, '\t'));) *tab = ' ';
    return words_split(plain, '\n');
}

bool machine_model_parse(const char *content, struct machine_model *model, struct error *error) {
    *model = (struct machine_model){.summary = ""};
    struct words lines = lines_of(content), seen = {0};
    for (size_t i = 0; i < lines.count; i++)
        if (!parse_line(lines.at[i], model, &seen, error)) return fail_in(error, "line %zu", i + 1);
    return machine_model_complete(model, error);
}

struct words machine_model_builtin_names(void) {
    struct words names = {0};
    for (const struct embedded *file = embedded_files; file->path; file++) {
        if (strncmp(file->path, BUILTIN_FOLDER, strlen(BUILTIN_FOLDER)) != 0) continue;
        const char *name = file->path + strlen(BUILTIN_FOLDER);
        words_add(&names, text("%.*s", (int)(strlen(name) - strlen(SUFFIX)), name));
    }
    return names;
}

/* Returns NULL when no built-in machine has this name. */
static const char *builtin_text(const char *name) {
    struct words names = machine_model_builtin_names();
    for (size_t i = 0; i < names.count; i++)
        if (same_name(name, names.at[i]))
            return embedded_text(text("%s%s%s", BUILTIN_FOLDER, names.at[i], SUFFIX));
    return NULL;
}

bool machine_model_builtin(const char *name, struct machine_model *model) {
    const char *content = builtin_text(name);
    struct error error;
    return content && machine_model_parse(content, model, &error);
}

static bool read_machine_file(const char *path, const char **content, struct error *error) {
    struct words names = machine_model_builtin_names();
    struct stat status;
    if (stat(path, &status) != 0 && errno == ENOENT) {
        const char *suggestion = suggest_name(path, names);
        if (!*suggestion) suggestion = text("; those are %s", words_in_prose(names, names.count));
        return fail(error, "'%s' is neither a file nor a built-in machine%s", text_printable(path),
                    suggestion);
    }
    if (stat(path, &status) == 0 && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_FILE))
        return fail(error, "%s is not a machine file, which is a short text", text_printable(path));
    struct file_content file;
    if (!file_read(path, &file, error)) return false;
    *content = file.bytes;
    return true;
}

bool machine_model_find(const char *wanted, struct machine_model *model, struct error *error) {
    const char *content = builtin_text(wanted);
    if (!content && !read_machine_file(wanted, &content, error)) return false;
    if (!machine_model_parse(content, model, error))
        return fail_in(error, "%s", text_printable(wanted));
    return true;
}

const char *machine_model_text(const struct machine_model *model) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    fprintf(buffer.out, "name = %s\nsummary = %s\n\n", model->name, model->summary);
    for (enum shape shape = 0; shape < SHAPES; shape++)
        fprintf(buffer.out, "%-32s # %s\n",
                text("%s = %u", shape_keys[shape].name, model->shape[shape]),
                shape_keys[shape].meaning);
    fputc('\n', buffer.out);
    for (enum cost cost = 0; cost < COSTS; cost++) {
        if (!has_cost(model, cost)) continue;
        double ns = model->cost_ns[cost];
        fprintf(buffer.out, "%-32s # %s\n",
                text("%s = %.*fns", cost_keys[cost].name, ns < 20 ? 1 : 0, ns),
                cost_keys[cost].meaning);
    }
    if (model->assumed)
        fprintf(buffer.out, "\n%-32s # costs that were not measured\n",
                text("assumed = %s", model->assumed));
    return text_buffer_close(&buffer);
}

unsigned machine_model_cpus(const struct machine_model *model) {
    unsigned cpus = 1;
    for (enum shape shape = 0; shape < SHAPES; shape++) cpus *= model->shape[shape];
    return cpus;
}

/* A cost that has its default counts as left out. */
static uint64_t hash_of_values(const struct machine_model *model) {
    uint64_t hash = hash_bytes(HASH_START, model->shape, sizeof model->shape);
    for (enum cost cost = 0; cost < COSTS; cost++)
        if (DEFAULT_NS[cost] == 0 || model->cost_ns[cost] != DEFAULT_NS[cost])
            hash = hash_bytes(hash, &model->cost_ns[cost], sizeof(double));
    return mix_bits(hash);
}

const char *machine_model_label(const struct machine_model *model) {
    struct machine_model builtin;
    if (machine_model_builtin(model->name, &builtin) &&
        hash_of_values(&builtin) == hash_of_values(model))
        return builtin.name;
    return text("%s+%08" PRIx32, model->name, (uint32_t)hash_of_values(model));
}
