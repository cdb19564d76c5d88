/* The keys of pthreads and C11, under which each thread keeps a value. */
#include "simulator/calls/models.h"

enum { DESTRUCTOR_ROUNDS = TSS_DTOR_ITERATIONS };

static bool exists(pthread_key_t key) {
    return key < process->key_count && !process->keys[key].is_deleted;
}

int model_pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    plain_write(key, sizeof *key);
    if (process->key_count == MAX_KEYS)
        fiber_fail(OP_UNSUPPORTED, "it makes more than the 128 pthread keys that are modelled");
    running->hidden_changes++;
    process->keys[process->key_count].destructor = destructor;
    *key = process->key_count++;
    return 0;
}

int model_pthread_key_delete(pthread_key_t key) {
    if (!exists(key)) return EINVAL;
    process->keys[key].is_deleted = true;
    return 0;
}

void *model_pthread_getspecific(pthread_key_t key) {
    return exists(key) ? running->data->key_values[key] : NULL;
}

int model_pthread_setspecific(pthread_key_t key, const void *value) {
    if (!exists(key)) return EINVAL;
    running->hidden_changes += running->data->key_values[key] != value;
    running->data->key_values[key] = (void *)value;
    return 0;
}

int model_tss_set(tss_t key, void *value) {
    return c11_result(model_pthread_setspecific(key, value));
}

/* A destructor may set a value again, which takes another round. */
void run_key_destructors(void) {
    for (int round = 0; round < DESTRUCTOR_ROUNDS; round++)
        for (pthread_key_t key = 0; key < process->key_count; key++) {
            void *value = model_pthread_getspecific(key);
            running->data->key_values[key] = NULL;
            if (value && process->keys[key].destructor) process->keys[key].destructor(value);
        }
}
