/* Explores one lock or program from its source to a verdict. It prints nothing but its progress. */
#pragma once
#include "verify/explore/request.h"

/* It fails only for bad input, such as a program that does not compile. */
bool explore(const struct explore_request *request, struct exploration *exploration,
             struct error *error);
