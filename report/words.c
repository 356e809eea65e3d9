#include "report/words.h"

#include "history/amount.h"
#include "history/group/label.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <time.h>

#define SHOWN_END_BYTES ((size_t)128) // kept of each end of a long text

struct words words_for_size_change(int64_t bytes)
{
    struct words out;
    snprintf(out.text, sizeof out.text, "%s%s", bytes > 0 ? "+" : "", SIZE_TEXT(bytes));
    return out;
}

struct words words_for_change(enum metric metric, int64_t value)
{
    if (metric_is_bytes(metric))
        return words_for_size_change(value);
    struct words out;
    snprintf(out.text, sizeof out.text, "%+" PRId64, value);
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

struct words words_for_clock(uint64_t realtime_ns)
{
    struct words out = {""};
    time_t seconds = (time_t)(realtime_ns / NS_PER_S);
    struct tm date;
    if (!localtime_r(&seconds, &date) ||
        strftime(out.text, sizeof out.text, "%Y-%m-%d %H:%M:%S %Z", &date) == 0)
        out.text[0] = '\0';
    return out;
}

struct words words_for_signal(int32_t signal)
{
    // Those whose numbers are the same on every architecture.
    static const char *const names[] = {
        [1] = "SIGHUP",   [2] = "SIGINT",   [3] = "SIGQUIT",  [4] = "SIGILL",
        [5] = "SIGTRAP",  [6] = "SIGABRT",  [8] = "SIGFPE",   [9] = "SIGKILL",
        [11] = "SIGSEGV", [13] = "SIGPIPE", [14] = "SIGALRM", [15] = "SIGTERM",
    };
    struct words out;
    if ((uint32_t)signal < COUNT_OF(names) && names[signal])
        snprintf(out.text, sizeof out.text, "%s", names[signal]);
    else
        snprintf(out.text, sizeof out.text, "signal %" PRId32, signal);
    return out;
}

static void shown_append(struct shown *shown, struct slice bytes)
{
    size_t size = strlen(shown->text);
    for (size_t i = 0; i < bytes.size && size + 1 < sizeof shown->text; i++)
        shown->text[size++] = (char)(bytes.data[i] ? bytes.data[i] : ' ');
    shown->text[size] = '\0';
}

static void shown_append_cut(struct shown *shown, struct slice bytes)
{
    if (bytes.size > 2 * SHOWN_END_BYTES) {
        shown_append(shown, (struct slice){bytes.data, SHOWN_END_BYTES});
        shown_append(shown, SLICE("..."));
        bytes = (struct slice){bytes.data + bytes.size - SHOWN_END_BYTES, SHOWN_END_BYTES};
    }
    shown_append(shown, bytes);
}

struct shown shown_text(struct slice bytes)
{
    struct shown out = {""};
    shown_append_cut(&out, bytes);
    return out;
}

struct shown shown_process(const struct process_label *process)
{
    struct shown out = shown_text(process_label_name(process));
    size_t size = process->name_size;
    if (pid_is_real(process->pid))
        snprintf(out.text + size, sizeof out.text - size,
                 size > 0 ? " (pid %" PRId32 ")" : "pid %" PRId32, process->pid);
    return out;
}

struct shown shown_cgroup(struct slice path)
{
    struct shown out = {""};
    CLEANUP(buffer_done) struct buffer label = {0};
    bool has_label = cgroup_label_append(&label, path) == 0 && label.size > 0;
    if (has_label) {
        shown_append_cut(&out, buffer_slice(&label));
        shown_append(&out, SLICE(" ("));
    }
    shown_append(&out, SLICE("cgroup "));
    shown_append_cut(&out, path);
    shown_append(&out, has_label ? SLICE(")") : SLICE(""));
    return out;
}

struct shown shown_subject(const struct subject *subject)
{
    struct slice name = buffer_slice(&subject->name);
    if (subject->kind == SUBJECT_CGROUP)
        return shown_cgroup(name);
    struct shown out = {""};
    if (subject->kind == SUBJECT_PROCESS || subject->kind == SUBJECT_TREE) {
        const struct process_history *process = subject_process(subject);
        struct process_label label = process_label_of(
            process ? process->pid : ((const struct group *)subject)->root_pid, name);
        out = shown_process(&label);
        shown_append(&out, process ? SLICE("") : SLICE(" with its descendants"));
    } else if (subject->kind == SUBJECT_MACHINE) {
        shown_append(&out, SLICE("the machine"));
    } else {
        shown_append(&out, subject->kind == SUBJECT_NAME ? SLICE("the group of processes named ")
                                                         : SLICE("the tmpfs "));
        shown_append_cut(&out, name);
    }
    return out;
}

struct shown shown_time(const struct history *history, const char *preposition, uint64_t ts_ns)
{
    struct shown out = {""};
    uint64_t realtime_ns = history_realtime_ns(history, ts_ns);
    bool has_offset = history_length_ns(history) > 0 || history->has_origin;
    bool is_of_log = history->manifest.foreign &&
                     history->kills.sources & BIT(KILL_SOURCE_USER_LOG); // which began anywhere
    if (realtime_ns && has_offset && !is_of_log)
        snprintf(out.text, sizeof out.text, " %s %s (%s in)", preposition,
                 words_for_clock(realtime_ns).text, words_for_moment(history, ts_ns).text);
    else if (realtime_ns)
        snprintf(out.text, sizeof out.text, " %s %s", preposition,
                 words_for_clock(realtime_ns).text);
    else if (has_offset && history_offset_ns(history, ts_ns) < NS_PER_MS)
        snprintf(out.text, sizeof out.text, " %s the start", preposition);
    else if (has_offset)
        snprintf(out.text, sizeof out.text, " %s %s in", preposition,
                 words_for_moment(history, ts_ns).text);
    return out;
}
