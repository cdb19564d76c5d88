/* Takes a server through one run of its client. Messages name a command by its first word alone,
 * since the arguments may hold passwords. */
#include "program/service.h"

#include "program/descendants.h"
#include "program/server.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/units.h"
#include "system/warning.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINES_SHOWN = 10, REMINDER_SECONDS = 5, CLIENT_GRACE_SECONDS = 2 };

struct visit {
    struct launch *launch, client;
    struct server *server;
    plain_launcher *run;
    const char *died_when; /* This is NULL unless the server ended before it was asked to. */
    bool was_never_ready;
    const char *last_answer; /* How the ready command last ended, with its last message. */
};

static void narrate(const struct visit *visit, const char *line) {
    if (visit->launch->service.narrates) fprintf(stderr, "%s\n", text_printable(line));
}

static const char *show_time(uint64_t time_ns) {
    return show_measure((double)time_ns, UNIT_TIME);
}

static void note_answer(struct visit *visit, const struct launch *probe) {
    if (probe->end.timed_out && visit->last_answer) return;
    visit->last_answer = text("%s: %s", probe->command.at[0], child_end_in_words(&probe->end));
    if (probe->last_message)
        visit->last_answer = text("%s after \"%s\"", visit->last_answer, probe->last_message);
}

/* Time for which lockbench was suspended is not counted. */
static bool await_readiness(struct visit *visit, struct error *error) {
    const struct service *service = &visit->launch->service;
    uint64_t waited_ns = 0, reminder_ns = REMINDER_SECONDS * SECOND;
    while (waited_ns < service->ready_timeout_ns) {
        struct launch probe = {service->ready, LAUNCH_FOR_TIMING,
                               .timeout_ns = service->ready_timeout_ns - waited_ns,
                               .lifeline = visit->server->lifeline};
        if (!visit->run(&probe, error)) return fail_in(error, "--ready");
        bool is_ready = probe.end.status == 0 && !probe.end.timed_out;
        uint64_t pause_ns = waited_ns < 5 * SECOND ? 5 * MS + waited_ns / 10 : SECOND / 2;
        if (server_ends_within(visit->server, is_ready ? 0 : pause_ns)) {
            visit->died_when = "before it was ready";
            return false;
        }
        if (is_ready) return true;
        note_answer(visit, &probe);
        waited_ns += pause_ns + (probe.end.suspended ? 0 : probe.elapsed_ns);
        if (waited_ns < reminder_ns) continue;
        narrate(visit, text("The server is not ready after %s (%s).", show_time(waited_ns),
                            visit->last_answer));
        reminder_ns = 2 * waited_ns;
    }
    visit->was_never_ready = true;
    return false;
}

static void kill_client(const struct launch *client) {
    descendants_signal(client->keeper, SIGKILL);
}

/* A client may wait for ever for a server that has died, and may ignore Ctrl-C. */
static uint64_t tick(void *context) {
    const struct visit *visit = context;
    const struct launch *launch = visit->launch;
    uint64_t told_ns = visit->client.told_to_end_ns;
    if (server_ends_within(visit->server, 0) ||
        (told_ns && now_ns() > told_ns + CLIENT_GRACE_SECONDS * SECOND))
        kill_client(&visit->client);
    uint64_t pause_ns = launch->tick ? launch->tick(launch->context) : SECOND;
    return pause_ns < SECOND / 5 ? pause_ns : SECOND / 5;
}

static void take_client_result(struct launch *launch, const struct launch *client) {
    launch->end = (struct child_end){client->end.timed_out, client->end.suspended,
                                     client->end.returned, client->end.status};
    launch->elapsed_ns = client->elapsed_ns;
    launch->ended_ns = client->ended_ns;
    launch->score = client->score;
    launch->last_message = client->last_message;
}

/* A client that fails may have seen the server's death before the minder has. */
static bool run_client(struct visit *visit, struct error *error) {
    struct launch *launch = visit->launch, *client = &visit->client;
    *client = (struct launch){launch->service.client,
                              launch->mode,
                              .timeout_ns = launch->timeout_ns,
                              .score_pattern = launch->score_pattern,
                              .lifeline = visit->server->lifeline,
                              .tick = tick,
                              .context = visit};
    narrate(visit, text("Running the client, %s.", client->command.at[0]));
    uint64_t cpu_before_ns = descendants_cpu_ns(launch->keeper);
    if (launch->interval_begins) launch->interval_begins(launch->context);
    bool ran = visit->run(client, error);
    uint64_t cpu_after_ns = descendants_cpu_ns(launch->keeper);
    if (launch->interval_ends) launch->interval_ends(launch->context);
    for (; client->left_running && waitpid(client->keeper, NULL, WNOHANG) == 0; usleep(1000))
        kill_client(client);
    if (!ran) return fail_in(error, "--client");
    take_client_result(launch, client);
    launch->end.cpu_ns = cpu_after_ns > cpu_before_ns ? cpu_after_ns - cpu_before_ns : 0;
    if (!server_ends_within(visit->server, client->end.status ? 100 * MS : 0)) return true;
    visit->died_when = "while the client ran";
    return false;
}

/* Returns words that can end the error's sentence. */
static const char *show_last_output(const struct visit *visit) {
    struct words lines = output_tail_lines(&visit->server->output, LINES_SHOWN);
    if (lines.count == 0) return "It printed nothing";
    fprintf(stderr, "The last output of %s:\n", text_printable(visit->launch->command.at[0]));
    for (size_t i = 0; i < lines.count; i++) fprintf(stderr, "  %s\n", lines.at[i]);
    return "Its last output is above";
}

static bool explain_failure(const struct visit *visit, struct error *error) {
    struct launch *launch = visit->launch;
    struct child_end end = {.status = visit->server->end.status};
    if (visit->died_when) {
        launch->server_failure = text("the server %s%s %s", WIFSIGNALED(end.status) ? "was " : "",
                                      child_end_in_words(&end), visit->died_when);
        launch->end = end;
        return fail(error, "%s. %s", launch->server_failure, show_last_output(visit));
    }
    if (!visit->was_never_ready) return false;
    launch->server_failure =
        text("the server was not ready within %s", show_time(launch->service.ready_timeout_ns));
    launch->end.timed_out = true;
    return fail(error, "%s (%s); --ready-timeout allows more. %s", launch->server_failure,
                visit->last_answer, show_last_output(visit));
}

static const char *trouble_in_stopping(const struct child_end *end) {
    if (end->timed_out) return "the server did not stop at SIGTERM, and was killed";
    if (!WIFSIGNALED(end->status) || WTERMSIG(end->status) == SIGTERM) return NULL;
    return text("the server was %s while it stopped", child_end_in_words(end));
}

bool service_run(struct launch *launch, const struct program_start *start, plain_launcher *run,
                 struct error *error) {
    struct server *server = shared_alloc(sizeof *server);
    struct visit visit = {launch, .server = server, .run = run};
    narrate(&visit, text("Starting the server, %s.", launch->command.at[0]));
    bool ok = server_start(server, start, error);
    if (ok) {
        launch->keeper = server->minder;
        launch->process = server->process;
        /* At Ctrl-C, `profile` has an empty file to take away. */
        defer_interrupt(launch->mode == LAUNCH_IN_FOREGROUND);
        ok = launch->service.ready.count == 0 || await_readiness(&visit, error);
        defer_interrupt(false);
        ok = ok && (!was_interrupted() || fail(error, "interrupted")) && run_client(&visit, error);
        if (ok) narrate(&visit, "Stopping the server.");
        server_stop(server);
        if (ok) launch->stop_trouble = trouble_in_stopping(&server->end);
        if (launch->stop_trouble && launch->service.narrates) warn_user("%s", launch->stop_trouble);
        ok = ok || explain_failure(&visit, error);
    }
    shared_free(server, sizeof *server);
    return ok;
}
