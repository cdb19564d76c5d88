/* Lists the notes that a row may carry, and turns a set of them into text and back. */
#include "record/notes.h"

#include "system/text.h"

#include <string.h>

const struct note_info notes[NOTES] = {
    [NOTE_FEW_OPS] = {"few-ops", "too few operations in the window, so the figures are rough; "
                                 "a longer --duration helps"},
    [NOTE_OPEN_MAX] = {"open-max"},
    [NOTE_OPEN_TAIL] = {"open-tail"},
    [NOTE_OPEN_P999] = {"open-p999"},
    [NOTE_ROLE1_OPEN_MAX] = {"role1-open-max"},
    [NOTE_ROLE1_OPEN_TAIL] = {"role1-open-tail"},
    [NOTE_ROLE2_OPEN_MAX] = {"role2-open-max"},
    [NOTE_ROLE2_OPEN_TAIL] = {"role2-open-tail"},
    [NOTE_ROLE3_OPEN_MAX] = {"role3-open-max"},
    [NOTE_ROLE3_OPEN_TAIL] = {"role3-open-tail"},
    [NOTE_ROLE4_OPEN_MAX] = {"role4-open-max"},
    [NOTE_ROLE4_OPEN_TAIL] = {"role4-open-tail"},
    [NOTE_UNCHECKED] = {"unchecked", "the threads did not stop in time, so a hung thread or a "
                                     "broken invariant may have been missed"},
    [NOTE_LATE] = {"late", "a window closed late; rates use the measured time"},
    [NOTE_BUSY] = {"busy", "other processes used these CPUs"},
    [NOTE_STEAL] = {"steal", "the hypervisor took CPU time away"},
    [NOTE_THROTTLED] = {"throttled", "a cgroup CPU quota paused the threads"},
    [NOTE_DRIFT] = {"drift", "the CPU's speed was over 10% off the calibration, and so were the "
                             "section and think lengths"},
    [NOTE_OVERLOAD] =
        {"overload",
         "operations fell due faster than they were served, so the waits grow with the window"},
    [NOTE_SHORT_WINDOW] = {"short-window",
                           "the simulated time was too short to tell long turns from starvation, "
                           "so fairness and the percentiles of the waits are left out; "
                           "--duration=1s tells"},
    [NOTE_UNKNOWN] = {"unknown-note",
                      "the file has a note that this lockbench does not know; read it there"},
};

const char *notes_text(unsigned set) {
    if (!set) return NULL;
    struct words words = {0};
    for (enum note note = 0; note < NOTES; note++)
        if (set & 1U << note) words_add(&words, notes[note].word);
    return words_join(words, "; ");
}

unsigned notes_parse(const char *string) {
    unsigned set = 0;
    for (const char *at = string; at && *at;) {
        size_t length = strcspn(at, ";");
        enum note note = 0;
        while (note < NOTE_UNKNOWN &&
               (strncasecmp(at, notes[note].word, length) != 0 || notes[note].word[length]))
            note++;
        set |= 1U << note;
        at += length + strspn(at + length, "; ");
    }
    return set;
}

unsigned notes_without_bounds(unsigned set) {
    for (enum note note = 0; note < NOTES; note++)
        if (!notes[note].meaning) set &= ~(1U << note);
    return set;
}
