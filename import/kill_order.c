// Logs overlap, and tell the time in different ways: since the boot, by the date, both or not at
// all.
#include "import/kill_logs.h"

#include <stdlib.h>

#define SAME_KILL_NS (120 * NS_PER_S) // earlyoom tries again, and the reaper may wait
#define SAME_MOMENT_NS (2 * NS_PER_S) // syslog has whole seconds
#define MOST_ZONE_NS (15 * 3600 * NS_PER_S)
#define COPIES_TRIED 32

static uint64_t distance(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

static bool have_dates(const struct kept_report *a, const struct kept_report *b)
{
    return a->date_ns > 0 && b->date_ns > 0;
}

static bool is_same_kill(const struct kept_report *a, const struct kept_report *b)
{
    bool have_sizes = a->virt_bytes >= 0 && b->virt_bytes >= 0;
    if ((a->name_hash && b->name_hash && a->name_hash != b->name_hash) ||
        (have_sizes && a->virt_bytes != b->virt_bytes))
        return false;
    // systemd-oomd names no pid, and may kill one unit again and again.
    bool may_repeat = a->evidence == b->evidence && (a->pid == 0 || a->evidence == EVIDENCE_NONE);
    uint64_t most_ns = may_repeat ? SAME_MOMENT_NS : SAME_KILL_NS;
    bool have_uptimes = a->has_uptime && b->has_uptime;
    if (have_uptimes && distance(a->uptime_ns, b->uptime_ns) > most_ns)
        return false;
    // Two logs may be in different zones, and `dmesg -T` drifts.
    if (have_dates(a, b) && (a->log == b->log || !(have_sizes || have_uptimes)))
        return distance(a->date_ns, b->date_ns) <= most_ns;
    return have_uptimes || !may_repeat || a->log != b->log;
}

static int compare_victims(const void *left, const void *right)
{
    const struct kept_report *a = left;
    const struct kept_report *b = right;
    if (a->killer != b->killer)
        return ORDER_OF(a->killer, b->killer);
    if ((a->evidence == EVIDENCE_NONE) != (b->evidence == EVIDENCE_NONE))
        return ORDER_OF(a->evidence, b->evidence);
    if (a->pid != b->pid)
        return ORDER_OF(a->pid, b->pid);
    return a->date_ns != b->date_ns ? ORDER_OF(a->date_ns, b->date_ns) : ORDER_OF(a->text, b->text);
}

// The report that tells more stands, with whatever times either has.
static void merge(struct kept_report *kept, struct kept_report copy)
{
    if (copy.evidence != kept->evidence ? copy.evidence > kept->evidence
                                        : copy.detail > kept->detail) {
        struct kept_report better = copy;
        copy = *kept;
        *kept = better;
    }
    if (!kept->has_uptime) {
        kept->has_uptime = copy.has_uptime;
        kept->uptime_ns = copy.uptime_ns;
    }
    if (kept->date_ns == 0)
        kept->date_ns = copy.date_ns;
}

static size_t drop_copies(struct kept_report *reports, size_t count)
{
    qsort(reports, count, sizeof *reports, compare_victims);
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        struct kept_report *same = NULL;
        for (size_t back = 1; back <= MIN(end, COPIES_TRIED) && !same; back++) {
            struct kept_report *kept = &reports[end - back];
            if (kept->killer == reports[i].killer && kept->pid == reports[i].pid &&
                (kept->evidence == EVIDENCE_NONE) == (reports[i].evidence == EVIDENCE_NONE) &&
                is_same_kill(kept, &reports[i]))
                same = kept;
        }
        if (same)
            merge(same, reports[i]);
        else
            reports[end++] = reports[i];
    }
    return end;
}

static int compare_places(const void *left, const void *right)
{
    return ORDER_OF(((const struct kept_report *)left)->text,
                    ((const struct kept_report *)right)->text);
}

static int compare_starts(const void *left, const void *right)
{
    const struct kept_report *a = left;
    const struct kept_report *b = right;
    if (a->start_ns != b->start_ns)
        return ORDER_OF(a->start_ns, b->start_ns);
    return a->has_uptime && b->has_uptime && a->uptime_ns != b->uptime_ns
               ? ORDER_OF(a->uptime_ns, b->uptime_ns)
               : compare_places(a, b);
}

// A report with both times gives the date of the boot to its neighbours in the log.
static void fill_dates(struct kept_report *reports, size_t count, uint64_t known_boot_ns)
{
    for (int backwards = 0; backwards < 2; backwards++) {
        const struct kept_report *dated = NULL;
        for (size_t i = 0; i < count; i++) {
            struct kept_report *report = &reports[backwards ? count - 1 - i : i];
            if (!report->has_uptime)
                continue;
            if (report->date_ns > report->uptime_ns)
                dated = report;
            else if (report->date_ns == 0 && dated && dated->log == report->log)
                report->date_ns = dated->date_ns - dated->uptime_ns + report->uptime_ns;
            else if (report->date_ns == 0 && backwards && known_boot_ns > 0)
                report->date_ns = known_boot_ns + report->uptime_ns;
        }
    }
}

// systemd says of each unit above the victim that something in it was killed.
static bool is_unit_echo(const struct kept_report *report)
{
    return report->killer == LOG_KILLER_OOM && report->evidence == EVIDENCE_ECHO &&
           report->pid == 0;
}

static size_t drop_unit_echoes(struct kept_report *reports, size_t count)
{
    size_t end = 0;
    for (size_t i = 0; i < count; i++) {
        bool is_told = false;
        for (size_t j = i - MIN(i, COPIES_TRIED); j < MIN(count, i + COPIES_TRIED); j++)
            is_told |= is_unit_echo(&reports[i]) && reports[j].killer == LOG_KILLER_OOM &&
                       reports[j].evidence != EVIDENCE_NONE && reports[j].pid > 0 &&
                       (!have_dates(&reports[i], &reports[j]) ||
                        distance(reports[i].date_ns, reports[j].date_ns) <= SAME_KILL_NS);
        reports[i].start_ns = is_told ? NEVER_NS : reports[i].start_ns;
    }
    for (size_t i = 0; i < count; i++)
        if (reports[i].start_ns != NEVER_NS)
            reports[end++] = reports[i];
    return end;
}

// The uptime is the finer clock, unless the dates show that it is another boot's.
static uint64_t step_ns(const struct kept_report *from, const struct kept_report *to,
                        uint64_t interval_ns)
{
    bool have_uptimes = from->has_uptime && to->has_uptime;
    bool is_later = have_uptimes && to->uptime_ns >= from->uptime_ns;
    uint64_t by_uptime = is_later ? to->uptime_ns - from->uptime_ns : to->uptime_ns;
    if (!have_dates(from, to) || to->date_ns < from->date_ns)
        return have_uptimes ? by_uptime : interval_ns;
    uint64_t by_date = to->date_ns - from->date_ns;
    return is_later && distance(by_uptime, by_date) <= SAME_MOMENT_NS ? by_uptime : by_date;
}

static void space_out(struct kept_report *reports, size_t count, uint64_t first_ns,
                      uint64_t interval_ns)
{
    reports[0].start_ns = first_ns;
    for (size_t i = 1; i < count; i++) {
        uint64_t step = step_ns(&reports[i - 1], &reports[i], interval_ns);
        reports[i].start_ns = time_after(reports[i - 1].start_ns, step);
    }
}

// Among samples that count from the boot. A kill from an earlier boot comes before them all.
static void place_after_boot(struct kept_report *reports, size_t count, uint64_t boot_ns)
{
    for (size_t i = 0; i < count; i++) {
        struct kept_report *report = &reports[i];
        bool is_dated = report->date_ns > 0 && boot_ns > 0;
        if (report->has_uptime &&
            (!is_dated || distance(report->date_ns, boot_ns + report->uptime_ns) < MOST_ZONE_NS))
            report->start_ns = report->uptime_ns;
        else
            report->start_ns = is_dated ? report->date_ns - MIN(report->date_ns, boot_ns) : 0;
        if (i > 0)
            report->start_ns = MAX(report->start_ns, reports[i - 1].start_ns);
    }
}

int kill_logs_order(struct import *import, struct kill_logs *logs)
{
    struct kept_report *reports = logs->reports.items;
    if (logs->reports.count == 0)
        return 0;
    size_t count = drop_copies(reports, logs->reports.count);
    qsort(reports, count, sizeof *reports, compare_places);
    fill_dates(reports, count, import->boot_date_ns);
    bool all_dated = true;
    for (size_t i = 0; i < count; i++) {
        all_dated &= reports[i].date_ns > 0;
        reports[i].start_ns = reports[i].date_ns;
    }
    if (all_dated)
        qsort(reports, count, sizeof *reports, compare_starts);
    logs->reports.count = count = drop_unit_echoes(reports, count);

    bool by_date = import->clock == CLOCK_OF_DATES || !reports[0].has_uptime;
    bool has_roots = import->last_root_ns != NEVER_NS;
    if (has_roots && import->clock == CLOCK_OF_UPTIME)
        place_after_boot(reports, count, import->boot_date_ns);
    else
        space_out(reports, count, by_date && all_dated ? reports[0].date_ns : reports[0].uptime_ns,
                  import_interval_ns(import));
    if (!has_roots)
        return all_dated || reports[0].has_uptime || import->clock == CLOCK_OF_DATES
                   ? import_use_clock(import,
                                      by_date && all_dated ? CLOCK_OF_DATES : CLOCK_OF_UPTIME,
                                      logs->first_name)
                   : 0;

    // The logs in an archive were written before its last /proc, whatever their zone. Those without
    // dates come just before it.
    uint64_t last_ns = reports[count - 1].start_ns;
    bool is_adrift = import->clock == CLOCK_OF_DATES && !all_dated;
    if (is_adrift || (!logs->has_bare_log && last_ns > import->last_root_ns))
        for (size_t i = 0; i < count; i++)
            reports[i].start_ns =
                import->last_root_ns - MIN(import->last_root_ns, last_ns - reports[i].start_ns);
    return 0;
}
