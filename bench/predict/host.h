/* Describes the machine that lockbench runs on as a machine that can be simulated. */
#pragma once
#include "predict/host_shape.h"

/* Takes about three seconds, and needs idle CPUs. It fills in the shape and the costs, and adds a
 * sentence to `remarks` for each value that had to be assumed. */
bool host_measure(struct cpu_list usable, struct machine_model *model, struct words *remarks,
                  struct error *error);
