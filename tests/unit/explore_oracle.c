/* RC11 as its paper defines it, but with C++20's release sequences, by relations and axioms that
 * are checked on every candidate execution. It shares nothing with the explorer, which is tested
 * against it. */
#include "explore_litmus.h"

enum { MOST_EVENTS = 32 };

/* Bit b of row a says that a is related to b. */
struct relation {
    uint32_t rows[MOST_EVENTS];
};

/* A read-modify-write is a read and then a write. The first events are the initial writes. */
static struct candidate {
    const struct instruction *instructions[MOST_EVENTS];
    int threads[MOST_EVENTS], places[MOST_EVENTS], words[MOST_EVENTS], sources[MOST_EVENTS];
    int count, order[MOST_EVENTS], ordered; /* `order` lists the writes of each word in turn. */
    uint32_t reads, writes, fences, acquires, releases, seq_cst, updates;
    struct outcomes outcomes;
} c;

static bool allows_load_buffering;

static bool has(uint32_t set, int event) {
    return set >> event & 1;
}

static struct relation either(struct relation a, struct relation b) {
    for (int i = 0; i < c.count; i++) a.rows[i] |= b.rows[i];
    return a;
}

static struct relation both(struct relation a, struct relation b) {
    for (int i = 0; i < c.count; i++) a.rows[i] &= b.rows[i];
    return a;
}

static struct relation then(struct relation a, struct relation b) {
    struct relation result = {0};
    for (int i = 0; i < c.count; i++)
        for (uint32_t row = a.rows[i]; row; row &= row - 1)
            result.rows[i] |= b.rows[__builtin_ctz(row)];
    return result;
}

static struct relation only(uint32_t set) {
    struct relation result = {0};
    for (int i = 0; i < c.count; i++) result.rows[i] = set & 1U << i;
    return result;
}

static struct relation maybe(struct relation a) {
    return either(a, only(UINT32_MAX));
}

static struct relation closure(struct relation a) {
    for (int k = 0; k < c.count; k++)
        for (int i = 0; i < c.count; i++)
            if (has(a.rows[i], k)) a.rows[i] |= a.rows[k];
    return a;
}

static bool is_irreflexive(struct relation a) {
    for (int i = 0; i < c.count; i++)
        if (has(a.rows[i], i)) return false;
    return true;
}

struct basics {
    struct relation po, rf, mo, rb, rmw, same_word, other_word;
};

static struct basics basics_of(uint32_t present) {
    struct basics b = {0};
    for (int i = 0; i < c.count; i++) {
        for (int j = 0; has(present, i) && j < c.count; j++) {
            if (!has(present, j)) continue;
            if (i < j && c.threads[i] >= 0 && c.threads[i] == c.threads[j]) b.po.rows[i] |= 1U << j;
            bool is_same = c.words[i] >= 0 && c.words[i] == c.words[j];
            (is_same ? &b.same_word : &b.other_word)->rows[i] |= 1U << j;
        }
        if (has(c.reads, i)) b.rf.rows[c.sources[i]] |= 1U << i;
        if (has(c.updates & present, i)) b.rmw.rows[i - 1] = 1U << i;
    }
    for (int i = 0; i < c.ordered; i++)
        for (int j = i + 1; j < c.ordered; j++)
            if (c.words[c.order[i]] == c.words[c.order[j]])
                b.mo.rows[c.order[i]] |= 1U << c.order[j];
    for (int i = 0; i < c.count; i++)
        if (has(c.reads, i)) b.rb.rows[i] = b.mo.rows[c.sources[i]];
    return b;
}

/* This is the part of Arm's relation ordered-before that keeps a read ahead of a write, with all
 * that threads observe of each other. Acquire and release fences both hold earlier reads. */
static struct relation ordered_on_arm(const struct basics *b, uint32_t acquires) {
    struct relation observed = either(b->rf, either(b->mo, b->rb));
    for (int i = 0; i < c.count; i++)
        for (int j = 0; j < c.count; j++)
            if (c.threads[i] == c.threads[j]) observed.rows[i] &= ~(1U << j);
    struct relation to_fence =
        then(then(only(c.reads), b->po), only(c.fences & (acquires | c.releases)));
    struct relation from_read = then(either(only(c.reads & acquires), to_fence), b->po);
    struct relation to_write =
        then(either(then(b->po, only(c.releases)), both(b->po, b->same_word)), only(c.writes));
    return either(observed, either(from_read, to_write));
}

static bool is_consistent(uint32_t present, uint32_t acquires, uint32_t seq_cst) {
    struct basics b = basics_of(present);
    struct relation first =
        allows_load_buffering ? ordered_on_arm(&b, acquires) : either(b.po, b.rf);
    if (!is_irreflexive(closure(first))) return false;
    struct relation between = both(b.rmw, then(b.rb, b.mo)), none = {0};
    if (memcmp(&between, &none, sizeof none) != 0) return false;
    struct relation eco = closure(either(b.rf, either(b.mo, b.rb))), fences = only(c.fences);
    struct relation rs = then(only(c.writes), maybe(closure(then(b.rf, b.rmw))));
    struct relation sw = then(then(then(only(c.releases), maybe(then(fences, b.po))), rs),
                              then(b.rf, then(maybe(then(b.po, fences)), only(acquires))));
    struct relation hb = closure(either(b.po, sw)), po_other = both(b.po, b.other_word);
    if (!is_irreflexive(then(hb, maybe(eco)))) return false;
    struct relation scb = either(either(b.po, then(po_other, then(hb, po_other))),
                                 either(both(hb, b.same_word), either(b.mo, b.rb)));
    struct relation sc = only(seq_cst), sc_fences = only(seq_cst & c.fences);
    struct relation base = then(then(either(sc, then(sc_fences, maybe(hb))), scb),
                                either(sc, then(maybe(hb), sc_fences)));
    struct relation by_fences =
        then(then(sc_fences, either(hb, then(hb, then(eco, hb)))), sc_fences);
    return is_irreflexive(closure(either(base, by_fences)));
}

static uint8_t value_of(int write) {
    return c.instructions[write] ? c.instructions[write]->value : 0;
}

static void judge(uint32_t present, bool all_seq_cst) {
    struct outcome outcome = {0};
    uint32_t failed = all_seq_cst ? 0 : (c.writes & ~present) >> 1;
    if (!is_consistent(present, c.acquires & ~failed, c.seq_cst & ~failed)) return;
    for (int i = 0; i < c.count; i++)
        if (has(c.reads, i)) outcome.found[c.threads[i]][c.places[i]] = value_of(c.sources[i]);
    for (int i = 0; i < c.ordered; i++) outcome.final[c.words[c.order[i]]] = value_of(c.order[i]);
    ARRAY_ADD(&c.outcomes, outcome);
}

/* Tries every order of each word's writes, one word after another. */
static void order_writes(uint32_t left, uint32_t present, bool all_seq_cst) {
    if (!left) judge(present, all_seq_cst);
    int word = LITMUS_WORDS;
    for (int i = 0; i < c.count; i++)
        if (has(left, i) && c.words[i] < word) word = c.words[i];
    for (int i = 0; i < c.count; i++) {
        if (!has(left, i) || c.words[i] != word || (has(left, word) && i != word)) continue;
        c.order[c.ordered++] = i;
        order_writes(left & ~(1U << i), present, all_seq_cst);
        c.ordered--;
    }
}

/* The write of a compare-and-swap is present only if its read found what it expects. */
static void choose_sources(int read, uint32_t present, bool all_seq_cst) {
    while (read < c.count && !has(c.reads, read)) read++;
    if (read == c.count) {
        for (int i = 0; i < c.count; i++)
            if (has(c.reads, i) && !has(present, c.sources[i])) return;
        order_writes(c.writes & present, present, all_seq_cst);
        return;
    }
    const struct instruction *instruction = c.instructions[read];
    for (int write = 0; write < c.count; write++) {
        if (!has(c.writes, write) || c.words[write] != c.words[read]) continue;
        bool is_expected = value_of(write) == instruction->expected;
        if (instruction->kind == LITMUS_AWAIT && is_expected) continue;
        bool fails = instruction->kind == LITMUS_SWAP && !is_expected;
        c.sources[read] = write;
        choose_sources(read + 1, fails ? present & ~(2U << read) : present, all_seq_cst);
    }
}

static void add_event(uint32_t *kind, const struct instruction *instruction, int thread, int place,
                      enum order order) {
    uint32_t bit = 1U << c.count;
    c.instructions[c.count] = instruction;
    c.threads[c.count] = thread;
    c.places[c.count] = place;
    c.words[c.count++] = kind == &c.fences ? -1 : instruction ? (int)instruction->word : place;
    *kind |= bit;
    if (kind != &c.writes && order != ORDER_RELAXED && order != ORDER_RELEASE) c.acquires |= bit;
    if (kind != &c.reads && order >= ORDER_RELEASE) c.releases |= bit;
    if (order == ORDER_SEQ_CST) c.seq_cst |= bit;
}

struct outcomes oracle_outcomes(const struct litmus *litmus, bool all_seq_cst) {
    c = (struct candidate){0};
    for (int word = 0; word < LITMUS_WORDS; word++)
        add_event(&c.writes, NULL, -1, word, ORDER_RELAXED);
    for (int thread = 0; thread < LITMUS_THREADS; thread++)
        for (int place = 0; litmus->threads[thread][place].kind; place++) {
            const struct instruction *instruction = &litmus->threads[thread][place];
            enum litmus_kind kind = instruction->kind;
            enum order order = all_seq_cst ? ORDER_SEQ_CST : instruction->order;
            bool updates = kind == LITMUS_EXCHANGE || kind == LITMUS_SWAP;
            uint32_t *first = kind == LITMUS_FENCE   ? &c.fences
                              : kind == LITMUS_STORE ? &c.writes
                                                     : &c.reads;
            add_event(first, instruction, thread, place, order);
            if (updates) c.updates |= 1U << c.count;
            if (updates) add_event(&c.writes, instruction, thread, place, order);
        }
    choose_sources(0, UINT32_MAX, all_seq_cst);
    return c.outcomes;
}

struct outcomes oracle_outcomes_on_arm(const struct litmus *litmus) {
    allows_load_buffering = true;
    struct outcomes outcomes = oracle_outcomes(litmus, false);
    allows_load_buffering = false;
    return outcomes;
}
