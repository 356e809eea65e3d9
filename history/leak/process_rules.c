// What tells a process's leak from growth of the same shape that does no harm.
#include "history/amount.h"
#include "history/history.h"
#include "history/leak/judge.h"

#include <stdlib.h>

#define BRIEF_NS (60 * NS_PER_S)
#define LONGEST_JOB_NS (600 * NS_PER_S)
#define BUSY_PERCENT 50
#define TRIFLE_BYTES (2 * (int64_t)MIB)
#define LEAST_PEERS 2
#define OUTLIVES_PEERS_BY 4

// A page table maps 512 times its size, if it is full.
#define PAGE_TABLES_OF_RESIDENT 128

// A compiler grows until it is done, and that is no leak.
static bool is_job(const struct history *history, const struct process_history *process)
{
    uint64_t recording_ns = history_length_ns(history);
    uint64_t life_ns = time_since(process->subject.span.start_ns, process->subject.span.end_ns);
    bool has_exited = process->fate == FATE_EXITED && !process->lost_in_reboot;
    if (has_exited && life_ns < MIN(BRIEF_NS, recording_ns / 10))
        return true;
    if (process_history_was_killed(process) || !(has_exited || process->born_within))
        return false;
    if (process_history_cpu_percent(process) >= BUSY_PERCENT &&
        life_ns < MIN(BRIEF_NS, recording_ns / 2))
        return true;

    const struct group *name = process->name_group;
    if (!name || life_ns >= MIN(LONGEST_JOB_NS, recording_ns / 4 * 3))
        return false;
    uint64_t finished = name->ended - MIN(name->ended, name->killed + has_exited);
    return finished >= LEAST_PEERS && name->killed == 0 &&
           life_ns / OUTLIVES_PEERS_BY <= name->longest_life_ns;
}

// A tool that ran for a moment of the recording, and gave back the little that it had grown.
static bool is_trifle(const struct history *history, const struct process_history *process,
                      const struct leak *leak)
{
    struct time_span span = process->subject.span;
    return process->fate == FATE_EXITED && !process->is_command &&
           span.start_ns > history->span.start_ns + NS_PER_S &&
           time_since(span.start_ns, span.end_ns) < BRIEF_NS && metric_is_bytes(leak->metric) &&
           leak->growth.amount < TRIFLE_BYTES;
}

// What a rule makes of a leak.
struct ruling {
    enum {
        STANDS,
        IS_LOOK_ALIKE,
        FOLLOWS_OTHER_GROWTH
    } outcome;
    enum look_alike look_alike; // if it stands, what it may yet be
};

static const struct ruling certain = {STANDS, LOOK_ALIKE_NONE};

// Without smaps, the figures of its cgroup or the machine still show MADV_FREE pages in the sum.
static struct ruling rule_on_anon(const struct history *history,
                                  const struct process_history *process, const struct leak *leak)
{
    if (subject_has(&process->subject, METRIC_LAZY_FREE))
        return certain;
    const struct group *cgroup = process->cgroup;
    while (cgroup && !subject_has(&cgroup->subject, METRIC_LAZY_FREE))
        cgroup = cgroup->parent;
    const struct subject *around = cgroup ? &cgroup->subject : &history->machine.subject;
    int64_t amount = leak->growth.amount;
    int64_t lazy_free = rise_during(leak, around, METRIC_LAZY_FREE);
    if (subject_has(around, METRIC_LAZY_FREE) && lazy_free < amount / 2)
        return certain;
    // Others' memory can move those figures by a few pages for each CPU.
    bool is_proven = lazy_free >= MAX(amount - amount / 4, 8 * (int64_t)MIB) &&
                     llabs(rise_during(leak, around, METRIC_PRIVATE)) < amount / 2;
    return (struct ruling){is_proven ? IS_LOOK_ALIKE : STANDS, LOOK_ALIKE_LAZY_FREE};
}

static bool stays_in_its_mappings(const struct subject *subject, const struct leak *leak,
                                  enum metric metric)
{
    return subject_has(subject, METRIC_VIRT) &&
           rise_during(leak, subject, METRIC_VIRT) < leak->growth.amount / 2 &&
           subject_at(subject, METRIC_VIRT, leak->growth.start_ns) >=
               subject_at(subject, metric, leak->growth.end_ns);
}

static struct ruling rule_on_shmem(const struct history *history, const struct subject *subject,
                                   const struct leak *leak)
{
    const struct subject *machine = &history->machine.subject;
    bool has_machine = subject_peak(machine, METRIC_MACHINE_SHMEM) > 0;
    int64_t taken = rise_during(leak, machine, METRIC_MACHINE_SHMEM) +
                    MAX(0, rise_during(leak, machine, METRIC_SWAP_USED));
    if (stays_in_its_mappings(subject, leak, leak->metric) ||
        (has_machine && taken < leak->growth.amount / 4))
        return (struct ruling){IS_LOOK_ALIKE, LOOK_ALIKE_SHARED_SEGMENT};
    if (rise_during(leak, subject, METRIC_MEMFD) > leak->growth.amount / 2)
        return (struct ruling){FOLLOWS_OTHER_GROWTH, LOOK_ALIKE_NONE};
    return has_machine && subject_has(subject, METRIC_VIRT)
               ? certain
               : (struct ruling){STANDS, LOOK_ALIKE_SHARED_SEGMENT};
}

// Pages of a shared file may lie so far apart that each needs a table of its own.
static bool tables_follow_pages(const struct subject *subject, const struct leak *leak)
{
    int64_t amount = leak->growth.amount;
    return rise_during(leak, subject, METRIC_MEMORY) / PAGE_TABLES_OF_RESIDENT > amount ||
           rise_during(leak, subject, METRIC_RSS_SHMEM) +
                   rise_during(leak, subject, METRIC_RSS_FILE) >
               amount / 2;
}

static struct ruling rule_on(const struct history *history, const struct process_history *process,
                             const struct leak *leak)
{
    static const struct ruling segment = {IS_LOOK_ALIKE, LOOK_ALIKE_SHARED_SEGMENT};
    static const struct ruling follows = {FOLLOWS_OTHER_GROWTH, LOOK_ALIKE_NONE};
    const struct subject *subject = &process->subject;
    int64_t half = leak->growth.amount / 2;
    switch (leak->metric) {
    case METRIC_PRIVATE:
        return rule_on_anon(history, process, leak);
    case METRIC_MEMORY:
        return (struct ruling){STANDS, LOOK_ALIKE_PAGE_CACHE};
    case METRIC_RSS_FILE:
        return rise_during(leak, subject, METRIC_LOCKED) > half
                   ? certain
                   : (struct ruling){IS_LOOK_ALIKE, LOOK_ALIKE_PAGE_CACHE};
    case METRIC_RSS_SHMEM:
        return rule_on_shmem(history, subject, leak);
    case METRIC_HUGETLB:
        return stays_in_its_mappings(subject, leak, METRIC_HUGETLB) ? segment : certain;
    case METRIC_MEMFD:
        return rise_during(leak, subject, METRIC_RSS_SHMEM) > half &&
                       stays_in_its_mappings(subject, leak, METRIC_RSS_SHMEM)
                   ? segment
                   : certain;
    case METRIC_PAGE_TABLES:
        return tables_follow_pages(subject, leak) ? follows : certain;
    case METRIC_FDS: // any recorder holds some for each process that it watches, up to a bound
        return process_history_is_named_as_recorder(process) ? follows : certain;
    default:
        return certain;
    }
}

static void describe(const struct process_history *process, struct leak *leak)
{
    if (leak->metric == METRIC_FDS)
        leak->file = buffer_slice(&process->files.repeated);
    if (leak->metric == METRIC_MEMFD)
        leak->file = buffer_slice(&process->files.largest_memfd.path);
    if (leak->metric != METRIC_PRIVATE)
        return;
    int64_t swapped = rise_during(leak, &process->subject, METRIC_SWAP);
    int64_t tenth = leak->growth.amount / 10;
    if (swapped > leak->growth.amount - tenth)
        leak->kind = "swap";
    else
        leak->also_swap = swapped > tenth;
}

int judge_process(const struct history *history, struct process_history *process)
{
    struct verdict *verdict = &process->subject.verdict;
    verdict->judged = trend_can_judge(process->subject.span) && !process->is_recorder &&
                      !is_job(history, process);
    int result = leak_judge(history, &process->subject);
    for (size_t i = verdict->leaks.count; i-- > 0 && result == 0;) {
        struct leak *leak = &verdict->leaks.items[i];
        struct ruling ruling = rule_on(history, process, leak);
        leak->doubt = ruling.look_alike;
        describe(process, leak);
        if (ruling.outcome == IS_LOOK_ALIKE)
            result = leak_dismiss(verdict, i, ruling.look_alike);
        else if (ruling.outcome == FOLLOWS_OTHER_GROWTH || is_trifle(history, process, leak))
            leak_drop(verdict, i);
    }
    leak_sum_up(history, &process->subject);
    return result;
}
