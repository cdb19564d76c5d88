/* The server of docs/server-walk-through.md, which keeps a record for each key, and its
 * client.
 *
 *   store serve SOCKET SHARDS   Each connection gets a thread, and each shard of the table a
 * mutex. store ask SOCKET REQUESTS   Four connections send that many requests each. */
#include <pthread.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

enum { KEYS = 1 << 12, KEYS_PER_REQUEST = 2000, MOST_SHARDS = 256, CONNECTIONS = 4 };

static struct sockaddr_un address = {AF_UNIX};
static unsigned long number; /* of shards or of requests */

static struct shard { alignas(128) pthread_mutex_t mutex; } shards[MOST_SHARDS];
static uint64_t records[KEYS];
static pthread_mutex_t statistics_mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t requests_served;

static _Noreturn void die(const char *what) {
    perror(what);
    exit(1);
}

/* This stands for the work of parsing a key, or of updating its record. */
static uint64_t scramble(uint64_t state) {
    for (int round = 0; round < 80; round++) state = (state ^ state >> 29) * 0x9e3779b97f4a7c15 + 1;
    return state;
}

__attribute__((noinline)) static uint64_t update_key(uint64_t key) {
    struct shard *shard = &shards[key * number / KEYS];
    pthread_mutex_lock(&shard->mutex);
    uint64_t record = records[key] = scramble(records[key]);
    pthread_mutex_unlock(&shard->mutex);
    return record;
}

__attribute__((noinline)) static void note_request(void) {
    pthread_mutex_lock(&statistics_mutex);
    requests_served++;
    pthread_mutex_unlock(&statistics_mutex);
}

static void *answer(void *argument) {
    int connection = *(int *)argument;
    free(argument);
    for (uint64_t state = 0; read(connection, &state, sizeof state) == sizeof state;) {
        uint64_t sum = 0;
        for (int i = 0; i < KEYS_PER_REQUEST; i++) {
            state = scramble(state);
            sum += update_key(state % KEYS);
        }
        note_request();
        if (send(connection, &sum, sizeof sum, MSG_NOSIGNAL) != sizeof sum) break;
    }
    close(connection);
    return NULL;
}

static _Noreturn void serve(void) {
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    unlink(address.sun_path);
    if (bind(listener, (const void *)&address, sizeof address) != 0 || listen(listener, 64) != 0)
        die(address.sun_path);
    for (;;) {
        pthread_t thread = 0;
        int *connection = malloc(sizeof *connection);
        if (!connection || (*connection = accept(listener, NULL, NULL)) < 0) die("accept");
        if (pthread_create(&thread, NULL, answer, connection) != 0) die("pthread_create");
        pthread_detach(thread);
    }
}

static void *ask(void *unused) {
    int connection = socket(AF_UNIX, SOCK_STREAM, 0);
    if (connect(connection, (const void *)&address, sizeof address) != 0) die(address.sun_path);
    for (unsigned long request = 0; request < number; request++) {
        uint64_t word = request * 1000 + (uint64_t)connection;
        if (write(connection, &word, sizeof word) != sizeof word ||
            read(connection, &word, sizeof word) != sizeof word)
            die("request");
    }
    return unused;
}

int main(int argc, char **argv) {
    number = argc == 4 ? strtoul(argv[3], NULL, 10) : 0;
    int serves = number > 0 && strcmp(argv[1], "serve") == 0;
    if (number == 0 || (serves && number > MOST_SHARDS)) {
        fputs("usage: store serve SOCKET SHARDS, or store ask SOCKET REQUESTS\n", stderr);
        return 2;
    }
    snprintf(address.sun_path, sizeof address.sun_path, "%s", argv[2]);
    if (serves) serve();
    pthread_t threads[CONNECTIONS];
    for (int i = 0; i < CONNECTIONS; i++) pthread_create(&threads[i], NULL, ask, NULL);
    for (int i = 0; i < CONNECTIONS; i++) pthread_join(threads[i], NULL);
    return 0;
}
