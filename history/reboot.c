#include "history/reboot.h"

#include "history/amount.h"
#include "history/history.h"
#include "history/top_list.h"

static void name_processes(const struct history *history, struct reboot *reboot)
{
    struct top_list largest = {0};
    struct top_list grown = {0};
    for (size_t i = 0; i < history->processes.list.count; i++) {
        struct process_history *const *slot = &history->processes.list.items[i];
        const struct subject *subject = &(*slot)->subject;
        if (!(*slot)->present || (*slot)->is_recorder)
            continue;
        int64_t bytes = subject_last(subject, METRIC_MEMORY);
        top_list_offer(&largest, slot, bytes);
        top_list_offer(&grown, slot, bytes - subject_at(subject, METRIC_MEMORY, reboot->from_ns));
    }
    for (size_t i = 0; i < MIN(largest.count, REBOOT_LARGEST); i++) {
        struct process_history *const *slot = largest.places[i].item;
        (*slot)->pinned = true;
        reboot->largest[i] = *slot;
    }
    if (grown.count > 0) {
        struct process_history *const *slot = grown.places[0].item;
        (*slot)->pinned = true;
        reboot->most_grown = *slot;
        reboot->grew = grown.places[0].score;
    }
}

int reboot_note(struct history *history)
{
    if (history->reboots.count == HISTORY_MAX_REBOOTS)
        return 0;
    const struct subject *machine = &history->machine.subject;
    uint64_t end_ns = history->last_sample_ns;
    uint64_t from_ns = MAX(history->boot_start_ns, time_since(REBOOT_LAST_MINUTES_NS, end_ns));
    struct reboot reboot = {
        .from_ns = from_ns,
        .last_sample_ns = end_ns,
        .has_memory = subject_has(machine, METRIC_MEMORY),
        .total = subject_last(machine, METRIC_LIMIT),
        .used_before = subject_at(machine, METRIC_MEMORY, from_ns),
        .used = subject_last(machine, METRIC_MEMORY),
        .swap_used = subject_last(machine, METRIC_SWAP_USED),
        .stalled_ns = subject_rise(machine, METRIC_MACHINE_MEMORY_SOME, from_ns, end_ns),
    };
    name_processes(history, &reboot);
    return LIST_PUSH(&history->reboots, reboot);
}
