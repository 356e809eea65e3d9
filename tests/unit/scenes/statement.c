#include "tests/unit/scenes/statement.h"

#include "base/buffer.h"
#include "fuzz/harness.h"
#include "tests/unit/scenes/values.h"

#include <inttypes.h>

#define MAX_WORDS 48
#define SHOWN_BYTES 3000

struct pair {
    struct slice key;
    struct slice value;
    bool is_part; // ~ for =
    bool is_negated;
    bool is_taken;
};

struct number_range {
    int64_t first;
    int64_t last;
};

static struct slice words[MAX_WORDS]; // the verb first
static size_t words_read;
static struct pair pairs[MAX_WORDS];
static size_t pair_count;
static struct buffer complaints;
static size_t checks;
static LIST(char *) texts;

void statement_complain(const char *format, ...)
{
    char text[2 * SHOWN_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    assert_ok(buffer_printf(&complaints, " %.*s: %s;", (int)words[0].size, words[0].data, text));
}

const char *statement_take_complaints(void)
{
    bool has_any = complaints.size > 0;
    complaints.size = 0;
    return has_any ? complaints.data : NULL;
}

size_t statement_end_scene(void)
{
    while (texts.count > 0)
        free(texts.items[--texts.count]);
    size_t count = checks;
    checks = 0;
    return count;
}

static struct slice kept(struct slice text)
{
    char *copy = exact_copy(text);
    assert_ok(LIST_PUSH(&texts, copy));
    return (struct slice){copy, text.size};
}

const char *scene_string(struct slice text)
{
    char *copy = text.size ? strndup(text.data, text.size) : strdup("");
    assert_ok(LIST_PUSH(&texts, copy));
    return copy;
}

static struct slice read_value(struct cursor *line)
{
    CLEANUP(buffer_done) struct buffer value = {0};
    value_read(line, &value);
    return kept(buffer_slice(&value));
}

static bool read_pair(struct cursor *line, struct pair *pair)
{
    struct cursor ahead = *line;
    while (cursor_peek(&ahead) > ' ' && !strchr("=~!\";", cursor_peek(&ahead)))
        ahead.at++;
    *pair = (struct pair){.key = {line->data + line->at, ahead.at - line->at}};
    pair->is_negated = cursor_char(&ahead, '!');
    pair->is_part = cursor_char(&ahead, '~');
    if (!pair->is_part && !cursor_char(&ahead, '='))
        return false;
    pair->value = read_value(&ahead);
    *line = ahead;
    return true;
}

bool statement_read(struct cursor *line)
{
    words_read = pair_count = 0;
    for (cursor_space(line); !cursor_at_end(line); cursor_space(line)) {
        assert_true(words_read < MAX_WORDS && pair_count < MAX_WORDS);
        if (cursor_char(line, ';')) {
            if (words_read > 0)
                break;
        } else if (read_pair(line, &pairs[pair_count])) {
            pair_count++;
        } else {
            words[words_read++] = read_value(line);
        }
    }
    return words_read > 0;
}

struct slice statement_verb(void)
{
    return words[0];
}

void statement_finish(void)
{
    for (const struct pair *pair = pairs; pair < pairs + pair_count; pair++)
        if (!pair->is_taken)
            statement_complain("has no %.*s", (int)pair->key.size, pair->key.data);
}

size_t word_count(void)
{
    return words_read - 1;
}

struct slice word_text(size_t index)
{
    assert_true(index < word_count());
    return words[index + 1];
}

static struct number_range range_of(struct slice text)
{
    struct number_range range = {0};
    if (!value_parse_range(text, &range.first, &range.last))
        statement_complain("%.*s is no number", (int)text.size, text.data);
    return range;
}

int64_t word_number(size_t index)
{
    return range_of(word_text(index)).first;
}

// The next pair with this key. `after` is NULL at first.
static struct pair *take_pair(const char *key, struct pair *after)
{
    for (struct pair *pair = after ? after + 1 : pairs; pair < pairs + pair_count; pair++) {
        if (pair->key.data[0] == key[0] && slice_equals(pair->key, slice_of(key))) {
            pair->is_taken = true;
            return pair;
        }
    }
    return NULL;
}

bool is_given(const char *key)
{
    return take_pair(key, NULL);
}

bool is_given_as_none(const char *key)
{
    return slice_equals(given_text(key, SLICE("")), SLICE("none"));
}

struct slice given_text(const char *key, struct slice otherwise)
{
    const struct pair *pair = take_pair(key, NULL);
    return pair ? pair->value : otherwise;
}

void give_array(const char *key, char *array, size_t size)
{
    struct slice text = given_text(key, SLICE(""));
    if (is_given(key))
        snprintf(array, size, "%.*s", (int)text.size, text.size ? text.data : "");
}

int64_t given_number(const char *key, int64_t otherwise)
{
    const struct pair *pair = take_pair(key, NULL);
    return pair ? range_of(pair->value).first : otherwise;
}

static unsigned place_among(struct slice value, const char *choices)
{
    struct cursor rest = cursor_of(slice_of(choices));
    unsigned place = 0;
    for (struct slice choice; cursor_word(&rest, &choice); cursor_space(&rest), place++)
        if (slice_equals(choice, value))
            return place;
    statement_complain("%.*s is none of: %s", (int)value.size, value.data, choices);
    return 0;
}

unsigned given_choice(const char *key, const char *choices, unsigned otherwise)
{
    const struct pair *pair = take_pair(key, NULL);
    return pair ? place_among(pair->value, choices) : otherwise;
}

static void judge(const struct pair *pair, bool matches, struct slice actual)
{
    checks++;
    if (matches == pair->is_negated)
        statement_complain("%.*s is \"%.*s\", against %s%c\"%.*s\"", (int)pair->key.size,
                           pair->key.data, (int)MIN(actual.size, SHOWN_BYTES),
                           actual.size ? actual.data : "", pair->is_negated ? "!" : "",
                           pair->is_part ? '~' : '=', (int)MIN(pair->value.size, SHOWN_BYTES),
                           pair->value.size ? pair->value.data : "");
}

void expect_optional(const char *key, bool known, int64_t actual)
{
    for (struct pair *pair = NULL; (pair = take_pair(key, pair));) {
        char text[24];
        snprintf(text, sizeof text, "%" PRId64, actual);
        bool matches = !known;
        if (!slice_equals(pair->value, SLICE("none"))) {
            struct number_range range = range_of(pair->value);
            matches = known && actual >= range.first && actual <= range.last;
        }
        judge(pair, matches, slice_of(known ? text : "none"));
    }
}

void expect_number(const char *key, int64_t actual)
{
    expect_optional(key, true, actual);
}

static bool contains(struct slice text, struct slice part)
{
    return text.size > 0 && memmem(text.data, text.size, part.data, part.size);
}

void expect_text(const char *key, struct slice actual)
{
    for (struct pair *pair = NULL; (pair = take_pair(key, pair));)
        judge(pair, (pair->is_part ? contains : slice_equals)(actual, pair->value), actual);
}

void expect_choice(const char *key, const char *choices, unsigned actual)
{
    struct cursor rest = cursor_of(slice_of(choices));
    struct slice choice = SLICE("");
    for (unsigned i = 0; i <= actual; i++, cursor_space(&rest))
        assert_true(cursor_word(&rest, &choice));
    for (struct pair *pair = NULL; (pair = take_pair(key, pair));)
        judge(pair, place_among(pair->value, choices) == actual, choice);
}
