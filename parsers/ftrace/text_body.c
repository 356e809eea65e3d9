#include "parsers/ftrace/text_body.h"

#include "parsers/ftrace/rss_stat.h"
#include "parsers/ftrace/task_state.h"

// Far above a task's name, for the names of heaps and slices.
#define MAX_NAME_BYTES 256

// How far a match has come.
struct match {
    struct cursor pattern;
    struct cursor text;
    const struct event_type *type;
    size_t field;
    struct event_value *values;
    size_t count;
};

/*@ predicate matching(struct match m) =
        sound(m.pattern) && sound(m.text) && readable_type(m.type) && has_room(m.values) &&
        m.count <= EVENT_MAX_VALUES;

    predicate at_field(struct match m) = matching(m) && m.field < EVENT_TYPE_MAX_FIELDS; */

/*@ requires at_field(*match);
    assigns match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->count <= EVENT_MAX_VALUES; */
static inline bool add_value(struct match *match, struct event_value value)
{
    if (match->count == EVENT_MAX_VALUES)
        return false;
    value.name = event_name_text(&match->type->fields[match->field].name);
    value.field = (uint16_t)match->field;
    match->values[match->count++] = value;
    return true;
}

/*@ requires sound(*text);
    assigns text->at, *number, *kind;
    ensures advanced(\old(*text), *text); */
static bool take_decimal(struct cursor *text, uint64_t *number, enum value_kind *kind)
{
    int64_t negative;
    if (cursor_unsigned(text, UINT64_MAX, number))
        return true;
    if (!cursor_signed(text, INT64_MIN, 0, &negative))
        return false;
    *kind = VALUE_SIGNED;
    *number = (uint64_t)negative;
    return true;
}

/*@ requires sound(*text);
    assigns text->at, *number, *kind;
    ensures advanced(\old(*text), *text); */
static bool take_number(struct cursor *text, bool hexadecimal, uint64_t *number,
                        enum value_kind *kind)
{
    *kind = VALUE_UNSIGNED;
    if (cursor_literal(text, SLICE("0x")) || hexadecimal)
        return cursor_hex(text, number);
    return take_decimal(text, number, kind);
}

/*@ requires at_field(*match);
    assigns match->text.at, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \old(match->text.at) <= match->text.at <= match->text.end;
    ensures match->count <= EVENT_MAX_VALUES; */
static bool match_number(struct match *match, bool hexadecimal, uint16_t position)
{
    uint64_t number;
    enum value_kind kind;
    if (!take_number(&match->text, hexadecimal, &number, &kind))
        return false;
    struct event_value value = {.number = number, .kind = kind, .position = position};
    return add_value(match, value);
}

/*@ requires sound(*text);
    assigns text->at, *number;
    ensures text->at <= text->end; */
static bool take_symbol(struct cursor *text, enum symbol_list list, uint64_t *number)
{
    /*@ loop invariant i <= EVENT_TYPE_MAX_SYMBOLS && text->at <= text->end;
        loop assigns i, text->at;
        loop variant EVENT_TYPE_MAX_SYMBOLS - i; */
    for (size_t i = 0; i < EVENT_TYPE_MAX_SYMBOLS; i++) {
        struct slice symbol = event_symbol(list, i);
        if (symbol.size > 0 && cursor_literal(text, symbol)) {
            *number = i;
            return true;
        }
    }
    return false;
}

/*@ requires at_field(*match);
    assigns match->text.at, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES; */
static bool match_symbol(struct match *match)
{
    uint64_t number;
    if (!take_symbol(&match->text, match->type->fields[match->field].symbols, &number))
        return match_number(match, false, 0);
    struct event_value value = {.number = number, .kind = VALUE_UNSIGNED};
    return add_value(match, value);
}

/*@ requires at_field(*match);
    assigns match->text.at, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES; */
static bool match_list(struct match *match)
{
    /*@ loop invariant match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES;
        loop assigns position, match->text.at, match->count,
            match->values[0 .. EVENT_MAX_VALUES - 1];
        loop variant match->text.end - match->text.at; */
    for (uint16_t position = 1;
         match->count < EVENT_MAX_VALUES / 2 && match_number(match, true, position); position++)
        if (!cursor_literal(&match->text, SLICE(", ")))
            return true;
    return false;
}

/*@ requires at_field(*match);
    assigns match->text.at, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES; */
static bool match_state(struct match *match)
{
    uint64_t state;
    if (!task_state_parse(&match->text, &state))
        return false;
    struct event_value value = {.number = state, .kind = VALUE_TASK_STATE};
    return add_value(match, value);
}

// Up to the offset `end`.
/*@ requires at_field(*match) && match->text.at <= end <= match->text.end;
    assigns match->text.at, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES; */
static bool match_text(struct match *match, size_t end)
{
    struct cursor text = {match->text.data, match->text.at, end};
    struct event_value value = {.text = cursor_rest(&text), .kind = VALUE_TEXT};
    match->text.at = end;
    return add_value(match, value);
}

/*@ requires at_field(*match);
    assigns match->text.at, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES; */
static bool match_field(struct match *match, char conversion)
{
    if (conversion == 'w')
        return match_symbol(match);
    if (conversion == 'l')
        return match_list(match);
    if (conversion == 't')
        return match_state(match);
    if (conversion == 'r')
        return match_text(match, match->text.end);
    return match_number(match, conversion == 'x', 0);
}

/*@ requires sound(*text) && readable_field(field);
    assigns text->at;
    ensures text->at <= text->end; */
static bool take_key(struct cursor *text, const struct event_field *field)
{
    return cursor_literal(text, event_name_text(&field->name)) ||
           cursor_literal(text, event_name_text(&field->alias));
}

/*@ requires at_field(*match);
    assigns match->text.at, match->field, match->count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures match->text.at <= match->text.end && match->count <= EVENT_MAX_VALUES; */
static bool match_conversion(struct match *match, char conversion)
{
    if (conversion == 'k')
        return take_key(&match->text, &match->type->fields[match->field]);
    bool fits = match_field(match, conversion);
    match->field++;
    return fits;
}

// A NUL at the end.
/*@ requires sound(*pattern);
    assigns pattern->at;
    ensures \old(pattern->at) <= pattern->at <= pattern->end;
    ensures \result != 0 ==> \old(pattern->at) < pattern->at; */
static inline char next_byte(struct cursor *pattern)
{
    if (cursor_at_end(pattern))
        return '\0';
    return pattern->data[pattern->at++];
}

/*@ requires sound(text) && sound(part);
    assigns \nothing; */
static bool has_optional_part(struct cursor text, struct cursor part)
{
    /*@ loop invariant text.at <= text.end && part.at <= part.end;
        loop assigns byte, text.at, part.at;
        loop variant part.end - part.at; */
    for (char byte; (byte = next_byte(&part)) && byte != '%' && byte != ']';)
        if (!cursor_char(&text, byte))
            return false;
    return true;
}

/*@ requires sound(*pattern);
    assigns pattern->at, *field;
    ensures \old(pattern->at) <= pattern->at <= pattern->end; */
static void skip_optional_part(struct cursor *pattern, size_t *field)
{
    /*@ loop invariant \at(pattern->at, Pre) <= pattern->at <= pattern->end;
        loop assigns byte, pattern->at, *field;
        loop variant pattern->end - pattern->at; */
    for (char byte; (byte = next_byte(pattern)) && byte != ']';)
        if (byte == '%' && *field < EVENT_TYPE_MAX_FIELDS)
            ++*field;
}

// A byte of the pattern that is no part of a conversion.
/*@ requires sound(*pattern) && sound(*text);
    assigns pattern->at, text->at, *field;
    ensures \old(pattern->at) <= pattern->at <= pattern->end && text->at <= text->end; */
static inline bool match_byte(struct cursor *pattern, struct cursor *text, char byte, size_t *field)
{
    if (byte == '\\')
        return cursor_char(text, next_byte(pattern));
    if (byte != '[')
        return byte == ']' || cursor_char(text, byte);
    if (!has_optional_part(*text, *pattern))
        skip_optional_part(pattern, field);
    return true;
}

// Matches up to the next conversion and gives its letter, or a NUL at the pattern's end.
/*@ requires sound(match->pattern) && sound(match->text);
    assigns match->pattern.at, match->text.at, match->field, *conversion;
    ensures \result ==> match->pattern.at <= match->pattern.end;
    ensures \result ==> match->text.at <= match->text.end;
    ensures \result && *conversion != 0 ==> \old(match->pattern.at) < match->pattern.at; */
static bool match_words(struct match *match, char *conversion)
{
    struct cursor pattern = match->pattern;
    struct cursor text = match->text;
    /*@ loop invariant match->pattern.at <= pattern.at <= pattern.end && text.at <= text.end;
        loop assigns byte, pattern.at, text.at, match->field;
        loop variant pattern.end - pattern.at; */
    for (char byte; (byte = next_byte(&pattern)) && byte != '%';)
        if (!match_byte(&pattern, &text, byte, &match->field))
            return false;
    *conversion = next_byte(&pattern);
    match->pattern.at = pattern.at;
    match->text.at = text.at;
    return true;
}

// NOLINTBEGIN(misc-no-recursion): it goes one level deep for each name in a pattern

// On success, `*count` is the number of values.
/*@ requires matching(match);
    decreases 2 * (match.pattern.end - match.pattern.at);
    assigns *count, match.values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result ==> *count <= EVENT_MAX_VALUES; */
static bool match_pattern(struct match match, size_t *count);

/*@ requires at_field(*match);
    decreases 2 * (match->pattern.end - match->pattern.at) + 1;
    assigns *count, match->values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result ==> *count <= EVENT_MAX_VALUES; */
static bool match_name_and_rest(const struct match *match, size_t *count)
{
    struct cursor ahead = match->pattern;
    char delimiter = next_byte(&ahead);
    struct cursor reach = match->text;
    reach.end = reach.at + MIN(cursor_left(&match->text), MAX_NAME_BYTES + 1);
    /*@ loop invariant within(reach, match->text);
        loop assigns reach, name, *count, match->values[0 .. EVENT_MAX_VALUES - 1];
        loop variant reach.end; */
    for (struct cursor name; cursor_until_last(&reach, delimiter, &name); reach = name) {
        struct match attempt = *match;
        if (!match_text(&attempt, name.end))
            return false;
        attempt.field++;
        if (match_pattern(attempt, count))
            return true;
    }
    return false;
}

static bool match_pattern(struct match match, size_t *count)
{
    /*@ loop invariant \at(match.pattern.at, Pre) <= match.pattern.at <= match.pattern.end;
        loop invariant match.text.at <= match.text.end && match.count <= EVENT_MAX_VALUES;
        loop assigns conversion, match.pattern.at, match.text.at, match.field, match.count,
            match.values[0 .. EVENT_MAX_VALUES - 1];
        loop variant match.pattern.end - match.pattern.at; */
    for (char conversion; match_words(&match, &conversion);) {
        if (!conversion) {
            *count = match.count;
            return cursor_at_end(&match.text) || cursor_blanks(&match.text);
        }
        if (match.field >= EVENT_TYPE_MAX_FIELDS)
            return false;
        if (conversion == 's')
            return match_name_and_rest(&match, count);
        if (!match_conversion(&match, conversion))
            return false;
    }
    return false;
}
// NOLINTEND(misc-no-recursion)

/*@ requires matching(match);
    assigns *count, match.values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result ==> *count <= EVENT_MAX_VALUES; */
static bool match_rss_stat(struct match match, size_t *count)
{
    struct rss_stat stat;
    struct parse_error error;
    if (rss_stat_parse(cursor_rest(&match.text), &stat, &error) < 0)
        return false;
    const int64_t numbers[] = {stat.mm_id, stat.curr, stat.member, stat.size_bytes};
    /*@ loop invariant match.count <= EVENT_MAX_VALUES;
        loop assigns match.field, match.count, match.values[0 .. EVENT_MAX_VALUES - 1];
        loop variant EVENT_TYPE_MAX_FIELDS - match.field; */
    for (; match.field < COUNT_OF(numbers); match.field++) {
        struct event_value value = {.number = (uint64_t)numbers[match.field], .kind = VALUE_SIGNED};
        if (stat.has_mm || !match.type->fields[match.field].optional)
            add_value(&match, value);
    }
    *count = match.count;
    return true;
}

/*@ requires sound(text);
    assigns \nothing; */
static struct event_value generic_value(struct slice key, struct cursor text)
{
    uint64_t number;
    enum value_kind kind;
    struct cursor digits = text;
    if (take_number(&digits, false, &number, &kind) && cursor_at_end(&digits))
        return (struct event_value){.name = key, .number = number, .kind = kind};
    return (struct event_value){.name = key, .text = cursor_rest(&text), .kind = VALUE_TEXT};
}

// Whether the word that `text` has just passed is KEY=VALUE. `value` keeps the offsets of `text`.
/*@ requires sound(*text) && word_size <= text->at;
    assigns *key, *value;
    ensures \result ==> value->data == text->data && value->at <= value->end == text->at; */
static bool split_pair(const struct cursor *text, size_t word_size, struct slice *key,
                       struct cursor *value)
{
    struct cursor before;
    struct cursor word = {text->data, text->at - word_size, text->at};
    if (!cursor_until(&word, '=', &before) || cursor_at_end(&before))
        return false;
    *key = cursor_rest(&before);
    *value = word;
    return true;
}

// The pairs that are complete, and the one that is being read.
struct pairs {
    struct event_value *values;
    size_t count;
    struct slice key;
    struct cursor value;
};

/*@ requires has_room(pairs->values) && pairs->count < LIMIT_EVENT_FIELDS && sound(pairs->value);
    assigns pairs->count, pairs->values[0 .. EVENT_MAX_VALUES - 1];
    ensures pairs->count <= \old(pairs->count) + 1; */
static void close_pair(struct pairs *pairs, bool is_last)
{
    struct cursor value = pairs->value;
    if (value.end == 0)
        return;
    if (!is_last)
        cursor_last_char(&value, ',');
    pairs->values[pairs->count++] = generic_value(pairs->key, value);
}

/*@ predicate splitting(struct pairs p, struct cursor text) =
        p.count < LIMIT_EVENT_FIELDS && p.value.data == text.data &&
        p.value.at <= p.value.end <= text.at; */

/*@ requires has_room(pairs->values) && sound(*text) && splitting(*pairs, *text);
    requires word_size <= text->at;
    assigns pairs->count, pairs->key, pairs->value, pairs->values[0 .. EVENT_MAX_VALUES - 1];
    ensures splitting(*pairs, *text); */
static void add_word(struct pairs *pairs, const struct cursor *text, size_t word_size)
{
    struct slice key;
    struct cursor value;
    if (pairs->count < LIMIT_EVENT_FIELDS - 1 && split_pair(text, word_size, &key, &value)) {
        close_pair(pairs, false);
        pairs->key = key;
        pairs->value = value;
    } else {
        pairs->value.end = text->at;
    }
}

// A value runs up to the next key. Text before the first key is the value "text".
/*@ requires readable(body) && has_room(values);
    assigns values[0 .. EVENT_MAX_VALUES - 1];
    ensures \result <= LIMIT_EVENT_FIELDS; */
static size_t split_generic(struct slice body, struct event_value *values)
{
    struct pairs pairs = {values, 0, SLICE("text"), {body.data, 0, 0}};
    struct cursor text = cursor_of(body);
    cursor_blanks(&text);
    /*@ loop invariant text.at <= text.end;
        loop invariant splitting(pairs, text);
        loop assigns word, text.at, pairs.count, pairs.key, pairs.value,
            values[0 .. EVENT_MAX_VALUES - 1];
        loop variant text.end - text.at; */
    for (struct slice word; cursor_word(&text, &word); cursor_blanks(&text))
        add_word(&pairs, &text, word.size);
    close_pair(&pairs, true);
    return pairs.count;
}

bool text_body_match(struct slice body, const struct event_type *type, struct slice pattern,
                     struct event *event)
{
    size_t count;
    struct match match = {cursor_of(pattern), cursor_of(body), type, 0, event->values, 0};
    if (type->role == ROLE_RSS_STAT ? !match_rss_stat(match, &count)
                                    : pattern.size == 0 || !match_pattern(match, &count))
        return false;
    event->type = type;
    event->role = type->role;
    event->value_count = count;
    return true;
}

bool text_body_parse(struct slice body, struct event *event)
{
    size_t row = 0;
    /*@ loop assigns row, type, event->type, event->role, event->value_count,
            event->values[0 .. EVENT_MAX_VALUES - 1];
        loop variant SIZE_MAX - row; */
    for (const struct event_type *type; (type = event_type_next(event->name, &row));)
        if (text_body_match(body, type, SLICE_IN(type->pattern), event))
            return true;
    if (row > 0)
        return false;
    event->type = NULL;
    event->role = ROLE_NONE;
    event->value_count = split_generic(body, event->values);
    return true;
}
