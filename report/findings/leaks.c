// What leaks, how fast, where it goes, and when it will reach a limit.
#include "history/amount.h"
#include "report/findings/sections.h"

#include <inttypes.h>
#include <stdlib.h>

#define FURTHEST_FORECAST_S (30 * 24 * 3600.0)
#define LARGE_GROWTH (128 * (int64_t)MIB)

struct leaker {
    const struct subject *subject;
    const struct leak *leak;           // its weightiest that no other subject tells better
    int64_t bytes;                     // of the largest such
    const struct process_summary *row; // NULL unless it is a process
    size_t rank;
    uint64_t likes; // processes of its name with the same leak, itself included
};

typedef LIST(struct leaker) leaker_list;

struct forecasts {
    struct forecast {
        const struct subject *of;
        double seconds;
    } items[FINDINGS_OF_A_KIND];
    size_t count;
};

static int64_t leaked_bytes(const struct leak *leak)
{
    return metric_is_bytes(leak->metric) ? leak->growth.amount : 0;
}

// Ever more processes are the cause of the memory that they take.
static int64_t weight_of(const struct leak *leak)
{
    return leak->metric == METRIC_PROCESSES ? INT64_MAX : leaked_bytes(leak);
}

static int add_leaker(leaker_list *leakers, const struct subject *subject,
                      const struct process_summary *row)
{
    struct leaker leaker = {.subject = subject, .row = row, .rank = leakers->count, .likes = 1};
    for (size_t i = 0; i < subject->verdict.leaks.count; i++) {
        const struct leak *leak = &subject->verdict.leaks.items[i];
        if (leak->told_by)
            continue;
        if (!leaker.leak || weight_of(leak) > weight_of(leaker.leak))
            leaker.leak = leak;
        leaker.bytes = MAX(leaker.bytes, leaked_bytes(leak));
    }
    return leaker.leak ? LIST_PUSH(leakers, leaker) : 0;
}

static int worst_first(const void *a, const void *b)
{
    const struct leaker *left = a;
    const struct leaker *right = b;
    int order = ORDER_DESCENDING(left->bytes, right->bytes);
    return order ? order : ORDER_DESCENDING(right->rank, left->rank);
}

static int list_leakers(const struct summary *summary, leaker_list *leakers)
{
    int result = 0;
    for (size_t i = 0; i < summary->leak_count && result == 0; i++)
        result = add_leaker(leakers, &summary->processes.items[i].process->subject,
                            &summary->processes.items[i]);
    for (size_t i = 0; i < summary->groups.count && result == 0; i++)
        result = add_leaker(leakers, &summary->groups.items[i]->subject, NULL);
    if (result == 0)
        result = add_leaker(leakers, &summary->history->machine.subject, NULL);
    if (leakers->count > 0)
        qsort(leakers->items, leakers->count, sizeof *leakers->items, worst_first);
    return result;
}

static bool goes_on(const struct leaker *leaker)
{
    return leaker->row ? leaker->row->process->fate == FATE_RUNNING : !leaker->leak->until_kill;
}

static bool are_alike(const struct leaker *a, const struct leaker *b)
{
    return a->row && b->row && a->leak->metric == b->leak->metric && goes_on(a) == goes_on(b) &&
           slice_equals(buffer_slice(&a->subject->name), buffer_slice(&b->subject->name));
}

static const char *what_leaks(const struct leak *leak)
{
    if (strcmp(leak->kind, "swap") == 0)
        return "memory that goes to swap";
    if (leak->metric == METRIC_PRIVATE && !leak->also_swap)
        return metric_table[METRIC_RSS_ANON].label;
    return leak->metric == METRIC_MEMORY ? "memory" : metric_table[leak->metric].label;
}

static void say_whereabouts(struct finding_writer *writer, const struct leak *leak)
{
    if (leak->newcomers.size > 0)
        finding_say(writer, " They are named %s.", SHOWN(leak->newcomers));
    else if (leak->file.size > 0 && !metric_is_bytes(leak->metric))
        finding_say(writer, " What it keeps opening is %s.", SHOWN(leak->file));
    else if (leak->file.size > 0 && leak->holder)
        finding_say(writer, " It is in %s, which %s has open.", SHOWN(leak->file),
                    shown_subject(leak->holder).text);
    else if (leak->file.size > 0)
        finding_say(writer, " It is in %s.", SHOWN(leak->file));
    else if (leak->mount.size > 0)
        finding_say(writer, " It is in files under the tmpfs %s.", SHOWN(leak->mount));
    else if (!writer->history->manifest.fds &&
             (leak->metric == METRIC_MACHINE_SHMEM || leak->metric == METRIC_CGROUP_SHMEM))
        finding_say(writer, " If it is in a memfd or an open file, --fds names the holder.");
}

static void say_mapping(struct finding_writer *writer, const struct leaker *leaker)
{
    if (!leaker->row || leaker->row->mappings.count == 0 || leaked_bytes(leaker->leak) == 0)
        return;
    const struct mapping_change *mapping = &leaker->row->mappings.items[0];
    if (mapping->after - mapping->before >= leaked_bytes(leaker->leak) / 4)
        finding_say(writer, " The mapping that grew most is %s, by %s.", SHOWN(mapping->path),
                    SIZE_TEXT(mapping->after - mapping->before));
}

// Of the limit with the least room left, of those around it. A limit is not given a later time
// than one that was told already.
static void say_forecast(struct finding_writer *writer, const struct leaker *leaker,
                         struct forecasts *told)
{
    const struct subject *nearest = &writer->history->machine.subject;
    const struct group *cgroup = leaker->row ? leaker->row->process->cgroup : NULL;
    if (leaker->subject->kind == SUBJECT_CGROUP)
        cgroup = (const struct group *)leaker->subject;
    int64_t room = subject_has(nearest, METRIC_MEMORY)
                       ? subject_last(nearest, METRIC_LIMIT) - subject_last(nearest, METRIC_MEMORY)
                       : INT64_MAX;
    for (; cgroup; cgroup = cgroup->parent) {
        if (subject_last(&cgroup->subject, METRIC_CGROUP_HIGH) > 0)
            return; // it will be slowed down first
        int64_t limit = subject_last(&cgroup->subject, METRIC_LIMIT);
        if (limit > 0 && limit - subject_last(&cgroup->subject, METRIC_MEMORY) < room) {
            nearest = &cgroup->subject;
            room = limit - subject_last(nearest, METRIC_MEMORY);
        }
    }
    const struct leak *leak = leaker->leak;
    if (!goes_on(leaker) || leaked_bytes(leak) == 0 || leak->growth.per_s <= 0 || room <= 0 ||
        leak->metric == METRIC_HUGETLB || leak->metric == METRIC_GPU)
        return;
    double seconds = (double)room / (leak->growth.per_s * (double)leaker->likes);
    for (size_t i = 0; i < told->count; i++)
        if (told->items[i].of == nearest && told->items[i].seconds <= seconds)
            return;
    if (seconds >= FURTHEST_FORECAST_S)
        return;
    assert(told->count < COUNT_OF(told->items));
    told->items[told->count++] = (struct forecast){nearest, seconds};
    finding_say(writer, " At that rate %s is full, at %s, about %s after the %s ends.",
                shown_subject(nearest).text, SIZE_TEXT(subject_last(nearest, METRIC_LIMIT)),
                DURATION_TEXT(MAX((uint64_t)seconds, 1) * NS_PER_S),
                writer->history->has_origin ? "window" : "recording");
}

static void say_doubt(struct finding_writer *writer, enum look_alike doubt)
{
    static const char *const doubts[] = {
        [LOOK_ALIKE_LAZY_FREE] = "Pages given back with MADV_FREE would look the same; --pss tells",
        [LOOK_ALIKE_SHARED_SEGMENT] =
            "Touching a shared segment of fixed size would look the same; --pss and --fds tell",
        [LOOK_ALIKE_PAGE_CACHE] = "Clean pages of mapped files would look the same; --maps tells",
    };
    if (doubt != LOOK_ALIKE_NONE)
        finding_say(writer, " %s.", doubts[doubt]);
}

static void suggest_for_process(struct finding_writer *writer, const struct leaker *leaker)
{
    const struct process_history *process = leaker->row->process;
    enum metric metric = leaker->leak->metric;
    if ((metric == METRIC_FDS || metric == METRIC_MEMFD) &&
        finding_suggest_on_input(writer, "exec")) {
        finding_suggest_time(writer, "--at", process->subject.span.end_ns);
        finding_suggest(writer, "-- ls -l /proc/%" PRId32 "/fd", process->pid);
    } else if (metric == METRIC_ZOMBIES) {
        finding_suggest(writer, "ps -o pid,stat,lstart,comm --ppid %" PRId32, process->pid);
    } else if (metric == METRIC_THREADS) {
        finding_suggest(writer, "ps -L -o tid,stat,wchan,comm -p %" PRId32, process->pid);
    } else if (process->mappings.count > 0 && finding_suggest_on_input(writer, "diff")) {
        finding_suggest(writer, "--pid %" PRId32, process->pid);
    } else if (process_history_name(process).size > 0) {
        finding_suggest(writer, "proctape record -s leak.tar.zst --fds%s",
                        metric == METRIC_GPU ? " --gpu" : "");
        static const char *const options[] = {"--name", "--pss", "--maps"};
        for (size_t i = 0; i < COUNT_OF(options); i++) {
            finding_suggest(writer, "%s", options[i]);
            finding_suggest_word(writer, process_history_name(process));
        }
    }
}

static void suggest_next(struct finding_writer *writer, const struct leaker *leaker)
{
    const struct leak *leak = leaker->leak;
    if (leaker->row)
        suggest_for_process(writer, leaker);
    else if (leak->mount.size > 0 && leak->file.size == 0)
        finding_suggest_largest_files(writer, leak->mount);
    else if (strcmp(leak->kind, "sockets") == 0)
        finding_suggest(writer, "sudo ss -tuamp");
    else if (strcmp(leak->kind, "slab") == 0 || strcmp(leak->kind, "kernel") == 0)
        finding_suggest(writer, "sudo slabtop -o -s c");
    else if (strcmp(leak->kind, "dmabuf") == 0)
        finding_suggest(writer, "sudo cat /sys/kernel/debug/dma_buf/bufinfo");
    else if (strcmp(leak->kind, "shmem") == 0 && leak->file.size == 0)
        finding_suggest(writer, "df -h -t tmpfs; ipcs -m");
    else
        finding_suggest_moment(writer, leak->growth.end_ns);
}

static void say_leak(struct finding_writer *writer, const struct leaker *leaker,
                     struct forecasts *forecasts)
{
    const struct subject *subject = leaker->subject;
    const struct leak *leak = leaker->leak;
    const struct process_history *process = subject_process(subject);
    static const char *const verbs[3][2] = {
        {"kept gaining", "keeps gaining"}, {"leaked", "leaks"}, {"filled with", "is filling with"}};
    bool is_vessel = subject->kind == SUBJECT_CGROUP || subject->kind == SUBJECT_MACHINE;
    finding_begin(writer, FINDING_LEAK);
    finding_set_time(writer, leak->growth.start_ns);
    finding_set_subject(writer, subject);

    finding_say_subject(writer, subject);
    if (process && process->cgroup && process->cgroup->parent)
        finding_say(writer, " in %s", shown_subject(&process->cgroup->subject).text);
    finding_say(writer, " %s %s at %s: %s%s.",
                verbs[metric_is_bytes(leak->metric) ? 1 + is_vessel : 0][goes_on(leaker)],
                what_leaks(leak),
                words_for_rate(leak->growth.per_s, metric_is_bytes(leak->metric)).text,
                words_for_change(leak->metric, leak->growth.amount).text,
                shown_time(writer->history, "since", leak->growth.start_ns).text);
    if (leaker->likes > 1)
        finding_say(writer, " So %s %" PRIu64 " more of that name.",
                    goes_on(leaker) ? (leaker->likes > 2 ? "do" : "does") : "did",
                    leaker->likes - 1);
    say_whereabouts(writer, leak);
    say_mapping(writer, leaker);
    for (size_t i = 0; i < subject->verdict.leaks.count; i++) {
        const struct leak *other = &subject->verdict.leaks.items[i];
        if (other == leak || other->told_by)
            continue;
        finding_say(writer, " Also %s: %s.", what_leaks(other),
                    words_for_change(other->metric, other->growth.amount).text);
        say_whereabouts(writer, other);
    }
    if (process && process->lost_in_reboot)
        finding_say(writer, " It ran until the reboot.");
    else if (process && process->fate == FATE_EXITED)
        finding_say(writer, " It exited %s in.",
                    words_for_moment(writer->history, process_history_end_ns(process)).text);
    say_forecast(writer, leaker, forecasts);
    say_doubt(writer, leak->doubt);
    suggest_next(writer, leaker);
}

void findings_add_leaks(struct finding_writer *writer)
{
    leaker_list leakers = {0};
    struct forecasts forecasts = {0};
    finding_keep_error(writer, list_leakers(writer->summary, &leakers));
    size_t told = 0;
    for (size_t i = 0; i < leakers.count && told < FINDINGS_OF_A_KIND; i++) {
        struct leaker *leaker = &leakers.items[i];
        if (leaker->likes == 0)
            continue;
        for (size_t j = i + 1; j < leakers.count; j++) {
            if (are_alike(leaker, &leakers.items[j])) {
                leakers.items[j].likes = 0;
                leaker->likes++;
            }
        }
        say_leak(writer, leaker, &forecasts);
        told++;
    }
    free(leakers.items);
}

// Mapped files and shared segments can grow in RSS and take no memory.
static bool is_large_growth(const struct process_history *process, enum metric metric)
{
    const struct metric_history *course = process_metric(process, metric);
    int64_t grew = course->last - course->first;
    if (metric == METRIC_PRIVATE)
        grew -= subject_change(&process->subject, METRIC_LAZY_FREE);
    return metric_table[metric].leak.kind && metric_is_bytes(metric) && metric != METRIC_RSS_FILE &&
           metric != METRIC_RSS_SHMEM && metric != METRIC_MEMORY &&
           grew >= MAX(LARGE_GROWTH, course->first / 2);
}

void findings_add_growth(struct finding_writer *writer)
{
    if (writer->summary->any_judged || writer->summary->is_log)
        return;
    size_t told = 0;
    for (size_t i = 0; i < writer->summary->processes.count && told < FINDINGS_OF_A_KIND; i++) {
        const struct process_history *process = writer->summary->processes.items[i].process;
        if (!process->at_start || process->born_within || process->fate != FATE_RUNNING)
            continue;
        for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
            if (!is_large_growth(process, metric))
                continue;
            const struct metric_history *course = process_metric(process, metric);
            told++;
            finding_begin(writer, FINDING_GROWTH);
            finding_set_subject(writer, &process->subject);
            finding_say(writer,
                        "%s grew from %s to %s of %s; its RSS is %s. There are too few samples to "
                        "tell whether that is a leak.",
                        shown_subject(&process->subject).text, SIZE_TEXT(course->first),
                        SIZE_TEXT(course->last), metric_table[metric].label,
                        SIZE_TEXT(subject_last(&process->subject, METRIC_RSS)));
            finding_suggest(writer, "proctape record -s run.tar.zst --duration 10m");
        }
    }
}
