#include "parsers/scalar.h"

#include "parsers/cursor.h"
#include "parsers/error_text.h"

#define OOM_SCORE_ADJ_MAX 1000
#define MAX_CHOSEN_COMM_BYTES 16 // the longest name that a process can give itself, and a newline

/*@ requires readable(input);
    assigns *out, *error;
    ensures \result == 0 ==> \initialized(out); */
static int read_scalar(struct slice input, const char *field, int64_t least, int64_t most,
                       int64_t *out, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    int64_t value;
    cursor_space(&c);
    if (!cursor_signed(&c, least, most, &value) || !cursor_only_space(&c))
        return cursor_fail(&c, field, error);
    *out = value;
    return 0;
}

int oom_score_adj_parse(struct slice input, int64_t *out, struct parse_error *error)
{
    return read_scalar(input, "oom_score_adj", -OOM_SCORE_ADJ_MAX, OOM_SCORE_ADJ_MAX, out, error);
}

// Before Linux 2.6.36 the score had no upper bound.
int oom_score_parse(struct slice input, int64_t *out, struct parse_error *error)
{
    return read_scalar(input, "oom_score", 0, INT64_MAX, out, error);
}

int uptime_parse(struct slice input, uint64_t *uptime_ns, struct parse_error *error)
{
    struct cursor c = cursor_text(input, 0);
    uint64_t ns;
    cursor_space(&c);
    // The idle time follows, so a number that ends the file was cut.
    if (!cursor_seconds(&c, &ns) || cursor_at_end(&c) ||
        !(cursor_blanks(&c) || cursor_only_space(&c)))
        return cursor_fail(&c, "uptime", error);
    *uptime_ns = ns;
    return 0;
}

// With one line to go by, a carriage return that ends the name is taken for part of the line end.
int comm_parse(struct slice input, struct slice *name, struct parse_error *error)
{
    struct cursor c = cursor_of(input);
    if (cursor_at_end(&c) || (cursor_left(&c) > MAX_CHOSEN_COMM_BYTES && is_error_text(input)))
        return cursor_fail(&c, "name", error);
    if (cursor_last_char(&c, '\n') && cursor_last_char(&c, '\r'))
        cursor_last_char(&c, '\r');
    *name = cursor_rest(&c);
    return 0;
}
