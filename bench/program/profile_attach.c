/* Nothing here signals, traces or writes to the process. */
#include "program/profile_attach.h"

#include "program/profile_totals.h"
#include "program/sampler/permission.h"
#include "system/clock.h"
#include "system/files.h"

#include <signal.h>
#include <string.h>

bool command_of_process(pid_t process, struct words *command, struct error *error) {
    struct file_content line;
    if (!check_may_sample(process, error) ||
        !file_read(text("/proc/%d/cmdline", process), &line, error))
        return false;
    *command = (struct words){0};
    for (const char *word = line.bytes; word < line.bytes + line.size; word += strlen(word) + 1)
        words_add(command, word);
    if (command->count == 0)
        return fail(error, "process %d runs no program: it has ended, or is a part of the kernel",
                    process);
    /* A program may rewrite its command as one word, which then holds its arguments too. */
    if (strchr(command->at[0], ' ')) *command = words_split(words_join(*command, " "), ' ');
    return true;
}

/* However costly the looks are, there must be enough for an account. */
static void sample_for(struct sampler_state *sampler, uint64_t duration_ns) {
    uint64_t end_ns = now_ns() + duration_ns, longest_pause_ns = duration_ns / 16;
    sigset_t stops;
    sigemptyset(&stops);
    sigaddset(&stops, SIGINT);
    sigaddset(&stops, SIGTERM);
    sigprocmask(SIG_BLOCK, &stops, NULL);
    for (;;) {
        uint64_t pause_ns = sampler_look(sampler), now = now_ns();
        if (now >= end_ns || sampler->living_threads == 0) return;
        if (pause_ns > longest_pause_ns) pause_ns = longest_pause_ns;
        struct timespec pause = to_timespec(pause_ns < end_ns - now ? pause_ns : end_ns - now);
        if (sigtimedwait(&stops, NULL, &pause) > 0) end_ns = 0;
    }
}

struct profile profile_attach(pid_t process, uint64_t duration_ns, const struct site *labels) {
    struct sampler_state sampler = {0};
    struct site totals = *labels;
    sampler_start(&sampler, process, RUNNING_PROCESS);
    uint64_t start_ns = now_ns();
    sample_for(&sampler, duration_ns);
    totals.at[S_ELAPSED].number = (double)(now_ns() - start_ns);
    totals.at[S_PID].number = process;
    totals.at[S_EXIT_CODE].number = 0;
    totals.at[S_LEFT_RUNNING].text = "no";
    totals.at[S_UNSEEN].text = "yes";
    struct profile profile = profile_of_run(&sampler, NULL, &totals);
    sampler_close(&sampler);
    return profile;
}
