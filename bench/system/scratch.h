/* Makes a temporary folder that goes away even when the program is killed. */
#pragma once
#include "system/error.h"
#include "system/text.h"

#include <sys/types.h>

struct scratch {
    const char *path; /* It has only plain characters, whatever TMPDIR has. */
    int socket_end;
    pid_t cleaner;
};

bool scratch_open(struct scratch *scratch, struct error *error);
void scratch_close(struct scratch *scratch);
