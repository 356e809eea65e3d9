#include "import/sample_clock.h"

#include "import/dates.h"
#include "import/import.h"

#define DAY_NS (SECONDS_PER_DAY * NS_PER_S)
#define MOST_SET_BACK_NS (3700 * NS_PER_S) // as summer time ends; more is the next day

static void take_day(struct log_time *time, const struct log_time *day)
{
    time->year = day->year;
    time->month = day->month;
    time->day = day->day;
}

static void add_day(const struct sample_clock *clock, struct log_time *time,
                    const struct log_time *day)
{
    if (clock->date_ns > 0) {
        date_set_day(time, (int64_t)(clock->date_ns / NS_PER_S));
        if (date_of(time, 0) + MOST_SET_BACK_NS < clock->date_ns) {
            struct log_time noon = *time;
            noon.clock_ns = DAY_NS / 2;
            date_set_day(time, (int64_t)((date_of(&noon, 0) + DAY_NS) / NS_PER_S));
        }
    } else if (day->day > 0) {
        take_day(time, day);
    } else {
        // A log begins before its file's last change.
        int64_t changed_s = date_or_now_s(clock->changed_s);
        date_set_day(time, changed_s);
        if (date_of(time, 0) / NS_PER_S > (uint64_t)changed_s + 1)
            date_set_day(time, changed_s - SECONDS_PER_DAY);
    }
}

static uint64_t swapped_date(struct log_time time, int64_t changed_s)
{
    if (time.may_swap)
        time = (struct log_time){.has_clock = true,
                                 .clock_ns = time.clock_ns,
                                 .has_zone = time.has_zone,
                                 .zone_s = time.zone_s,
                                 .year = time.year,
                                 .month = time.day,
                                 .day = time.month};
    return date_of(&time, changed_s);
}

void sample_clock_set(struct sample_clock *clock, struct log_time time, const struct log_time *day)
{
    if (!time.has_epoch && time.day == 0)
        add_day(clock, &time, day);
    uint64_t date_ns = date_of(&time, clock->changed_s);
    uint64_t step_ns = date_ns >= clock->date_ns ? date_ns - clock->date_ns : NEVER_NS;

    // 02/01 after 01/01 is a day later, or a month.
    uint64_t from_ns = swapped_date(clock->last, clock->changed_s);
    uint64_t to_ns = swapped_date(time, clock->changed_s);
    if ((time.may_swap || clock->last.may_swap) && to_ns >= from_ns)
        step_ns = MIN(step_ns, to_ns - from_ns);

    if (!clock->has_started) {
        clock->now_ns = date_ns;
    } else {
        clock->went_back |= step_ns == NEVER_NS;
        if (step_ns == NEVER_NS || clock->date_ns == 0)
            step_ns = clock->step_ns;
        clock->now_ns = time_after(clock->now_ns, step_ns);
        clock->step_ns = step_ns;
    }
    clock->has_started = true;
    clock->last = time;
    clock->date_ns = date_ns;
}

void sample_clock_step(struct sample_clock *clock, uint64_t step_ns)
{
    if (clock->has_started)
        clock->now_ns = time_after(clock->now_ns, step_ns);
    if (clock->date_ns > 0)
        clock->date_ns = time_after(clock->date_ns, step_ns);
    clock->has_started = true;
    clock->step_ns = step_ns;
}
