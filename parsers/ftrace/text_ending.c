#include "parsers/ftrace/text_ending.h"

#include "parsers/ftrace/text_header.h"

#define SMALLEST_PAGE_BYTES 4096

// The keys that end a line, and the most that each can be.
static const struct {
    char key[16];
    uint64_t most;
} bounded_keys[] = {{"prio", 139}, {"next_prio", 139}, {"oom_score_adj", 1000}};

/*@ requires sound(text);
    assigns \nothing; */
static bool ends_in_digit(struct cursor text)
{
    /*@ loop invariant sound(text) && '0' <= digit;
        loop assigns digit, text.end;
        loop variant '9' - digit; */
    for (int digit = '0'; digit <= '9'; digit++)
        if (cursor_last_char(&text, (char)digit))
            return true;
    return false;
}

// As in "size=4096B".
/*@ requires sound(line);
    assigns \nothing; */
static bool ends_in_bytes(struct cursor line)
{
    return cursor_last_char(&line, 'B') && ends_in_digit(line);
}

/*@ requires sound(text);
    assigns \nothing; */
static bool has_sizes_in_bytes(struct cursor text)
{
    /*@ loop invariant sound(text);
        loop assigns text.at, line;
        loop variant text.end - text.at; */
    for (struct cursor line; cursor_whole_line(&text, &line);)
        if (ends_in_bytes(line))
            return true;
    return false;
}

/*@ requires sound(word) && sound(whole_text);
    assigns \nothing; */
static enum text_ending judge_number(struct cursor word, struct cursor whole_text)
{
    struct cursor name;
    uint64_t number;
    if (!cursor_until(&word, '=', &name))
        return ENDING_DOUBTFUL;
    struct slice key = cursor_rest(&name);
    if (slice_equals(key, SLICE("target_cpu")))
        return cursor_left(&word) >= SLICE("000").size ? ENDING_WHOLE : ENDING_DOUBTFUL;
    cursor_char(&word, '-');
    if (!cursor_unsigned(&word, UINT64_MAX, &number) || !cursor_at_end(&word))
        return ENDING_DOUBTFUL;
    /*@ loop invariant 0 <= i;
        loop assigns i;
        loop variant sizeof(bounded_keys) / sizeof(bounded_keys[0]) - i; */
    for (size_t i = 0; i < COUNT_OF(bounded_keys); i++)
        if (slice_equals(key, SLICE_IN(bounded_keys[i].key)) &&
            (number == 0 || number > bounded_keys[i].most / 10))
            return ENDING_WHOLE;
    bool is_in_pages = slice_equals(key, SLICE("size")) && number % SMALLEST_PAGE_BYTES == 0;
    return number == 0 || (is_in_pages && !has_sizes_in_bytes(whole_text)) ? ENDING_LIKELY
                                                                           : ENDING_DOUBTFUL;
}

enum text_ending text_ending_judge(struct slice text)
{
    struct cursor line = cursor_of(text);
    struct cursor before;
    struct text_header header;
    cursor_until_last(&line, '\n', &before);
    // What is no event has no value to get wrong, and is counted if it is a bad line.
    if (cursor_last_char(&line, '\r') || !text_header_parse(&line, &header) || ends_in_bytes(line))
        return ENDING_WHOLE;
    // Of the markers, only a counter ends in a value.
    bool is_marker = slice_equals(header.event, SLICE("tracing_mark_write"));
    if (!ends_in_digit(line) || (is_marker && !cursor_literal(&line, SLICE("C|"))))
        return ENDING_LIKELY;
    cursor_until_last(&line, ' ', &before);
    return judge_number(line, cursor_of(text));
}
