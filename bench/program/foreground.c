/* Waits for a process in the foreground, and passes signals on to it.
 *
 * A signal to the whole process group, such as Ctrl-C, reaches the process by itself, and many
 * servers take a second one as the order to stop at once. A signal does not say where it was sent,
 * so an idle witness process sits in the group. What it received too is not passed on. */
#include "program/foreground.h"

#include "program/keeper.h"
#include "system/clock.h"
#include "system/memory.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* The witness takes its signals in the order of their numbers, so this one comes last. */
#define QUESTION_SIGNAL SIGRTMAX

struct witness {
    pid_t process;
    atomic_bool has_answered;
    atomic_uint received[NSIG];
};

/* It takes another name, so that `killall lockbench` does not look like a signal to the group. */
static _Noreturn void be_witness(struct witness *witness, pid_t lockbench) {
    sigset_t all;
    sigfillset(&all);
    prctl(PR_SET_NAME, "lb-witness");
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == lockbench) {
        siginfo_t signal;
        if (sigwaitinfo(&all, &signal) < 0) continue;
        if (signal.si_signo == QUESTION_SIGNAL && signal.si_pid == lockbench)
            witness->has_answered = true;
        else
            witness->received[signal.si_signo]++;
    }
    _exit(0);
}

static sigset_t only(int signal) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, signal);
    return set;
}

/* Real-time signals queue up, and each one counts. Others merge, and there the pause lets a sender
 * such as `timeout` finish, which signals us and then the group. */
static bool witness_received(struct witness *witness, int signal) {
    if (witness->process <= 0) return false;
    if (signal < SIGRTMIN) usleep(10000);
    witness->has_answered = false;
    kill(witness->process, QUESTION_SIGNAL);
    for (int pauses = 0; pauses < 50000 && !witness->has_answered; pauses++) usleep(100);
    if (witness->received[signal] == 0) return false;
    if (signal >= SIGRTMIN) {
        witness->received[signal]--;
        return true;
    }
    sigset_t repeat = only(signal);
    witness->received[signal] = 0;
    sigtimedwait(&repeat, NULL, &(struct timespec){0});
    return true;
}

static bool is_stop_signal(int signal) {
    return signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
}

/* The shell must see its job stop. A SIGCONT that has come meanwhile cancels the stop. */
static void stop_by(int signal) {
    sigset_t pending, set = only(signal);
    sigpending(&pending);
    if (sigismember(&pending, SIGCONT)) return;
    raise(signal);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    sigprocmask(SIG_BLOCK, &set, NULL);
}

static void pass_on(const siginfo_t *signal, const struct keeper *keeper, struct witness *witness) {
    int number = signal->si_signo;
    bool has_left_group = getpgid(keeper->program) != getpgrp();
    bool has_arrived = witness_received(witness, number) && !has_left_group;
    if (keeper->has_result) return;
    if (!has_arrived && signal->si_code == SI_QUEUE)
        sigqueue(keeper->program, number, signal->si_value);
    else if (!has_arrived)
        kill(keeper->program, number);
    if (is_stop_signal(number)) stop_by(number);
}

/* If the keeper is killed, so is the program. */
static void pass_signals_until_end(struct launch *launch, struct keeper *keeper,
                                   struct witness *witness) {
    sigset_t all;
    sigfillset(&all);
    while (!keeper->has_result) {
        siginfo_t signal;
        struct timespec pause = to_timespec(launch->tick ? launch->tick(launch->context) : SECOND);
        if (sigtimedwait(&all, &signal, &pause) > 0 && signal.si_signo != SIGCHLD) {
            pass_on(&signal, keeper, witness);
            if (!launch->told_to_end_ns && signal_ends_lockbench(signal.si_signo))
                launch->told_to_end_ns = now_ns();
        }
        if (waitpid(keeper->process, NULL, WNOHANG) != 0 && !keeper->has_result) {
            keeper->end.status = SIGKILL;
            keeper->ended_ns = now_ns();
            return;
        }
    }
    if (!keeper->left_running) waitpid(keeper->process, NULL, 0);
}

static void unblock_harmless_signals(void) {
    sigset_t set = only(SIGCONT);
    for (int signal = 1; signal < SIGRTMIN; signal++)
        if (is_stop_signal(signal)) sigaddset(&set, signal);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
}

bool foreground_run(struct launch *launch, const struct program_start *start, struct error *error) {
    struct witness *witness = shared_alloc(sizeof *witness);
    struct keeper *keeper = shared_alloc(sizeof *keeper);
    *keeper = (struct keeper){start->prepare, start->body, start->argument, start->run_has_ended};
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    fflush(NULL);
    bool ok = keeper_start(keeper, error);
    if (ok) {
        /* It comes after the program's process, which must have got every signal that it sees. */
        pid_t lockbench = getpid(), process = fork();
        if (process == 0) be_witness(witness, lockbench);
        witness->process = process;
        keeper->may_start = true;
        launch->keeper = keeper->process;
        launch->process = keeper->program;
        pass_signals_until_end(launch, keeper, witness);
        launch->end = keeper->end;
        launch->ended_ns = keeper->ended_ns;
        launch->left_running = keeper->left_running;
    }
    if (witness->process > 0) {
        kill(witness->process, SIGKILL);
        waitpid(witness->process, NULL, 0);
    }
    unblock_harmless_signals();
    shared_free(keeper, sizeof *keeper);
    shared_free(witness, sizeof *witness);
    return ok;
}
