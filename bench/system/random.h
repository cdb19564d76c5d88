/* Provides seeded randomness (SplitMix64, by Steele, Lea and Flood) and content hashes (FNV-1a). */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

static inline uint64_t mix_bits(uint64_t x) {
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
    x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
    return x ^ (x >> 31);
}

static inline uint64_t random_next(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15;
    return mix_bits(*state);
}

/* Returns the state of an independent stream, one for each index. */
static inline uint64_t random_stream(uint64_t seed, uint64_t index) {
    return mix_bits(random_next(&seed) + index);
}

static inline uint32_t random_below(uint64_t *state, uint32_t limit) {
    return (uint32_t)(((random_next(state) >> 32) * limit) >> 32);
}

/* Returns a number from 0 up to but not including 1. */
static inline double random_unit(uint64_t *state) {
    return (double)(int64_t)(random_next(state) >> 11) * 0x1p-53;
}

static const uint64_t HASH_START = 0xcbf29ce484222325;

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) hash = (hash ^ ((const uint8_t *)bytes)[i]) * 0x100000001b3;
    return hash;
}

/* These two are much quicker, and their results are never stored. The halves of `hash` change
 * places, so that it may start as a small number or an address that is much like the word. */
static inline uint64_t hash_word(uint64_t hash, uint64_t word) {
    __uint128_t product = (__uint128_t)((hash << 32 | hash >> 32) ^ word) * 0x9e3779b97f4a7c15;
    return ((uint64_t)product ^ (uint64_t)(product >> 64)) + 0x2545f4914f6cdd1d;
}

/* It suits memory that is mostly zeros. */
static inline uint64_t hash_memory(uint64_t hash, const void *start, size_t size) {
    uint64_t line[8];
    size_t at = 0;
    for (; at + sizeof line <= size; at += sizeof line) {
        memcpy(line, (const char *)start + at, sizeof line);
        if (!(line[0] | line[1] | line[2] | line[3] | line[4] | line[5] | line[6] | line[7]))
            continue;
        for (size_t i = 0; i < 8; i++)
            if (line[i]) hash = hash_word(hash_word(hash, at + i), line[i]);
    }
    while (at < size) {
        uint64_t word = 0;
        size_t bytes = size - at < sizeof word ? size - at : sizeof word;
        memcpy(&word, (const char *)start + at, bytes);
        hash = hash_word(hash, word);
        at += bytes;
    }
    return hash_word(hash, size);
}
