#include "fuzz/history_ledger.h"

#include "fuzz/harness.h"

static struct ledger_entry *entry_of(struct ledger *ledger, int32_t pid)
{
    return pid >= 1 && pid <= MODEL_PROCESSES ? &ledger->entries[pid - 1] : NULL;
}

static void enter_thread(struct ledger_entry *entry, int32_t pid, const struct thread *thread)
{
    for (size_t i = 0; i < MODEL_THREADS; i++)
        for (size_t j = 0; j < thread->times.count && model_tid(pid, i) == thread->tid; j++)
            for (size_t frequency = 0; frequency < MODEL_FREQUENCIES; frequency++)
                if (model_khz(frequency) == thread->times.items[j].khz)
                    entry->ticks[i][frequency] = thread->times.items[j].ticks;
}

static void enter_process(struct ledger_entry *entry, const struct process *process)
{
    const struct metric_values *counters = &process->counters;
    REQUIRE((counters->first & ~counters->changed) == 0);
    REQUIRE((counters->changed & ~counters->present) == 0);
    REQUIRE(process->announce || (entry->lives && entry->start_ns == process->key.start_ns));
    entry->lives = true;
    entry->start_ns = process->key.start_ns;
    if (process->announce)
        snprintf(entry->name, sizeof entry->name, "%.*s", (int)process->name.size,
                 process->name.size ? process->name.data : "");

    entry->told &= counters->present;
    for (enum metric counter = 0; counter < PROCESS_METRIC_COUNT; counter++) {
        if (!(counters->changed & BIT(counter)))
            continue;
        bool is_first = counters->first & BIT(counter);
        REQUIRE(is_first == !(entry->told & BIT(counter)));
        REQUIRE(is_first || entry->values[counter] != counters->values[counter]);
        entry->told |= BIT(counter);
        entry->values[counter] = counters->values[counter];
    }
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads)
        enter_thread(entry, process->key.pid, thread);
}

// A total of zero is never reported.
static void check_times(const struct ledger_entry *entry, const struct model_process *process)
{
    for (size_t i = 0; i < MODEL_THREADS; i++) {
        const struct model_thread *thread = &process->threads[i];
        for (size_t j = 0; j < MODEL_FREQUENCIES && thread->start_ticks; j++)
            REQUIRE(thread->ticks[j] == 0 || entry->ticks[i][j] == thread->ticks[j]);
    }
}

static void check(const struct ledger_entry *entry, const struct model_process *process,
                  const struct manifest *manifest)
{
    REQUIRE(entry->lives);
    REQUIRE(entry->start_ns == process->threads[0].start_ticks * NS_PER_S / manifest->ticks_per_s);
    REQUIRE(strcmp(entry->name, process->name) == 0);
    uint64_t decided;
    struct metric_values expected = model_counters(process, manifest, &decided);
    if (manifest->foreign)
        decided &= ~BIT(METRIC_FDS);
    REQUIRE((entry->told & decided) == (expected.present & decided));
    for (enum metric counter = 0; counter < PROCESS_METRIC_COUNT; counter++)
        if (entry->told & decided & BIT(counter))
            REQUIRE(entry->values[counter] == expected.values[counter]);
    if (manifest->time_in_state)
        check_times(entry, process);
}

static int take_sample(void *context, const struct frame_changes *sample)
{
    struct ledger *ledger = context;
    const struct scenario *scenario = ledger->scenario;
    while (scenario->frames[ledger->next_frame].is_aborted)
        ledger->next_frame++;
    const struct model *model = &scenario->frames[ledger->next_frame++].model;

    for (size_t i = 0; i < sample->gone_count; i++) {
        struct ledger_entry *entry = entry_of(ledger, sample->gone[i].pid);
        if (entry) {
            REQUIRE(entry->lives && entry->start_ns == sample->gone[i].start_ns);
            *entry = (struct ledger_entry){0};
        }
    }
    if (sample->frame->kind == FRAME_KEY)
        memset(ledger->entries, 0, sizeof ledger->entries);
    for (size_t i = 0; i < sample->changed_count; i++) {
        const struct process *process = sample->changed[i];
        REQUIRE(i == 0 || sample->changed[i - 1]->key.pid < process->key.pid);
        struct ledger_entry *entry = entry_of(ledger, process->key.pid);
        if (entry)
            enter_process(entry, process);
    }
    for (size_t i = 0; i < MODEL_PROCESSES; i++) {
        const struct model_process *process = &model->processes[i];
        if (process->is_unchecked)
            continue;
        if (process->state == MODEL_ABSENT)
            REQUIRE(!ledger->entries[i].lives);
        else
            check(&ledger->entries[i], process, &scenario->manifest);
    }
    return 0;
}

struct sink ledger_sink(struct ledger *ledger)
{
    return (struct sink){.sample = take_sample, .context = ledger};
}
