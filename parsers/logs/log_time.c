#include "parsers/logs/log_time.h"

#include "parsers/logs/scan.h"

#define FIRST_YEAR 1970
#define LAST_YEAR 2100
#define LEAST_EPOCH_S 900000000 // 1998; no machine has been up for so long
#define MOST_EPOCH_S 4200000000
#define MOST_OTHER_WORDS 6
#define MOST_LINE_BYTES 160

// How the months begin in English, German, French, Spanish, Italian, Portuguese, Dutch, the
// Nordic languages, Polish, Turkish and Russian.
static const char *const month_names[] = {
    "jan ene gen sty oca янв",
    "feb fév fev lut Şub фев",
    "mar mär mrt maa мар",
    "apr avr abr kwi nis апр",
    "may mai mag mei maj мая май",
    "jun juin giu cze haz июн",
    "jul juil lug lip tem июл",
    "aug aoû ago sie ağu авг",
    "sep set wrz eyl сен",
    "oct okt ott out paź eki окт",
    "nov lis kas ноя",
    "dec dez déc dic gru ara дек",
};

struct finder {
    struct log_time time;
    bool month_is_named;
    bool date_may_follow; // the year of ctime() comes after the clock
    unsigned other_words;
};

static bool is_letter(int byte)
{
    return byte > '~' || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

static bool begins_like(struct slice word, struct slice start)
{
    for (size_t i = 0; i < start.size; i++) {
        if (i == word.size)
            return false;
        bool is_capital = word.data[i] >= 'A' && word.data[i] <= 'Z';
        if (word.data[i] + (is_capital ? 'a' - 'A' : 0) != start.data[i])
            return false;
    }
    return true;
}

static unsigned month_of(struct slice word)
{
    for (unsigned month = 0; month < COUNT_OF(month_names); month++) {
        struct cursor names = cursor_of(slice_of(month_names[month]));
        for (struct slice name; cursor_word(&names, &name); cursor_blanks(&names))
            if (begins_like(word, name))
                return month + 1;
    }
    return 0;
}

static bool scan_digits(struct cursor *c, size_t least, size_t most, unsigned *out)
{
    struct cursor ahead = *c;
    uint64_t value;
    if (!cursor_unsigned(&ahead, UINT16_MAX, &value) || ahead.at - c->at < least ||
        ahead.at - c->at > most)
        return false;
    *c = ahead;
    *out = (unsigned)value;
    return true;
}

static uint64_t scan_fraction_ns(struct cursor *c)
{
    struct cursor ahead = *c;
    uint64_t ns = 0;
    if (!cursor_char(&ahead, '.') && !cursor_char(&ahead, ','))
        return 0;
    for (uint64_t unit = NS_PER_S / 10; byte_is_digit((char)cursor_peek(&ahead)); unit /= 10) {
        ns += unit * (uint64_t)(cursor_peek(&ahead) - '0');
        cursor_skip(&ahead, 1);
        *c = ahead;
    }
    return ns;
}

static void scan_half_of_day(struct cursor *c, unsigned *hour)
{
    struct cursor ahead = *c;
    cursor_blanks(&ahead);
    bool is_pm = scan_words(&ahead, SLICE("PM")) || scan_words(&ahead, SLICE("pm"));
    if ((is_pm || scan_words(&ahead, SLICE("AM")) || scan_words(&ahead, SLICE("am"))) &&
        !is_letter(cursor_peek(&ahead)) && *hour <= 12) {
        *hour = *hour % 12 + (is_pm ? 12 : 0);
        *c = ahead;
    }
}

bool log_clock_scan(struct cursor *c, uint64_t *clock_ns)
{
    struct cursor ahead = *c;
    unsigned hour;
    unsigned minute;
    unsigned second = 0;
    if (!scan_digits(&ahead, 1, 2, &hour))
        return false;
    bool is_cjk = scan_words(&ahead, SLICE("時")) || scan_words(&ahead, SLICE("时"));
    if (!(is_cjk || cursor_char(&ahead, ':')) || !scan_digits(&ahead, 2, 2, &minute))
        return false;
    struct cursor seconds = ahead;
    if (scan_words(&seconds, slice_of(is_cjk ? "分" : ":")) && scan_digits(&seconds, 2, 2, &second))
        ahead = seconds;
    scan_words(&ahead, SLICE("秒"));
    uint64_t fraction_ns = scan_fraction_ns(&ahead);
    scan_half_of_day(&ahead, &hour);
    if (hour > 23 || minute > 59 || second > 60)
        return false;
    *clock_ns = ((hour * 60ULL + minute) * 60 + MIN(second, 59)) * NS_PER_S + fraction_ns;
    *c = ahead;
    return true;
}

// Z, UTC, +02, +0200 or +02:00. Other names of zones are ambiguous.
static void scan_zone(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    bool is_utc = cursor_char(&ahead, 'Z');
    cursor_blanks(&ahead);
    is_utc = is_utc || scan_words(&ahead, SLICE("UTC")) || scan_words(&ahead, SLICE("GMT"));
    bool is_west = cursor_char(&ahead, '-');
    unsigned hours = 0;
    unsigned minutes = 0;
    if (is_west || cursor_char(&ahead, '+')) {
        if (scan_digits(&ahead, 4, 4, &minutes)) {
            hours = minutes / 100;
            minutes %= 100;
        } else if (!scan_digits(&ahead, 2, 2, &hours)) {
            return;
        } else if (cursor_char(&ahead, ':')) {
            scan_digits(&ahead, 2, 2, &minutes);
        }
    } else if (!is_utc) {
        return;
    }
    if (hours > 14 || minutes > 59)
        return;
    time->has_zone = true;
    time->zone_s = (int32_t)(hours * 3600 + minutes * 60) * (is_west ? -1 : 1);
    *c = ahead;
}

// 2025-08-12, 2025/08/12, 12.08.2025, 08/12/2025, 08/12/25, or logcat's 08-12.
static bool scan_numeric_date(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    unsigned first;
    unsigned second;
    unsigned third = 0;
    if (!scan_digits(&ahead, 1, 4, &first))
        return false;
    char separator = (char)cursor_peek(&ahead);
    if ((separator != '-' && separator != '/' && separator != '.') || !cursor_skip(&ahead, 1) ||
        !scan_digits(&ahead, 1, 2, &second))
        return false;
    bool has_third = cursor_char(&ahead, separator) && scan_digits(&ahead, 1, 4, &third);
    struct log_time date = {.year = third, .month = first, .day = second};
    if (has_third && first >= FIRST_YEAR)
        date = (struct log_time){.year = first, .month = second, .day = third};
    else if (has_third && (separator != '/' || first > 12))
        date = (struct log_time){.year = third, .month = second, .day = first};
    else if (!has_third && separator != '-')
        return false;
    else
        date.may_swap = has_third && second <= 12;
    if (has_third && date.year < 100)
        date.year += date.year < FIRST_YEAR % 100 ? 2000 : 1900;
    if (date.month < 1 || date.month > 12 || date.day < 1 || date.day > 31 ||
        (has_third && (date.year < FIRST_YEAR || date.year > LAST_YEAR)))
        return false;
    time->year = date.year;
    time->month = date.month;
    time->day = date.day;
    time->may_swap = date.may_swap;
    *c = ahead;
    return true;
}

static bool scan_epoch(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    uint64_t seconds;
    if (!cursor_unsigned(&ahead, MOST_EPOCH_S, &seconds) || seconds < LEAST_EPOCH_S)
        return false;
    time->has_epoch = true;
    time->epoch_ns = seconds * NS_PER_S + scan_fraction_ns(&ahead);
    *c = ahead;
    return true;
}

// The kernel's own stamp. That of `dmesg -H`, [  +0.000003], is a step and no time.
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
    *c = ahead;
    return true;
}

static void take_lone_number(struct cursor *c, struct finder *finder)
{
    struct log_time *time = &finder->time;
    unsigned number;
    if (!scan_digits(c, 1, 4, &number)) {
        while (byte_is_digit((char)cursor_peek(c)))
            cursor_skip(c, 1);
        finder->other_words++;
    } else if (number >= FIRST_YEAR && number <= LAST_YEAR &&
               (!time->has_clock || finder->date_may_follow)) {
        time->year = number;
        finder->date_may_follow = false;
    } else if (time->has_clock || number < 1 || number > 31) {
        finder->date_may_follow = false;
        finder->other_words++;
    } else if (number <= 12 && (scan_words(c, SLICE("月")) || scan_words(c, SLICE("월")))) {
        time->month = number;
        finder->month_is_named = true;
    } else {
        time->day = number;
    }
}

static void take_number(struct cursor *c, struct finder *finder)
{
    struct log_time *time = &finder->time;
    if (!time->has_clock && log_clock_scan(c, &time->clock_ns)) {
        time->has_clock = true;
        finder->date_may_follow = finder->month_is_named && time->year == 0;
        scan_zone(c, time);
    } else if (time->has_clock || time->has_uptime ||
               !(scan_numeric_date(c, time) || scan_epoch(c, time))) {
        take_lone_number(c, finder);
    }
}

// A later month stands, since "mar" is also a Tuesday.
static void take_word(struct cursor *c, struct finder *finder)
{
    struct cursor word = *c;
    while (is_letter(cursor_peek(c)))
        cursor_skip(c, 1);
    word.end = c->at;
    unsigned month = finder->time.has_clock ? 0 : month_of(cursor_rest(&word));
    if (month > 0 && (finder->month_is_named || finder->time.month == 0)) {
        finder->time.month = month;
        finder->month_is_named = true;
    } else if (cursor_left(&word) > 1) {
        finder->other_words++;
    }
    // Only the name of a zone stands between the clock and the year.
    if (cursor_peek(&word) > 'Z')
        finder->date_may_follow = false;
}

// `logcat -v monotonic`: "   100.500   579   579 I"
static void scan_logcat_uptime(struct cursor *c, struct log_time *time)
{
    struct cursor ahead = *c;
    uint64_t seconds;
    int32_t id;
    cursor_blanks(&ahead);
    if (!cursor_unsigned(&ahead, LEAST_EPOCH_S - 1, &seconds) || cursor_peek(&ahead) != '.')
        return;
    uint64_t fraction_ns = scan_fraction_ns(&ahead);
    if (!cursor_blanks(&ahead) || !scan_pid(&ahead, &id) || !cursor_blanks(&ahead) ||
        !scan_pid(&ahead, &id) || !cursor_blanks(&ahead))
        return;
    time->has_uptime = true;
    time->uptime_ns = seconds * NS_PER_S + fraction_ns;
    *c = ahead;
}

static struct finder find(struct cursor text)
{
    struct finder finder = {0};
    scan_logcat_uptime(&text, &finder.time);
    while (!cursor_at_end(&text)) {
        if (byte_is_digit((char)cursor_peek(&text)))
            take_number(&text, &finder);
        else if (is_letter(cursor_peek(&text)))
            take_word(&text, &finder);
        else if (finder.time.has_uptime || !scan_uptime(&text, &finder.time))
            cursor_skip(&text, 1);
    }
    if (finder.time.month == 0 || finder.time.day == 0)
        finder.time.year = finder.time.month = finder.time.day = 0;
    return finder;
}

struct log_time log_time_find(struct cursor text)
{
    return find(text).time;
}

bool log_time_parse_line(struct cursor line, struct log_time *out)
{
    if (cursor_left(&line) > MOST_LINE_BYTES)
        return false;
    struct finder finder = find(line);
    // A number of ten digits beside a word is more likely a size.
    bool is_epoch =
        finder.time.has_epoch && (finder.other_words == 0 || scan_has(line, SLICE("time")) ||
                                  scan_has(line, SLICE("date")) || scan_has(line, SLICE("TIME")) ||
                                  scan_has(line, SLICE("ts")));
    unsigned most_words = finder.time.month > 0 ? MOST_OTHER_WORDS : 2;
    if (!(finder.time.has_clock || is_epoch) || finder.other_words > most_words)
        return false;
    *out = finder.time;
    return true;
}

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
