#include "cli/top/source.h"

#include "cli/message.h"
#include "cli/read_history.h"
#include "cli/top/times.h"
#include "history/amount.h"
#include "report/summary/summary.h"
#include "report/words.h"
#include "sampler/host.h"

#include <limits.h>
#include <stdio.h>

#define LEAST_INTERVAL_NS (10 * NS_PER_MS)
// Judging takes time for every subject, so a live view does it no more often than this.
#define FINDINGS_PERIOD_NS (3 * NS_PER_S)

void top_source_init(struct top_source *source)
{
    *source = (struct top_source){
        .journal = JOURNAL_INIT(&source->failure),
        .keeper = {.history = &source->history, .journal = &source->journal},
        .top = TOP_INIT(&source->journal),
    };
    source->top.host = source->history.manifest.host;
    source->top.resolve_time = top_resolve_time;
    source->top.context = &source->history;
    plan_set_defaults(&source->plan);
}

void top_source_done(struct top_source *source)
{
    recorder_done(&source->recorder);
    plan_done(&source->plan);
    top_done(&source->top);
    journal_done(&source->journal);
    history_done(&source->history);
}

static int add_finding(struct top *top, const struct finding *finding)
{
    // A live view is always short at first, and says nothing of that.
    if (top->is_live && !finding_is_trouble(finding))
        return 0;
    struct top_event event = {.kind = finding_is_trouble(finding) ? TOP_TROUBLE : TOP_FINDING,
                              .has_time = finding->has_time,
                              .ts_ns = finding->ts_ns,
                              .subject_id = journal_row_id(finding->subject)};
    return top_add_event(top, event, buffer_slice(&finding->text));
}

static int add_gap(struct top *top, const struct gap *gap)
{
    char text[160];
    snprintf(text, sizeof text, "No samples for %s before this one (%s).",
             DURATION_TEXT(time_since(gap->from_ns, gap->to_ns)), gap_cause_names[gap->cause]);
    for (char *joint; (joint = strchr(text, '_'));)
        *joint = ' ';
    struct top_event event = {
        .kind = TOP_GAP, .has_time = true, .from_ns = gap->from_ns, .ts_ns = gap->to_ns};
    return top_add_event(top, event, slice_of(text));
}

static int take_events(struct top_source *source)
{
    const struct history *history = &source->history;
    struct top *top = &source->top;
    CLEANUP(summary_done) struct summary summary = {0};
    int result = summary_build(&summary, history);
    top->start_ns = history->span.start_ns - history_offset_ns(history, history->span.start_ns);
    top_clear_events(top);
    for (size_t i = 0; i < summary.findings.count && result == 0; i++)
        result = add_finding(top, &summary.findings.items[i]);
    for (size_t i = 0; i < history->timeline.gaps.count && result == 0; i++)
        result = add_gap(top, &history->timeline.gaps.items[i]);
    return result;
}

int top_source_read(struct top_source *source, const struct arguments *arguments)
{
    int status = read_history(arguments, arguments->operands.items, arguments->operands.count,
                              journal_keeper_sink(&source->keeper), &source->history);
    if (status != EXIT_DONE && (!history_is_usable(&source->history) || source->journal.error < 0))
        return status;
    int result = take_events(source);
    if (result == 0)
        result = top_go_to_end(&source->top);
    return result < 0 ? message_failure(&source->failure, result) : status;
}

int top_source_go_live(struct top_source *source, const struct arguments *arguments)
{
    struct plan *plan = &source->plan;
    if (!arguments_duration(arguments, "interval", LEAST_INTERVAL_NS, &plan->manifest.interval_ns))
        return EXIT_USAGE;
    int status = plan_read_selection(arguments, plan);
    if (status != EXIT_DONE)
        return status;
    if (arguments_has(arguments, "proc-root")) {
        plan->sampler.proc_root = arguments_text(arguments, "proc-root");
        plan->sampler.sys_root = NULL;
    }
    // This machine's log says nothing of a /proc from elsewhere.
    if (!arguments_has(arguments, "no-kernel-log") && !arguments_has(arguments, "proc-root"))
        plan->sources.kernel_log = KERNEL_LOG_DEVICE;
    plan->sink = journal_keeper_sink(&source->keeper);
    source->top.is_live = source->journal.forgets = true;

    int result = recorder_open(&source->recorder, plan, &source->failure);
    if (result == 0)
        result = top_source_update(source);
    return result < 0 ? message_failure(&source->failure, result) : EXIT_DONE;
}

int top_source_wait_ms(const struct top_source *source)
{
    uint64_t ns = time_since(host_boottime_ns(), source->next_sample_ns);
    return source->top.is_live ? (int)MIN(ns / NS_PER_MS + (ns % NS_PER_MS > 0), INT_MAX) : -1;
}

int top_source_update(struct top_source *source)
{
    uint64_t now_ns = host_boottime_ns();
    if (!source->top.is_live || now_ns < source->next_sample_ns)
        return 0;
    uint64_t interval_ns = MIN(source->plan.manifest.interval_ns, INT64_MAX);
    uint64_t due_ns = source->next_sample_ns ? source->next_sample_ns : now_ns;
    uint64_t skipped = (now_ns - due_ns) / interval_ns;
    source->next_sample_ns = due_ns + (skipped + 1) * interval_ns;

    int result = recorder_sample(&source->recorder, skipped);
    if (result == 0 && now_ns >= source->next_findings_ns) {
        source->next_findings_ns = now_ns + FINDINGS_PERIOD_NS;
        result = history_settle(&source->history);
        if (result == 0)
            result = take_events(source);
    }
    if (result == 0 && journal_is_empty(&source->journal))
        return failure_set(&source->failure, -EIO, "cannot take a sample");
    return result < 0 || source->top.is_paused ? result : top_go_to_end(&source->top);
}
