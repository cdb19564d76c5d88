/* Parses the command line, runs the command, and turns its outcome into an exit code. */
#include "cli/files.h"
#include "cli/options.h"
#include "system/child.h"
#include "system/machine.h"
#include "system/memory.h"
#include "system/streams.h"

#include <errno.h>
#include <locale.h>
#include <string.h>

static bool perform(struct invocation *invocation, struct error *error) {
    if (invocation->given[O_HELP]) return help_command(invocation, error);
    if (invocation->given[O_VERSION]) {
        printf("lockbench %s\n", build_version);
        return true;
    }
    return output_prepare(invocation, error) &&
           commands[invocation->command].perform(invocation, error);
}

static bool flush_output(struct error *error) {
    if (fflush(stdout) != 0) return fail(error, "cannot write the output: %s", strerror(errno));
    if (ferror(stdout)) return fail(error, "cannot write the output: stdout is closed or full");
    return true;
}

int main(int argc, char **argv) {
    struct invocation invocation;
    struct error error;
    setlocale(LC_CTYPE, "C.UTF-8");
    children_init();
    bool ok = streams_reserve(&error) && options_parse(argc, argv, &invocation, &error) &&
              perform(&invocation, &error) && flush_output(&error);
    if (!ok && was_interrupted()) exit_as_interrupted();
    if (!ok) fprintf(stderr, "lockbench: %s\n", text_printable(error.text));
    set_interrupt_message("");
    pool_free_all();
    return ok ? (int)invocation.exit_code : EXIT_ERROR;
}
