/* Gets control back from code that crashes, or that runs on without ever taking a step. */
#pragma once

/* Runs `body`, and if that happens, leaves it and ends the execution with the cause. */
void run_guarded(void (*body)(void));
