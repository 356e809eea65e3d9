// What happened to the recording itself, and what it leaves in doubt.
#include "history/amount.h"
#include "report/findings/sections.h"

#include <inttypes.h>

#define LONG_GAP_INTERVALS 5
#define REBOOTS_TOLD 3

void findings_add_input_limits(struct finding_writer *writer)
{
    const struct history *history = writer->history;
    const struct summary *summary = writer->summary;
    bool has_kills = history->kills.entries.count > 0;
    if (summary->is_log && !has_kills) {
        finding_begin(writer, FINDING_NO_EVIDENCE);
        if (summary->peaks.count == 0) {
            finding_say(writer, "This log tells of no kill for memory. A kill before a reboot is "
                                "in the log of that boot.");
            finding_suggest(writer, "journalctl -b -1 | proctape report -");
        } else {
            const struct process_history *largest = summary->peaks.places[0].item;
            finding_say(writer,
                        "This log tells of no kill, but memory ran out: it has a report of the OOM "
                        "killer that names no victim, and may be cut. The largest process in it "
                        "is %s, with %s.",
                        shown_subject(&largest->subject).text,
                        SIZE_TEXT(summary->peaks.places[0].score));
        }
    } else if (history->span.samples == 0 && !history->has_memory_events && !has_kills &&
               history->finished && !history->is_damaged) {
        finding_begin(writer, FINDING_NO_EVIDENCE);
        finding_say(writer, "This input has no memory events and no samples, so it says nothing "
                            "of memory. A trace needs kmem/rss_stat and oom/mark_victim.");
        finding_suggest(writer, "sudo proctape record -s run.tar.zst --ftrace memory");
    }
    if (history->is_damaged) {
        finding_begin(writer, FINDING_DAMAGED);
        finding_set_time(writer, history->span.end_ns);
        finding_say(writer,
                    "The input is damaged. This report has what could be read, which "
                    "ends %s in.",
                    words_for_moment(history, history->span.end_ns).text);
    }
}

static void say_last_minutes(struct finding_writer *writer, const struct reboot *reboot)
{
    uint64_t length_ns = time_since(reboot->from_ns, reboot->last_sample_ns);
    bool was_short = reboot->has_memory && reboot->used >= reboot->total - reboot->total / 10;
    bool was_stalled = reboot->stalled_ns > (int64_t)MAX(length_ns / 20, NS_PER_S);
    if (reboot->has_memory)
        finding_say(writer, " %s: in its last %s, use went from %s to %s of %s",
                    was_short || was_stalled ? "It was short of memory"
                                             : "Memory was not short when it was last seen",
                    DURATION_TEXT(length_ns), SIZE_TEXT(reboot->used_before),
                    SIZE_TEXT(reboot->used), SIZE_TEXT(reboot->total));
    if (reboot->has_memory && reboot->swap_used > 0)
        finding_say(writer, ", with %s in swap", SIZE_TEXT(reboot->swap_used));
    if (reboot->has_memory && was_stalled)
        finding_say(writer, ", and processes waited for memory for %s",
                    DURATION_TEXT(reboot->stalled_ns));
    if (reboot->has_memory)
        finding_say(writer, ".");
    if (reboot->most_grown && reboot->grew > reboot->total / 20) {
        finding_set_subject(writer, &reboot->most_grown->subject);
        finding_say(writer, " %s grew most then, by %s.",
                    shown_subject(&reboot->most_grown->subject).text, SIZE_TEXT(reboot->grew));
    } else if (was_short && reboot->largest[0]) {
        finding_say(writer, " The largest process was %s, with %s.",
                    shown_subject(&reboot->largest[0]->subject).text,
                    SIZE_TEXT(subject_last(&reboot->largest[0]->subject, METRIC_MEMORY)));
    }
}

void findings_add_reboots(struct finding_writer *writer)
{
    const struct history *history = writer->history;
    for (size_t told = 0; told < MIN(history->reboots.count, REBOOTS_TOLD); told++) {
        const struct reboot *reboot = &history->reboots.items[history->reboots.count - 1 - told];
        finding_begin(writer, FINDING_REBOOT);
        finding_set_time(writer, reboot->last_sample_ns);
        finding_say(writer, "The machine was rebooted after the sample%s.",
                    shown_time(history, "at", reboot->last_sample_ns).text);
        say_last_minutes(writer, reboot);
        if (told + 1 == REBOOTS_TOLD && history->reboots.count > REBOOTS_TOLD)
            finding_say(writer, " There were earlier reboots too.");
        finding_suggest_moment(writer, reboot->last_sample_ns);
    }
}

// Any gap with such a cause is worth telling, however short.
static bool is_failure(enum gap_cause cause)
{
    return cause == GAP_DISK_FULL || cause == GAP_NO_RESOURCES || cause == GAP_MISSING_FRAMES;
}

static const char *explain_gap(const struct gap *gap)
{
    static const char *const reasons[GAP_CAUSE_COUNT] = {
        [GAP_STARVED] = "the recorder got no CPU or no memory",
        [GAP_STOPPED] = "the recorder was stopped or frozen",
        [GAP_SUSPENDED] = "the machine slept",
        [GAP_SLOW_SAMPLE] = "one sample took that long",
        [GAP_SLOW_OUTPUT] = "the recorder's output blocked",
        [GAP_DISK_FULL] = "the disk was full",
        [GAP_NO_RESOURCES] = "the machine was out of memory or of open files",
        [GAP_RESTART] = "no recorder was running",
        [GAP_MISSING_FRAMES] = "that part of the recording is missing",
    };
    return reasons[gap->cause];
}

void findings_add_gaps(struct finding_writer *writer)
{
    const struct history *history = writer->history;
    uint64_t least_ns = MAX(LONG_GAP_NS, LONG_GAP_INTERVALS * history->manifest.interval_ns);
    const struct gap *longest = NULL;
    uint64_t count = 0;
    uint64_t total_ns = 0;
    for (size_t i = 0; i < history->timeline.gaps.count; i++) {
        const struct gap *gap = &history->timeline.gaps.items[i];
        uint64_t length_ns = time_since(gap->from_ns, gap->to_ns);
        if (gap->cause == GAP_REBOOT || (length_ns < least_ns && !is_failure(gap->cause)))
            continue;
        count++;
        total_ns += length_ns;
        if (!longest || length_ns > time_since(longest->from_ns, longest->to_ns))
            longest = gap;
    }
    if (!longest)
        return;
    const char *reason = explain_gap(longest);
    finding_begin(writer, FINDING_GAP);
    finding_set_time(writer, longest->from_ns);
    finding_say(writer, "There are no samples for %s%s%s%s.",
                DURATION_TEXT(time_since(longest->from_ns, longest->to_ns)),
                shown_time(history, "from", longest->from_ns).text, reason ? ", because " : "",
                reason ? reason : "");
    if (count > 1)
        finding_say(writer, " That is the longest of %" PRIu64 " such gaps, of %s in all.", count,
                    DURATION_TEXT(total_ns));
}

void findings_add_doubts(struct finding_writer *writer)
{
    static const char *const doubts[] = {
        [AVAILABLE_ZERO] = "MemAvailable is 0 though memory is free, so the machine's use is "
                           "estimated from MemFree and the caches.",
        [AVAILABLE_ABOVE_TOTAL] = "MemAvailable is above MemTotal, so the machine's use is "
                                  "estimated from MemFree and the caches.",
        [AVAILABLE_UNUSABLE] = "The figures in meminfo contradict each other, so the machine's "
                               "use is not known.",
    };
    const struct history *history = writer->history;
    if (doubts[history->machine.doubt]) {
        finding_begin(writer, FINDING_DOUBT);
        finding_say(writer, "%s", doubts[history->machine.doubt]);
    }
    if (history->kills.unattributed_nearby > 0) {
        finding_begin(writer, FINDING_DOUBT);
        finding_set_time(writer, history->kills.unattributed_nearby_ns);
        finding_say(writer,
                    "A process in the command's cgroup was killed for memory%s. It may have been a "
                    "descendant that no sample saw; --ftrace memory would tell.",
                    shown_time(history, "at", history->kills.unattributed_nearby_ns).text);
        finding_suggest(writer, "sudo dmesg | proctape report -");
    }
}
