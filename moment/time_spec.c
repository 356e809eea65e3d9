#include "moment/time_spec.h"

#include "base/quantity.h"
#include "parsers/cursor.h"

static bool take_digits(struct cursor *c, size_t least, size_t most, int highest, int *out)
{
    struct cursor rest = *c;
    rest.end = MIN(rest.end, rest.at + most);
    uint64_t value;
    if (!cursor_unsigned(&rest, (uint64_t)highest, &value) || rest.at - c->at < least)
        return false;
    c->at = rest.at;
    *out = (int)value;
    return true;
}

static int days_in_month(int year, int month)
{
    static const int days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month - 1] + (month == 2 && is_leap);
}

static bool take_date(struct cursor *c, struct time_spec *spec)
{
    return take_digits(c, 4, 4, 9999, &spec->year) && cursor_char(c, '-') &&
           take_digits(c, 2, 2, 12, &spec->month) && spec->month > 0 && cursor_char(c, '-') &&
           take_digits(c, 2, 2, days_in_month(spec->year, spec->month), &spec->day) &&
           spec->day > 0;
}

static bool take_seconds(struct cursor *c, struct time_spec *spec)
{
    struct cursor whole = *c;
    uint64_t ns;
    if (!take_digits(&whole, 2, 2, 60, &spec->second) || !cursor_seconds(c, &ns) ||
        ns / NS_PER_S != (uint64_t)spec->second)
        return false;
    spec->offset_ns = (int64_t)(ns % NS_PER_S);
    spec->has_seconds = true;
    return true;
}

static bool take_zone(struct cursor *c, struct time_spec *spec)
{
    spec->has_zone = true;
    if (cursor_char(c, 'Z') || cursor_char(c, 'z') || cursor_literal(c, SLICE("UTC")) ||
        cursor_literal(c, SLICE("GMT")))
        return true;
    int sign = cursor_char(c, '-') ? -1 : cursor_char(c, '+');
    int hours;
    int minutes = 0;
    if (sign == 0 || !take_digits(c, 2, 2, 23, &hours) ||
        ((cursor_char(c, ':') || !cursor_at_end(c)) && !take_digits(c, 2, 2, 59, &minutes)))
        return false;
    spec->zone_s = sign * (hours * 60 + minutes) * 60;
    return true;
}

static bool take_clock(struct cursor *c, struct time_spec *spec)
{
    if (!take_digits(c, 1, 2, 23, &spec->hour) || !cursor_char(c, ':') ||
        !take_digits(c, 2, 2, 59, &spec->minute) || (cursor_char(c, ':') && !take_seconds(c, spec)))
        return false;
    cursor_blanks(c);
    return cursor_at_end(c) || (take_zone(c, spec) && cursor_at_end(c));
}

static bool parse_wall_clock(const char *text, struct time_spec *spec)
{
    struct cursor c = cursor_of(slice_of(text));
    *spec = (struct time_spec){.kind = TIME_DATE};
    if (take_date(&c, spec))
        return cursor_at_end(&c) ||
               ((cursor_char(&c, 'T') || cursor_char(&c, 't') || cursor_blanks(&c)) &&
                take_clock(&c, spec));
    c = cursor_of(slice_of(text));
    *spec = (struct time_spec){.kind = TIME_OF_DAY};
    return take_clock(&c, spec);
}

static bool parse_offset(const char *text, struct time_spec *spec)
{
    static const struct {
        const char *word;
        enum time_kind kind;
    } landmarks[] = {{"kill", TIME_KILL}, {"peak", TIME_PEAK}};

    *spec = (struct time_spec){.kind = *text == '-' ? TIME_BEFORE_END : TIME_AFTER_START};
    for (size_t i = 0; i < COUNT_OF(landmarks) && spec->kind == TIME_AFTER_START; i++) {
        if (!slice_starts_with(slice_of(text), slice_of(landmarks[i].word)))
            continue;
        spec->kind = landmarks[i].kind;
        text += strlen(landmarks[i].word);
        text += strspn(text, " ");
        if (*text != '+' && *text != '-')
            return *text == '\0';
    }
    bool is_negative = *text == '-';
    if (*text == '+' || *text == '-')
        text += 1 + strspn(text + 1, " ");
    uint64_t ns;
    if (quantity_parse_duration(text, &ns) < 0 || ns > INT64_MAX)
        return false;
    spec->offset_ns = is_negative ? -(int64_t)ns : (int64_t)ns;
    return true;
}

int time_spec_parse(const char *text, struct time_spec *spec, struct failure *failure)
{
    struct time_spec parsed;
    if (!parse_wall_clock(text, &parsed) && !parse_offset(text, &parsed))
        return failure_set(failure, -EINVAL,
                           "expected a time such as 90s, -10m, 03:12, '2026-12-26 03:12:40', "
                           "kill-5m or peak");
    *spec = parsed;
    return 0;
}
