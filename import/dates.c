#include "import/dates.h"

#include <time.h>

#define LATEST_S ((int64_t)(BIT(62) / NS_PER_S))
#define SLACK_S (2 * SECONDS_PER_DAY) // the log may be from another time zone

int64_t date_or_now_s(int64_t seconds)
{
    return seconds > 0 && seconds < LATEST_S ? seconds : time(NULL);
}

static struct tm local_day(int64_t seconds)
{
    time_t when = (time_t)date_or_now_s(seconds);
    struct tm day = {0};
    localtime_r(&when, &day);
    return day;
}

static int64_t seconds_in_year(const struct log_time *time, int year)
{
    int clock_s = (int)(time->clock_ns / NS_PER_S);
    struct tm date = {
        .tm_year = year - 1900,
        .tm_mon = (int)time->month - 1,
        .tm_mday = (int)time->day,
        .tm_hour = clock_s / 3600,
        .tm_min = clock_s / 60 % 60,
        .tm_sec = clock_s % 60,
        .tm_isdst = -1,
    };
    return time->has_zone ? (int64_t)timegm(&date) - time->zone_s : (int64_t)mktime(&date);
}

static int64_t seconds_without_year(const struct log_time *time, int64_t changed_s)
{
    struct tm changed = local_day(changed_s);
    int year = changed.tm_year + 1900;
    if (seconds_in_year(time, year) > (int64_t)mktime(&changed) + SLACK_S)
        year--;
    if (time->month == 2 && time->day == 29)
        year -= year % 4;
    return seconds_in_year(time, year);
}

uint64_t date_of(const struct log_time *time, int64_t changed_s)
{
    if (time->has_epoch)
        return time->epoch_ns;
    if (!time->has_clock || time->day == 0)
        return 0;
    int64_t seconds = time->year > 0 ? seconds_in_year(time, (int)time->year)
                                     : seconds_without_year(time, changed_s);
    if (seconds <= 0 || seconds >= LATEST_S)
        return 0;
    return (uint64_t)seconds * NS_PER_S + time->clock_ns % NS_PER_S;
}

void date_set_day(struct log_time *time, int64_t seconds)
{
    struct tm day = local_day(seconds);
    time->year = (unsigned)day.tm_year + 1900;
    time->month = (unsigned)day.tm_mon + 1;
    time->day = (unsigned)day.tm_mday;
}
