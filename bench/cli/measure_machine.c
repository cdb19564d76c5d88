/* `lockbench measure-machine` times this host's cache lines and system calls, or reads another
 * machine's latencies, and writes a machine file. */
#include "cli/options.h"
#include "predict/from_latencies.h"
#include "predict/host.h"
#include "system/files.h"
#include "system/machine.h"
#include "system/placement.h"
#include "system/warning.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A matrix of the most CPUs that can be simulated is smaller. */
enum { LARGEST_MATRIX_BYTES = 32 << 20 };

static const char *file_text(const struct machine_model *model, struct words remarks) {
    const char *comments = "# Written by `lockbench measure-machine`. Use it as --machine=FILE.\n";
    for (size_t i = 0; i < remarks.count; i++)
        comments = text("%s# Note: %s.\n", comments, remarks.at[i]);
    return text("%s%s", comments, machine_model_text(model));
}

static bool time_host(struct machine_model *model, struct words *remarks, struct error *error) {
    struct machine machine;
    if (!machine_describe(&machine, error)) return false;
    if (placement_other_machine(&machine.cpus))
        return fail(error, "HWLOC_SYNTHETIC or HWLOC_XMLFILE describes another machine; unset it");
    model->summary = text_printable(machine.cpu_model);
    return host_measure(machine.cpus, model, remarks, error);
}

static bool read_latencies(const char *path, struct machine_model *model, struct words *remarks,
                           struct error *error) {
    struct file_content file;
    struct latency_matrix matrix;
    struct stat status;
    if (stat(path, &status) == 0 &&
        (S_ISCHR(status.st_mode) || status.st_size > LARGEST_MATRIX_BYTES))
        return fail(error, "%s is no matrix of at most %d CPUs", text_printable(path),
                    MAX_SIMULATED_CPUS);
    if (!file_read(path, &file, error)) return false;
    if (!latency_matrix_parse(file.bytes, file.size, &matrix, error) ||
        !machine_from_latencies(&matrix, model, remarks, error))
        return fail_in(error, "%s", text_printable(path));
    return true;
}

bool measure_machine_command(struct invocation *invocation, struct error *error) {
    const char *path = invocation->given[O_OUTPUT], *from = invocation->given[O_FROM];
    bool to_stdout = !path || strcmp(path, "-") == 0;
    struct machine_model model = {from ? "machine" : "host"};
    struct words remarks = {0};
    if (invocation->operands.count) model.name = invocation->operands.at[0];
    if (!machine_model_check_name(model.name, error)) return false;
    if (!to_stdout && !invocation->given[O_FORCE] && access(path, F_OK) == 0)
        return fail(error, "%s exists; --force replaces it", text_printable(path));
    if (!(from ? read_latencies(from, &model, &remarks, error)
               : time_host(&model, &remarks, error)))
        return false;
    warn_of_each(remarks);
    const char *content = file_text(&model, remarks);
    if (!to_stdout) return file_write(path, content, strlen(content), error);
    fputs(content, stdout);
    return true;
}
