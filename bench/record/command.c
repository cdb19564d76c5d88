/* Puts a command into words, and replaces its arguments with a digest.
 *
 * The digest has no key, so that runs on different machines can be compared. Two things keep it
 * from giving a password away. Each guess costs a run of yescrypt, as a guess at /etc/shadow does.
 * And only 20 bits are kept, so a long search ends with many wrong guesses that fit. */
#include "record/command.h"

#include "system/memory.h"
#include "system/random.h"

#include <crypt.h>
#include <inttypes.h>
#include <string.h>

enum { MOST_BYTES = 4000, DIGEST_DIGITS = 5 };
/* A file's field has a limit, and a shell's comment sign keeps a cut command from running. */
static const char CUT_MARK[] = "# too long to keep: ";
static const char DIGEST_MARK[] = " [arguments ";
/* Stored digests must match those of later releases, so the cost and the salt never change. */
static const char YESCRYPT_SETTING[] = "$y$j9T$lockbench.command...$";

/* crypt takes only short phrases, so it gets a plain hash of the command. */
static const char *digest_of(const char *command) {
    const char *phrase = text("%016" PRIx64, hash_bytes(HASH_START, command, strlen(command)));
    const char *slow = crypt(phrase, YESCRYPT_SETTING);
    if (!slow || *slow == '*') out_of_memory();
    uint64_t bits = mix_bits(hash_bytes(HASH_START, slow, strlen(slow)));
    return text("%0*" PRIx64, DIGEST_DIGITS, bits >> (64 - 4 * DIGEST_DIGITS));
}

static int first_word_length(const char *command) {
    bool is_quoted = false;
    int length = 0;
    for (; command[length] && (is_quoted || command[length] != ' '); length++) {
        if (command[length] == '\'') is_quoted = !is_quoted;
        if (!is_quoted && command[length] == '\\' && command[length + 1] == '\'') length++;
    }
    return is_quoted ? (int)strcspn(command, " ") : length;
}

static bool has_digest(const char *recorded) {
    const char *rest = recorded + first_word_length(recorded);
    if (strncmp(rest, DIGEST_MARK, strlen(DIGEST_MARK)) != 0) return false;
    rest += strlen(DIGEST_MARK);
    return strspn(rest, "0123456789abcdef") == DIGEST_DIGITS &&
           strcmp(rest + DIGEST_DIGITS, "]") == 0;
}

const char *command_without_arguments(const char *recorded) {
    if (strncmp(recorded, CUT_MARK, strlen(CUT_MARK)) == 0) recorded += strlen(CUT_MARK);
    int length = first_word_length(recorded);
    if (!recorded[length] || has_digest(recorded)) return recorded;
    return text("%.*s%s%s]", length, recorded, DIGEST_MARK, digest_of(recorded));
}

const char *command_as_recorded(struct words command, bool is_whole) {
    struct words quoted = {0};
    for (size_t i = 0; i < command.count; i++) words_add(&quoted, text_for_shell(command.at[i]));
    const char *whole = text_printable(words_join(quoted, " "));
    if (!is_whole) return command_without_arguments(whole);
    if (strlen(whole) <= MOST_BYTES) return whole;
    return text_printable(text("%s%.*s", CUT_MARK, MOST_BYTES, whole));
}

const char *command_to_suggest(const char *recorded) {
    if (!recorded) return "COMMAND";
    if (!has_digest(recorded)) return recorded;
    return text("%.*s ARGUMENTS...", first_word_length(recorded), recorded);
}
