/* Shows a lock's parameters, and asks it whether they make sense together. */
#pragma once
#include "contenders/registry.h"

/* Fails with the lock's own reason when its .check_params refuses these values. */
bool params_check(const struct lock_entry *entry, const int64_t *params, struct error *error);
const char *param_show(const struct lb_param *param, int64_t value);
