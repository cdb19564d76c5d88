/* Estimates the time that is left, and shows it now and then. */
#include "output/progress.h"

#include "system/clock.h"
#include "system/units.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

enum { BAR_WIDTH = 24, PLAIN_LINES = 4 };

struct progress progress_start(double expected_ns, bool is_budget) {
    uint64_t now = now_ns();
    return (struct progress){expected_ns, is_budget, isatty(STDERR_FILENO), false, now, now};
}

void progress_show(struct progress *progress, double done_ns, const char *status) {
    uint64_t now = now_ns();
    double interval =
        progress->on_terminal ? 0.2e9 : fmax(5e9, progress->expected_ns / (double)PLAIN_LINES);
    if ((double)(now - progress->shown_ns) < interval) return;
    progress->shown_ns = now;
    /* The pace so far corrects the estimate, gently at first. */
    double share = fmin(1, done_ns / progress->expected_ns), prior = progress->expected_ns / 20;
    double pace = ((double)(now - progress->start_ns) + prior) / (done_ns + prior);
    const char *left = show_duration((1 - share) * progress->expected_ns * pace);
    const char *kind = progress->is_budget ? "at most" : "about";
    if (!progress->on_terminal) {
        fprintf(stderr, "%s, %s %s left\n", status, kind, left);
        return;
    }
    char bar[BAR_WIDTH + 1] = {0};
    for (int i = 0; i < BAR_WIDTH; i++) bar[i] = i < share * (double)BAR_WIDTH ? '#' : '.';
    fprintf(stderr, "\r[%s] %s, %s %s left\033[K", bar, status, kind, left);
    progress->drawn = true;
}

void progress_clear(struct progress *progress) {
    if (progress->drawn) fputs("\r\033[K", stderr);
    progress->drawn = false;
}
