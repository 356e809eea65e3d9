#include "parsers/logs/log_time.h"

#include "parsers/logs/scan.h"

// Here a scan_ function that fails has left the cursor alone, but a take_ function may have moved
// it.

#define FIRST_YEAR 1970
#define LAST_YEAR 2100
#define LEAST_EPOCH_S 900000000 // 1998; no machine has been up for so long
#define MOST_EPOCH_S 4200000000
#define MOST_OTHER_WORDS 6
#define MOST_LINE_BYTES 160
#define MOST_MONTH_NAMES 7
#define LEAST_MONTH_BYTES 3

// How the months begin in English, German, French, Spanish, Italian, Portuguese, Dutch, the
// Nordic languages, Polish, Turkish and Russian.
static const char month_names[][MOST_MONTH_NAMES][8] = {
    {"jan", "ene", "gen", "sty", "oca", "янв"},
    {"feb", "fév", "fev", "lut", "Şub", "фев"},
    {"mar", "mär", "mrt", "maa", "мар"},
    {"apr", "avr", "abr", "kwi", "nis", "апр"},
    {"may", "mai", "mag", "mei", "maj", "мая", "май"},
    {"jun", "juin", "giu", "cze", "haz", "июн"},
    {"jul", "juil", "lug", "lip", "tem", "июл"},
    {"aug", "aoû", "ago", "sie", "ağu", "авг"},
    {"sep", "set", "wrz", "eyl", "сен"},
    {"oct", "okt", "ott", "out", "paź", "eki", "окт"},
    {"nov", "lis", "kas", "ноя"},
    {"dec", "dez", "déc", "dic", "gru", "ara", "дек"},
};

struct finder {
    struct log_time time;
    bool month_is_named;
    bool date_may_follow; // the year of ctime() comes after the clock
    unsigned other_words;
};

/*@ assigns \nothing;
    ensures \result ==> byte > 0; */
static bool is_digit(int byte)
{
    return byte >= '0' && byte <= '9';
}

/*@ assigns \nothing;
    ensures \result ==> byte > 0; */
static bool is_letter(int byte)
{
    return byte > '~' || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

/*@ assigns \nothing; */
static int lower_case(char byte)
{
    return byte >= 'A' && byte <= 'Z' ? byte + ('a' - 'A') : byte;
}

/*@ requires readable(word) && readable(start);
    assigns \nothing; */
static bool begins_like(struct slice word, struct slice start)
{
    /*@ loop invariant i <= start.size && i <= word.size;
        loop assigns i;
        loop variant start.size - i; */
    for (size_t i = 0; i < start.size; i++)
        if (i == word.size || lower_case(word.data[i]) != start.data[i])
            return false;
    return true;
}

/*@ requires readable(word) && word.size > 0 && month < COUNT_OF(month_names);
    assigns \nothing; */
static bool names_month(struct slice word, size_t month)
{
    int first = lower_case(word.data[0]);
    /*@ loop invariant i <= MOST_MONTH_NAMES;
        loop assigns i;
        loop variant MOST_MONTH_NAMES - i; */
    for (size_t i = 0; i < MOST_MONTH_NAMES; i++)
        if (first == month_names[month][i][0] && begins_like(word, SLICE_IN(month_names[month][i])))
            return true;
    return false;
}

// The word is of letters, and so begins like no empty name.
/*@ requires readable(word);
    assigns \nothing; */
static unsigned month_of(struct slice word)
{
    if (word.size < LEAST_MONTH_BYTES)
        return 0;
    /*@ loop invariant month <= COUNT_OF(month_names);
        loop assigns month;
        loop variant COUNT_OF(month_names) - month; */
    for (unsigned month = 0; month < COUNT_OF(month_names); month++)
        if (names_month(word, month))
            return month + 1;
    return 0;
}

/*@ requires sound(*c) && readable(one) && readable(other);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static bool scan_either(struct cursor *c, struct slice one, struct slice other)
{
    return cursor_literal(c, one) || cursor_literal(c, other);
}

/*@ requires sound(*c);
    assigns c->at, *out;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_digits(struct cursor *c, size_t least, size_t most, unsigned *out)
{
    struct cursor ahead = *c;
    uint64_t value;
    if (!cursor_unsigned(&ahead, UINT16_MAX, &value) || ahead.at - c->at < least ||
        ahead.at - c->at > most)
        return false;
    c->at = ahead.at;
    *out = (unsigned)value;
    return true;
}

/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static uint64_t scan_fraction_ns(struct cursor *c)
{
    struct cursor ahead = *c;
    uint64_t ns = 0;
    if (!scan_either(&ahead, SLICE("."), SLICE(",")))
        return 0;
    /*@ loop invariant \at(c->at, Pre) <= c->at <= ahead.at <= ahead.end;
        loop assigns c->at, ahead.at, ns, unit;
        loop variant ahead.end - ahead.at; */
    for (uint64_t unit = NS_PER_S / 10; is_digit(cursor_peek(&ahead)); unit /= 10) {
        ns += unit * (uint64_t)(cursor_peek(&ahead) - '0');
        c->at = ++ahead.at;
    }
    return ns;
}

/*@ requires sound(*c);
    assigns c->at, *hour;
    ensures advanced(\old(*c), *c); */
static void scan_half_of_day(struct cursor *c, unsigned *hour)
{
    struct cursor ahead = *c;
    cursor_blanks(&ahead);
    bool is_pm = scan_either(&ahead, SLICE("PM"), SLICE("pm"));
    if (!is_pm && !scan_either(&ahead, SLICE("AM"), SLICE("am")))
        return;
    if (is_letter(cursor_peek(&ahead)) || *hour > 12)
        return;
    *hour = *hour % 12 + is_pm * 12U;
    c->at = ahead.at;
}

/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static unsigned scan_second(struct cursor *c, bool is_cjk)
{
    struct cursor ahead = *c;
    unsigned second;
    if (!(is_cjk ? cursor_literal(&ahead, SLICE("分")) : cursor_char(&ahead, ':')) ||
        !scan_digits(&ahead, 2, 2, &second))
        return 0;
    c->at = ahead.at;
    return second;
}

// What follows the hour.
/*@ requires sound(*c);
    assigns c->at, *minute, *second;
    ensures \result ==> advanced(\old(*c), *c); */
static bool take_minute_and_second(struct cursor *c, unsigned *minute, unsigned *second)
{
    bool is_cjk = scan_either(c, SLICE("時"), SLICE("时"));
    if (!(is_cjk || cursor_char(c, ':')) || !scan_digits(c, 2, 2, minute))
        return false;
    *second = scan_second(c, is_cjk);
    cursor_literal(c, SLICE("秒"));
    return *minute <= 59 && *second <= 60;
}

bool log_clock_scan(struct cursor *c, uint64_t *clock_ns)
{
    struct cursor ahead = *c;
    unsigned hour;
    unsigned minute;
    unsigned second;
    if (!scan_digits(&ahead, 1, 2, &hour) || !take_minute_and_second(&ahead, &minute, &second))
        return false;
    uint64_t fraction_ns = scan_fraction_ns(&ahead);
    scan_half_of_day(&ahead, &hour);
    if (hour > 23)
        return false;
    *clock_ns = ((hour * 60ULL + minute) * 60 + MIN(second, 59)) * NS_PER_S + fraction_ns;
    c->at = ahead.at;
    return true;
}

/*@ requires sound(*c);
    assigns c->at;
    ensures advanced(\old(*c), *c); */
static bool take_utc(struct cursor *c)
{
    bool is_z = cursor_char(c, 'Z');
    cursor_blanks(c);
    return is_z || scan_either(c, SLICE("UTC"), SLICE("GMT"));
}

// 02, 0200 or 02:00.
/*@ requires sound(*c);
    assigns c->at, *hours, *minutes;
    ensures advanced(\old(*c), *c); */
static bool take_offset(struct cursor *c, unsigned *hours, unsigned *minutes)
{
    if (scan_digits(c, 4, 4, minutes)) {
        *hours = *minutes / 100;
        *minutes %= 100;
        return true;
    }
    if (!scan_digits(c, 2, 2, hours))
        return false;
    if (cursor_char(c, ':'))
        scan_digits(c, 2, 2, minutes);
    return true;
}

// A sign and an offset, or neither if the zone has been named.
/*@ requires sound(*c);
    assigns c->at, *zone_s;
    ensures advanced(\old(*c), *c); */
static bool take_signed_offset(struct cursor *c, bool is_named, int32_t *zone_s)
{
    unsigned hours = 0;
    unsigned minutes = 0;
    int sign = cursor_peek(c);
    if (sign != '-' && sign != '+')
        return is_named;
    c->at++;
    if (!take_offset(c, &hours, &minutes) || hours > 14 || minutes > 59)
        return false;
    int32_t offset_s = (int32_t)hours * 3600 + (int32_t)minutes * 60;
    *zone_s = sign == '-' ? -offset_s : offset_s;
    return true;
}

// Z, UTC, +02, +0200 or +02:00. Other names of zones are ambiguous.
/*@ requires sound(*c);
    assigns c->at, *time;
    ensures advanced(\old(*c), *c); */
static void scan_zone(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    int32_t zone_s = 0;
    bool is_utc = take_utc(&ahead);
    if (!take_signed_offset(&ahead, is_utc, &zone_s))
        return;
    time->has_zone = true;
    time->zone_s = zone_s;
    c->at = ahead.at;
}

struct date_numbers {
    unsigned first;
    unsigned second;
    unsigned third;
    bool has_third;
    int separator;
};

struct date {
    unsigned year;
    unsigned month;
    unsigned day;
    bool may_swap;
};

/*@ assigns \nothing;
    ensures \result ==> byte > 0; */
static bool is_date_separator(int byte)
{
    return byte == '-' || byte == '/' || byte == '.';
}

/*@ requires sound(*c);
    assigns c->at, *numbers;
    ensures \result ==> stepped(\old(*c), *c, 1); */
static bool take_date_numbers(struct cursor *c, struct date_numbers *numbers)
{
    unsigned first;
    unsigned second;
    unsigned third = 0;
    if (!scan_digits(c, 1, 4, &first))
        return false;
    int separator = cursor_peek(c);
    if (!is_date_separator(separator))
        return false;
    c->at++;
    if (!scan_digits(c, 1, 2, &second))
        return false;
    bool has_third = cursor_char(c, (char)separator) && scan_digits(c, 1, 4, &third);
    *numbers = (struct date_numbers){first, second, third, has_third, separator};
    return true;
}

/*@ assigns \nothing; */
static unsigned whole_year(unsigned year)
{
    return year >= 100 ? year : year + (year < FIRST_YEAR % 100 ? 2000 : 1900);
}

/*@ assigns \nothing; */
static struct date date_of(struct date_numbers numbers)
{
    if (!numbers.has_third)
        return (struct date){0, numbers.first, numbers.second, false};
    if (numbers.first >= FIRST_YEAR)
        return (struct date){numbers.first, numbers.second, numbers.third, false};
    unsigned year = whole_year(numbers.third);
    if (numbers.separator != '/' || numbers.first > 12)
        return (struct date){year, numbers.second, numbers.first, false};
    return (struct date){year, numbers.first, numbers.second, numbers.second <= 12};
}

/*@ assigns \nothing; */
static bool is_date(struct date date, struct date_numbers numbers)
{
    if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31)
        return false;
    return numbers.has_third ? date.year >= FIRST_YEAR && date.year <= LAST_YEAR
                             : numbers.separator == '-';
}

// 2025-08-12, 2025/08/12, 12.08.2025, 08/12/2025, 08/12/25, or logcat's 08-12.
/*@ requires sound(*c);
    assigns c->at, *time;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_numeric_date(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    struct date_numbers numbers;
    if (!take_date_numbers(&ahead, &numbers))
        return false;
    struct date date = date_of(numbers);
    if (!is_date(date, numbers))
        return false;
    time->year = date.year;
    time->month = date.month;
    time->day = date.day;
    time->may_swap = date.may_swap;
    c->at = ahead.at;
    return true;
}

/*@ requires sound(*c);
    assigns c->at, *time;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_epoch(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    uint64_t seconds;
    if (!cursor_unsigned(&ahead, MOST_EPOCH_S, &seconds) || seconds < LEAST_EPOCH_S)
        return false;
    time->has_epoch = true;
    time->epoch_ns = seconds * NS_PER_S + scan_fraction_ns(&ahead);
    c->at = ahead.at;
    return true;
}

// The kernel's own stamp. That of `dmesg -H`, [  +0.000003], is a step and no time.
/*@ requires sound(*c);
    assigns c->at, *time;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_uptime(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    uint64_t seconds;
    if (!cursor_char(&ahead, '['))
        return false;
    cursor_blanks(&ahead);
    if (!cursor_unsigned(&ahead, LEAST_EPOCH_S - 1, &seconds))
        return false;
    size_t point = ahead.at;
    uint64_t fraction_ns = scan_fraction_ns(&ahead);
    if (ahead.at - point < sizeof ".000" - 1)
        return false;
    time->has_uptime = true;
    time->uptime_ns = seconds * NS_PER_S + fraction_ns;
    c->at = ahead.at;
    return true;
}

// A year, a day, or a month as Chinese, Japanese and Korean write it.
/*@ requires sound(*c);
    assigns c->at, *finder;
    ensures advanced(\old(*c), *c); */
static void place_number(struct cursor *c, unsigned number, struct finder *finder)
{
    if (number >= FIRST_YEAR && number <= LAST_YEAR &&
        (!finder->time.has_clock || finder->date_may_follow)) {
        finder->time.year = number;
        finder->date_may_follow = false;
    } else if (finder->time.has_clock || number < 1 || number > 31) {
        finder->date_may_follow = false;
        finder->other_words++;
    } else if (number <= 12 && scan_either(c, SLICE("月"), SLICE("월"))) {
        finder->time.month = number;
        finder->month_is_named = true;
    } else {
        finder->time.day = number;
    }
}

/*@ requires sound(*c) && c->at < c->end;
    assigns c->at, *finder;
    ensures stepped(\old(*c), *c, 1); */
static void take_lone_number(struct cursor *c, struct finder *finder)
{
    unsigned number;
    if (scan_digits(c, 1, 4, &number)) {
        place_number(c, number, finder);
        return;
    }
    finder->other_words++;
    /*@ loop invariant \at(c->at, Pre) <= c->at < c->end;
        loop assigns c->at;
        loop variant c->end - c->at; */
    do
        c->at++;
    while (is_digit(cursor_peek(c)));
}

/*@ requires sound(*c);
    assigns c->at, *finder;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_clock_and_zone(struct cursor *c, struct finder *finder)
{
    if (!log_clock_scan(c, &finder->time.clock_ns))
        return false;
    finder->time.has_clock = true;
    finder->date_may_follow = finder->month_is_named && finder->time.year == 0;
    scan_zone(c, &finder->time);
    return true;
}

/*@ requires sound(*c);
    assigns c->at, *time;
    ensures stepped(\old(*c), *c, \result); */
static bool scan_date_or_epoch(struct cursor *c, struct log_time *time)
{
    return !time->has_uptime && (scan_numeric_date(c, time) || scan_epoch(c, time));
}

/*@ requires sound(*c) && c->at < c->end;
    assigns c->at, *finder;
    ensures stepped(\old(*c), *c, 1); */
static void take_number(struct cursor *c, struct finder *finder)
{
    if (finder->time.has_clock ||
        !(scan_clock_and_zone(c, finder) || scan_date_or_epoch(c, &finder->time)))
        take_lone_number(c, finder);
}

// A later month stands, since "mar" is also a Tuesday.
/*@ requires sound(word);
    assigns *finder; */
static void place_word(struct cursor word, struct finder *finder)
{
    struct slice text = cursor_rest(&word);
    // Only the name of a zone stands between the clock and the year.
    if (cursor_peek(&word) > 'Z')
        finder->date_may_follow = false;
    unsigned month = finder->time.has_clock ? 0 : month_of(text);
    if (month > 0 && (finder->month_is_named || finder->time.month == 0)) {
        finder->time.month = month;
        finder->month_is_named = true;
    } else if (text.size > 1) {
        finder->other_words++;
    }
}

/*@ requires sound(*c) && c->at < c->end;
    assigns c->at, *finder;
    ensures stepped(\old(*c), *c, 1); */
static void take_word(struct cursor *c, struct finder *finder)
{
    size_t start = c->at;
    /*@ loop invariant start <= c->at < c->end;
        loop assigns c->at;
        loop variant c->end - c->at; */
    do
        c->at++;
    while (is_letter(cursor_peek(c)));
    place_word((struct cursor){c->data, start, c->at}, finder);
}

// Blanks and an id.
/*@ requires sound(*c);
    assigns c->at;
    ensures sound(*c); */
static bool take_id(struct cursor *c)
{
    int32_t id;
    return cursor_blanks(c) && scan_pid(c, &id);
}

// `logcat -v monotonic`: "   100.500   579   579 I"
/*@ requires sound(*c);
    assigns c->at, *time;
    ensures sound(*c); */
static void scan_logcat_uptime(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    uint64_t seconds;
    cursor_blanks(&ahead);
    if (!cursor_unsigned(&ahead, LEAST_EPOCH_S - 1, &seconds) || cursor_peek(&ahead) != '.')
        return;
    uint64_t fraction_ns = scan_fraction_ns(&ahead);
    bool has_pid = take_id(&ahead);
    if (!has_pid || !take_id(&ahead) || !cursor_blanks(&ahead))
        return;
    time->has_uptime = true;
    time->uptime_ns = seconds * NS_PER_S + fraction_ns;
    c->at = ahead.at;
}

/*@ requires sound(*c) && c->at < c->end;
    assigns c->at, *finder;
    ensures stepped(\old(*c), *c, 1); */
static void take_next(struct cursor *c, struct finder *finder)
{
    int byte = cursor_peek(c);
    if (is_digit(byte))
        take_number(c, finder);
    else if (is_letter(byte))
        take_word(c, finder);
    else if (finder->time.has_uptime || !scan_uptime(c, &finder->time))
        c->at++;
}

// Gives up at the first word past `most_other_words` that is no part of a time.
/*@ requires sound(text);
    assigns \nothing; */
static struct finder find(struct cursor text, unsigned most_other_words)
{
    struct finder finder = {0};
    scan_logcat_uptime(&text, &finder.time);
    /*@ loop invariant sound(text);
        loop assigns text.at, finder;
        loop variant text.end - text.at; */
    while (!cursor_at_end(&text) && finder.other_words <= most_other_words)
        take_next(&text, &finder);
    if (finder.time.month == 0 || finder.time.day == 0)
        finder.time.year = finder.time.month = finder.time.day = 0;
    return finder;
}

struct log_time log_time_find(struct cursor text)
{
    return find(text, UINT32_MAX).time;
}

/*@ requires sound(line);
    assigns \nothing; */
static bool mentions_time(struct cursor line)
{
    return scan_has(line, SLICE("time")) || scan_has(line, SLICE("date")) ||
           scan_has(line, SLICE("TIME")) || scan_has(line, SLICE("ts"));
}

bool log_time_parse_line(struct cursor line, struct log_time *out)
{
    if (cursor_left(&line) > MOST_LINE_BYTES)
        return false;
    struct finder finder = find(line, MOST_OTHER_WORDS);
    // A number of ten digits beside a word is more likely a size.
    bool is_epoch = finder.time.has_epoch && (finder.other_words == 0 || mentions_time(line));
    unsigned most_words = finder.time.month > 0 ? MOST_OTHER_WORDS : 2;
    if (!(finder.time.has_clock || is_epoch) || finder.other_words > most_words)
        return false;
    *out = finder.time;
    return true;
}

/*@ assigns \nothing; */
static uint64_t distance_s(uint64_t a_ns, uint64_t b_ns)
{
    return (a_ns > b_ns ? a_ns - b_ns : b_ns - a_ns) / NS_PER_S;
}

bool log_times_are_apart(const struct log_time *earlier, const struct log_time *later,
                         uint64_t limit_s)
{
    if (earlier->has_uptime && later->has_uptime)
        return distance_s(earlier->uptime_ns, later->uptime_ns) > limit_s;
    if (earlier->has_epoch && later->has_epoch)
        return distance_s(earlier->epoch_ns, later->epoch_ns) > limit_s;
    if (!earlier->has_clock || !later->has_clock)
        return false;
    uint64_t apart_s = distance_s(earlier->clock_ns, later->clock_ns);
    bool is_same_day = earlier->day == later->day && earlier->month == later->month;
    return (is_same_day && later->day > 0 ? apart_s : SECONDS_PER_DAY - apart_s) > limit_s &&
           (later->day > 0 || apart_s > limit_s);
}
