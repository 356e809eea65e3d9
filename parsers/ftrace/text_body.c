#include "parsers/ftrace/text_body.h"

#include "parsers/ftrace/rss_stat.h"
#include "parsers/ftrace/task_state.h"

// Far above a task's name, for the names of heaps and slices.
#define MAX_NAME_BYTES 256

// How far a match has come. It is copied to try one length of a name.
struct match {
    const char *pattern;
    struct cursor text;
    const struct event_type *type;
    uint16_t field;
    struct event_value *values;
    size_t count;
};

static struct event_value *add_value(struct match *match, enum value_kind kind, uint64_t number)
{
    struct event_value *value = &match->values[match->count++];
    *value = (struct event_value){.name = match->type->fields[match->field].name,
                                  .number = number,
                                  .kind = kind,
                                  .field = match->field};
    return value;
}

static bool take_number(struct cursor *text, bool hexadecimal, struct event_value *value)
{
    int64_t negative;
    struct cursor rest = *text;
    if (cursor_literal(&rest, SLICE("0x")) || hexadecimal) {
        if (!cursor_hex(&rest, &value->number))
            return false;
    } else if (!cursor_unsigned(&rest, UINT64_MAX, &value->number)) {
        if (!cursor_signed(&rest, INT64_MIN, 0, &negative))
            return false;
        value->kind = VALUE_SIGNED;
        value->number = (uint64_t)negative;
    }
    *text = rest;
    return true;
}

static bool match_number(struct match *match, bool hexadecimal)
{
    return take_number(&match->text, hexadecimal, add_value(match, VALUE_UNSIGNED, 0));
}

static bool match_symbol(struct match *match)
{
    const char *const *symbols = match->type->fields[match->field].symbols;
    for (size_t i = 0; symbols[i]; i++)
        if (symbols[i][0] && cursor_literal(&match->text, slice_of(symbols[i])))
            return add_value(match, VALUE_UNSIGNED, i);
    return match_number(match, false);
}

static bool match_list(struct match *match)
{
    uint16_t position = 0;
    do {
        if (match->count == EVENT_MAX_VALUES / 2 || !match_number(match, true))
            return false;
        match->values[match->count - 1].position = ++position;
    } while (cursor_literal(&match->text, SLICE(", ")));
    return true;
}

static bool match_text(struct match *match, size_t size)
{
    struct cursor text;
    if (!cursor_take(&match->text, size, &text))
        return false;
    add_value(match, VALUE_TEXT, 0)->text = cursor_rest(&text);
    return true;
}

static bool match_field(struct match *match, char conversion)
{
    switch (conversion) {
    case 'w':
        return match_symbol(match);
    case 'l':
        return match_list(match);
    case 't':
        return task_state_parse(&match->text, &add_value(match, VALUE_TASK_STATE, 0)->number);
    case 'r':
        return match_text(match, cursor_left(&match->text));
    default:
        return match_number(match, conversion == 'x');
    }
}

static bool match_key(struct match *match)
{
    const struct event_field *field = &match->type->fields[match->field];
    return cursor_literal(&match->text, field->name) || cursor_literal(&match->text, field->alias);
}

static void open_optional_part(struct match *match)
{
    struct slice words = {match->pattern, strcspn(match->pattern, "%]")};
    if (slice_starts_with(cursor_rest(&match->text), words))
        return;
    for (; *match->pattern != ']'; match->pattern++)
        if (*match->pattern == '%')
            match->field++;
}

// NOLINTBEGIN(misc-no-recursion): it goes one level deep for each name in a pattern
static bool match_pattern(struct match *match);

static bool match_name_and_rest(struct match *match)
{
    struct cursor reach = match->text;
    reach.end = reach.at + MIN(cursor_left(&reach), MAX_NAME_BYTES + 1);
    for (struct cursor name; cursor_until_last(&reach, *match->pattern, &name); reach = name) {
        struct match attempt = *match;
        match_text(&attempt, cursor_left(&name));
        attempt.field++;
        if (match_pattern(&attempt)) {
            *match = attempt;
            return true;
        }
    }
    return false;
}

static bool match_pattern(struct match *match)
{
    while (*match->pattern) {
        char next = *match->pattern++;
        if (next == '[') {
            open_optional_part(match);
        } else if (next == '\\') {
            if (!cursor_char(&match->text, *match->pattern++))
                return false;
        } else if (next != '%') {
            if (next != ']' && !cursor_char(&match->text, next))
                return false;
        } else if ((next = *match->pattern++) == 's') {
            return match_name_and_rest(match);
        } else if (next == 'k') {
            if (!match_key(match))
                return false;
        } else {
            if (!match_field(match, next))
                return false;
            match->field++;
        }
    }
    return cursor_at_end(&match->text) || cursor_blanks(&match->text);
}
// NOLINTEND(misc-no-recursion)

static bool match_rss_stat(struct match *match)
{
    struct rss_stat stat;
    struct parse_error error;
    if (rss_stat_parse(cursor_rest(&match->text), &stat, &error) < 0)
        return false;
    const int64_t numbers[] = {stat.mm_id, stat.curr, stat.member, stat.size_bytes};
    for (; match->field < COUNT_OF(numbers); match->field++)
        if (stat.has_mm || !match->type->fields[match->field].optional)
            add_value(match, VALUE_SIGNED, (uint64_t)numbers[match->field]);
    return true;
}

static bool split_pair(struct slice word, struct slice *key, struct cursor *value)
{
    struct cursor before;
    *value = cursor_of(word);
    if (!cursor_until(value, '=', &before) || cursor_at_end(&before))
        return false;
    *key = cursor_rest(&before);
    return true;
}

static struct event_value generic_value(struct slice key, struct cursor text)
{
    struct event_value number = {.name = key};
    struct cursor digits = text;
    if (take_number(&digits, false, &number) && cursor_at_end(&digits))
        return number;
    return (struct event_value){.name = key, .text = cursor_rest(&text), .kind = VALUE_TEXT};
}

// A value runs up to the next key. Text before the first key is the value "text".
static size_t split_generic(struct slice body, struct event_value *values)
{
    size_t count = 0;
    struct slice key = SLICE("text");
    struct cursor value = {body.data, 0, 0};
    struct cursor text = cursor_of(body);
    cursor_blanks(&text);
    for (struct slice word; cursor_word(&text, &word); cursor_blanks(&text)) {
        struct slice next_key;
        struct cursor next_value;
        if (count < LIMIT_EVENT_FIELDS - 1 && split_pair(word, &next_key, &next_value)) {
            if (value.end > 0) {
                cursor_last_char(&value, ',');
                values[count++] = generic_value(key, value);
            }
            key = next_key;
            value.at = text.at - cursor_left(&next_value);
        }
        value.end = text.at;
    }
    if (value.end > 0)
        values[count++] = generic_value(key, value);
    return count;
}

bool text_body_match(struct slice body, const struct event_type *type, const char *pattern,
                     struct event *event)
{
    struct match match = {pattern, cursor_of(body), type, 0, event->values, 0};
    if (type->role == ROLE_RSS_STAT ? !match_rss_stat(&match) : !pattern || !match_pattern(&match))
        return false;
    event->type = type;
    event->role = type->role;
    event->value_count = match.count;
    return true;
}

bool text_body_parse(struct slice body, struct event *event)
{
    const struct event_type *type = event_type_named(event->name, NULL);
    if (!type) {
        event->type = NULL;
        event->role = ROLE_NONE;
        event->value_count = split_generic(body, event->values);
        return true;
    }
    for (; type; type = event_type_named(event->name, type))
        if (text_body_match(body, type, type->pattern, event))
            return true;
    return false;
}
