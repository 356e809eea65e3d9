#include "report/words.h"

#include "history/amount.h"

#include <math.h>
#include <stdio.h>
#include <time.h>

struct words words_for_size_change(int64_t bytes)
{
    struct words out;
    snprintf(out.text, sizeof out.text, "%s%s", bytes > 0 ? "+" : "", SIZE_TEXT(bytes));
    return out;
}

struct words words_for_rate(double per_s, bool is_bytes)
{
    static const char *const periods[] = {"s", "min", "h"};
    double least = is_bytes ? 10 * KIB : 1;
    double rate = per_s;
    size_t period = 0;
    for (; rate != 0 && fabs(rate) < least && period + 1 < COUNT_OF(periods); period++)
        rate *= 60;

    struct words out;
    if (is_bytes)
        snprintf(out.text, sizeof out.text, "%s/%s", SIZE_TEXT(amount_round(rate)),
                 periods[period]);
    else
        snprintf(out.text, sizeof out.text, "%.1f/%s", rate, periods[period]);
    return out;
}

struct words words_for_moment(const struct history *history, uint64_t ts_ns)
{
    uint64_t offset_ns = history_offset_ns(history, ts_ns);
    struct words out;
    snprintf(out.text, sizeof out.text, "%s", offset_ns ? DURATION_TEXT(offset_ns) : "0 s");
    return out;
}

struct words words_for_date(uint64_t realtime_ns)
{
    struct words out = {""};
    time_t seconds = (time_t)(realtime_ns / NS_PER_S);
    struct tm date;
    if (gmtime_r(&seconds, &date))
        strftime(out.text, sizeof out.text, "%Y-%m-%dT%H:%M:%SZ", &date);
    return out;
}
