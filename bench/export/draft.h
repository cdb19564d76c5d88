/* Holds the parts of an export while it is being made. */
#pragma once
#include "contenders/contender.h"
#include "export/shape.h"

/* This is a header before it has its prefix. */
struct draft {
    const struct contender *contender;
    struct shape shape;
    const char *opening; /* This is the comment with which the source starts, or "". */
    const char *support, *source, *interface;
    struct words flags;    /* A program that includes the header has to be built with these. */
    struct words warnings; /* gcc gives these for the source, beyond the usual ones. */
    bool needs_gnu_source;
};
