// Who was killed, when, at which limit, and who or what had taken the memory.
#include "history/amount.h"
#include "report/findings/sections.h"

#include <inttypes.h>

#define NAMES_LISTED 4
#define WORTH_NAMING_FRACTION 20 // of the limit
#define LEAST_RESTARTS 2

// Kills that are told as one: of one program at one limit, or of a whole cgroup.
struct incident {
    const struct kill_entry *first;
    const struct kill_entry *lead; // the one that tells most
    const struct kill_entry *last;
    uint64_t count;
};

static struct slice place_of(const struct kill_entry *entry)
{
    bool is_placed_by_victim = entry->kind == KILL_OOMD || !kill_entry_has_name(entry);
    return buffer_slice(is_placed_by_victim ? &entry->victim_cgroup : &entry->limit_cgroup);
}

static bool is_one_incident(const struct kill_entry *a, const struct kill_entry *b)
{
    return a->kind == b->kind && a->scope == b->scope && a->is_certain == b->is_certain &&
           a->is_group_kill == b->is_group_kill && slice_equals(place_of(a), place_of(b)) &&
           kill_entry_has_name(a) == kill_entry_has_name(b) &&
           (a->is_group_kill ||
            slice_equals(process_label_name(&a->label), process_label_name(&b->label)));
}

// False unless the entry is the first of its incident.
static bool find_incident(const struct kill_log *log, size_t first, struct incident *out)
{
    const struct kill_entry *entry = &log->entries.items[first];
    *out = (struct incident){entry, entry, entry, 0};
    for (size_t i = 0; i < log->entries.count; i++) {
        const struct kill_entry *other = &log->entries.items[i];
        if (!is_one_incident(entry, other))
            continue;
        if (i < first)
            return false;
        out->last = other;
        out->count += other->count;
        if (other->is_group_kill && other->size.bytes > out->lead->size.bytes &&
            time_since(entry->ts_ns, other->ts_ns) < NS_PER_S)
            out->lead = other;
        // A log may be cut, or have been rate limited.
        if (!other->is_group_kill && out->lead->cause.share.bytes == 0 &&
            other->cause.share.bytes > 0)
            out->lead = other;
    }
    return true;
}

static void say_limit(struct finding_writer *writer, const struct kill_entry *entry)
{
    const char *size = entry->limit.known ? " of " : "";
    struct quantity_text limit = {""};
    if (entry->limit.known)
        limit = quantity_format_size(entry->limit.bytes);
    // A killer in user space strikes while there is memory left.
    if (entry->kind == KILL_OOMD && kill_entry_has_name(entry) && entry->victim_cgroup.size > 0)
        finding_say(writer, ", which chose %s",
                    shown_cgroup(buffer_slice(&entry->victim_cgroup)).text);
    else if (entry->kind != KILL_OOM && entry->scope == KILL_SCOPE_MACHINE)
        finding_say(writer, ", when the machine's memory%s%s was low by that killer's measure",
                    size, limit.text);
    else if (entry->scope == KILL_SCOPE_CGROUP && entry->limit_cgroup.size > 0)
        finding_say(writer, ", when %s reached its limit%s%s",
                    shown_cgroup(buffer_slice(&entry->limit_cgroup)).text, size, limit.text);
    else if (entry->scope == KILL_SCOPE_CGROUP)
        finding_say(writer, ", when a cgroup reached its limit%s%s", size, limit.text);
    else if (entry->scope == KILL_SCOPE_MACHINE)
        finding_say(writer, ", when the machine ran out of %s%s%s",
                    entry->limit.known ? "its " : "memory", limit.text,
                    entry->limit.known ? " of memory" : "");
    else if (entry->scope == KILL_SCOPE_NODES)
        finding_say(writer, ", when the NUMA nodes of a cpuset or memory policy ran out");
    else if (entry->scope == KILL_SCOPE_SYSRQ)
        finding_say(writer, ", because somebody asked for a kill with SysRq");
}

static void say_group_victims(struct finding_writer *writer, const struct incident *incident)
{
    const struct kill_log *log = &writer->history->kills;
    const struct kill_entry *listed[NAMES_LISTED + 1] = {incident->lead};
    size_t count = 1;
    for (size_t i = 0; i < log->entries.count && count <= NAMES_LISTED; i++) {
        const struct kill_entry *entry = &log->entries.items[i];
        bool is_new = is_one_incident(entry, incident->lead);
        for (size_t j = 0; j < count && is_new; j++)
            is_new = !slice_equals(process_label_name(&entry->label),
                                   process_label_name(&listed[j]->label));
        if (is_new)
            listed[count++] = entry;
    }
    finding_say(writer, " The victim's whole cgroup went with it: %" PRIu64 " processes",
                incident->count);
    for (size_t i = 1; i < MIN(count, NAMES_LISTED); i++)
        finding_say(writer, "%s%s", i == 1 ? ", among them " : ", ",
                    SHOWN(process_label_name(&listed[i]->label)));
    finding_say(writer, ".");
}

static void say_event(struct finding_writer *writer, const struct incident *incident)
{
    const struct history *history = writer->history;
    const struct kill_entry *entry = incident->lead;
    const char *killer = killer_table[entry->kind].label;
    const char *probably = entry->is_certain ? "" : "probably ";
    struct slice cgroup = buffer_slice(&entry->victim_cgroup);
    bool is_series = incident->count > 1 && !entry->is_group_kill && kill_entry_has_name(entry);
    if (is_series)
        finding_say(writer, "%s was %skilled %s%" PRIu64 " times by %s",
                    SHOWN(process_label_name(&entry->label)), probably,
                    history->kills.unlisted > 0 ? "at least " : "", incident->count, killer);
    else if (kill_entry_has_name(entry))
        finding_say(writer, "%s was %skilled by %s", shown_process(&entry->label).text, probably,
                    killer);
    else if (entry->kind == KILL_OOMD)
        finding_say(writer, "Every process of %s was killed by %s", shown_cgroup(cgroup).text,
                    killer);
    else if (slice_equals(cgroup, buffer_slice(&entry->limit_cgroup)))
        finding_say(writer, "%" PRIu64 " process%s killed by %s", incident->count,
                    incident->count == 1 ? " was" : "es were", killer);
    else
        finding_say(writer, "%" PRIu64 " process%s%s%s %s killed by %s", incident->count,
                    plural(incident->count, "es"), cgroup.size > 0 ? " in " : "",
                    cgroup.size > 0 ? shown_cgroup(cgroup).text : "",
                    incident->count == 1 ? "was" : "were", killer);

    uint64_t first_ns = incident->first->ts_ns;
    bool is_spread = time_since(first_ns, incident->last->ts_ns) >= NS_PER_S;
    finding_say(writer, "%s", shown_time(history, is_spread ? "from" : "at", first_ns).text);
    if (is_spread)
        finding_say(writer, " over %s", DURATION_TEXT(incident->last->ts_ns - first_ns));
    say_limit(writer, entry);
    finding_say(writer, ".");
    if (entry->reason.size > 0)
        finding_say(writer, " Its reason: %s.", SHOWN(buffer_slice(&entry->reason)));
}

static void say_share(struct finding_writer *writer, const struct share *share)
{
    if (share->kind != METRIC_NONE)
        finding_say(writer, "%s", metric_table[share->kind].label);
    else if (share->process_count > 1)
        finding_say(writer, "%" PRIu32 " %s processes", share->process_count,
                    SHOWN(process_label_name(&share->largest)));
    else
        finding_say(writer, "%s", shown_process(&share->largest).text);
}

static void say_place(struct finding_writer *writer, const struct kill_cause *cause)
{
    if (cause->file.size > 0)
        finding_say(writer, ", in %s, which %s had open", SHOWN(buffer_slice(&cause->file)),
                    shown_process(&cause->file_holder).text);
    else if (cause->mount.size > 0)
        finding_say(writer, ", in files under %s", SHOWN(buffer_slice(&cause->mount)));
}

static bool passes_memory_by_swap(const struct kill_entry *entry)
{
    const int64_t *swap = kill_entry_figure(entry, METRIC_MACHINE_SWAP_TOTAL);
    return entry->scope == KILL_SCOPE_MACHINE && entry->limit.known &&
           entry->cause.share.bytes > entry->limit.bytes && swap && *swap > 0;
}

static void say_cause(struct finding_writer *writer, const struct incident *incident)
{
    const struct kill_entry *entry = incident->lead;
    const struct kill_cause *cause = &entry->cause;
    const struct share *share = &cause->share;
    bool is_victim = share->has_victim && share->process_count == 1;
    if (share->bytes > 0) {
        if (is_victim) {
            finding_say(writer, " It had taken the memory itself");
        } else {
            finding_say(writer, cause->is_growth ? " The memory had gone to "
                                                 : " The most memory was held by ");
            say_share(writer, share);
            say_place(writer, cause);
        }
        finding_say(writer, ": %s", SIZE_TEXT(share->bytes));
        if (share->swap > share->bytes / 10 && share->swap <= share->bytes)
            finding_say(writer, ", of which %s in swap", SIZE_TEXT(share->swap));
        else if (passes_memory_by_swap(entry))
            finding_say(writer, ", swap included");
        if (cause->is_growth && share->grew < share->bytes - share->bytes / 20)
            finding_say(writer, ", up %s in %s", SIZE_TEXT(share->grew),
                        DURATION_TEXT(entry->ts_ns - cause->from_ns));
        finding_say(writer, ".");
    }
    if (entry->size.known && !(is_victim && share->bytes > 0))
        finding_say(writer, " %s victim held %s.",
                    incident->count > 1 && !entry->is_group_kill ? "One" : "The",
                    SIZE_TEXT(entry->size.bytes));

    size_t count = 0;
    bool has_figure = share->bytes > 0 || entry->size.known;
    int64_t least = MAX(entry->limit.bytes, share->bytes) / WORTH_NAMING_FRACTION;
    for (; count < KILL_SHARES - 1 && cause->others[count].bytes > least; count++) {
        finding_say(writer, count > 0    ? "; "
                            : has_figure ? " Also in use: "
                                         : " In use before it: ");
        say_share(writer, &cause->others[count]);
        finding_say(writer, ", %s", SIZE_TEXT(cause->others[count].bytes));
    }
    if (count > 0)
        finding_say(writer, ".");
    if (cause->unaccounted > 0)
        finding_say(writer,
                    " %s was in no process and no kind that the kernel lists: look at drivers, "
                    "a balloon, or a cache that could not be freed.",
                    SIZE_TEXT(cause->unaccounted));
}

// In a recording the growth tells the cause, and who asked last is mere chance.
static void say_asker(struct finding_writer *writer, const struct kill_entry *entry)
{
    if (!writer->history->manifest.foreign || entry->asker.name_size == 0 ||
        entry->scope == KILL_SCOPE_SYSRQ)
        return;
    if (entry->asker.pid != 0 && entry->asker.pid == entry->label.pid)
        finding_say(writer, " The request that failed was its own.");
    else
        finding_say(writer, " The request that failed came from %s.",
                    shown_process(&entry->asker).text);
}

static const char *why_log_is_silent(const struct history *history)
{
    const struct manifest *manifest = &history->manifest;
    if (manifest->kernel_log && manifest->inner_pid_namespace)
        return "the kernel's log has the pids of the host, so record there";
    if (manifest->kernel_log)
        return history->has_origin
                   ? "that part of the kernel's log is outside the window, or was lost"
                   : "that part of the kernel's log was lost";
    return manifest->kernel_log_error
               ? "the kernel's log could not be read, which takes root or CAP_SYSLOG on the host"
               : "the kernel's log was not recorded, which proctape record does by default as root";
}

static void say_missing_evidence(struct finding_writer *writer, const struct kill_entry *entry)
{
    if (entry->outer_pid)
        finding_say(writer,
                    " The kernel's log calls it pid %" PRId32 ", in an outer PID namespace.",
                    entry->outer_pid);
    else if (entry->sources & BIT(KILL_SOURCE_KERNEL_LOG))
        finding_say(writer, " The log ends before the line of the kill itself.");
    else if (kill_entry_has_name(entry))
        finding_say(writer, " All that shows is that %s vanished as a kill was counted: %s.",
                    SHOWN(process_label_name(&entry->label)), why_log_is_silent(writer->history));
    else
        finding_say(writer, " Only a counter shows it, with no name: %s.",
                    why_log_is_silent(writer->history));
}

static void suggest_next(struct finding_writer *writer, const struct kill_entry *entry)
{
    const struct history *history = writer->history;
    const struct kill_cause *cause = &entry->cause;
    if (!kill_entry_has_name(entry) && entry->kind == KILL_OOM) {
        finding_suggest(writer, "sudo dmesg | proctape report -");
    } else if (history->manifest.foreign &&
               entry->sources & (BIT(KILL_SOURCE_KERNEL_LOG) | BIT(KILL_SOURCE_USER_LOG))) {
        finding_suggest(writer, "sudo proctape record -s run.tar.zst --keep 1d");
    } else if (cause->mount.size > 0 && cause->file.size == 0) {
        finding_suggest_largest_files(writer, buffer_slice(&cause->mount));
    } else if (finding_suggest_moment(writer, entry->before_ns) && entry->limit_cgroup.size > 0 &&
               group_index_find(&history->groups, SUBJECT_CGROUP,
                                buffer_slice(&entry->limit_cgroup))) {
        finding_suggest(writer, "--cgroup");
        finding_suggest_word(writer, buffer_slice(&entry->limit_cgroup));
    }
}

static void say_signal(struct finding_writer *writer, const struct incident *incident)
{
    const struct kill_entry *entry = incident->lead;
    finding_say(writer, "%s was killed by %s%s", shown_process(&entry->label).text,
                words_for_signal(entry->signal).text,
                shown_time(writer->history, "at", entry->ts_ns).text);
    if (entry->asker.pid && entry->asker.pid != entry->label.pid)
        finding_say(writer, ", sent by %s", shown_process(&entry->asker).text);
    if (incident->count > 1)
        finding_say(writer, ", and so were %" PRIu64 " more of that name", incident->count - 1);
    finding_say(writer, ".");
    if (entry->signal != SIGNAL_KILL)
        return;
    const struct kill_log *log = &writer->history->kills;
    if (kill_log_sees_kills(log) && log->nameless + log->unattributed == 0)
        finding_say(writer,
                    " It was not the kernel's OOM killer: look for a supervisor, a time "
                    "limit or a killer in user space, whose log record --killer-log follows.");
    else
        finding_say(writer, " The recording cannot tell whether the OOM killer sent it.");
}

static void add_incident(struct finding_writer *writer, const struct incident *incident)
{
    const struct kill_entry *entry = incident->lead;
    finding_begin(writer, FINDING_KILL);
    finding_set_time(writer, incident->first->ts_ns);
    const struct group *place =
        group_index_find(&writer->history->groups, SUBJECT_CGROUP, place_of(entry));
    if (entry->victim || place)
        finding_set_subject(writer, entry->victim ? &entry->victim->subject : &place->subject);
    if (entry->kind == KILL_SIGNAL) {
        say_signal(writer, incident);
        finding_suggest_moment(writer, entry->before_ns);
        return;
    }
    say_event(writer, incident);
    say_cause(writer, incident);
    if (entry->is_group_kill && incident->count > 1 && kill_entry_has_name(entry))
        say_group_victims(writer, incident);
    say_asker(writer, entry);
    if (entry->kind == KILL_OOM && entry->scope == KILL_SCOPE_UNKNOWN)
        finding_say(writer, " The input does not show whose limit was hit.");
    if (entry->kind == KILL_OOM && (!entry->is_certain || entry->outer_pid))
        say_missing_evidence(writer, entry);
    suggest_next(writer, entry);
}

void findings_add_kills(struct finding_writer *writer)
{
    const struct kill_log *log = &writer->history->kills;
    uint64_t untold = log->unlisted;
    size_t told = 0;
    for (int is_signal = 0; is_signal < 2; is_signal++) {
        for (size_t i = 0; i < log->entries.count; i++) {
            struct incident incident;
            if ((log->entries.items[i].kind == KILL_SIGNAL) != is_signal ||
                !find_incident(log, i, &incident))
                continue;
            if (told++ < FINDINGS_OF_A_KIND)
                add_incident(writer, &incident);
            else if (!is_signal)
                untold += incident.count;
        }
    }
    if (untold == 0)
        return;
    finding_begin(writer, FINDING_KILL);
    finding_set_time(writer, log->latest_ns);
    finding_say(writer, "There were %" PRIu64 " more kills, the last%s.", untold,
                shown_time(writer->history, "at", log->latest_ns).text);
}

static bool is_in_loop(const struct group *group)
{
    return group->restarts_after_kill >= LEAST_RESTARTS;
}

// A cgroup says more than a name, and an inner cgroup more than an outer one.
static bool is_told_better(const struct history *history, const struct group *group)
{
    for (size_t i = 0; i < history->groups.list.count; i++) {
        const struct group *other = history->groups.list.items[i];
        if (other == group || !is_in_loop(other) ||
            !slice_equals(buffer_slice(&other->restarted_name),
                          buffer_slice(&group->restarted_name)))
            continue;
        bool is_real_cgroup = other->subject.kind == SUBJECT_CGROUP && other->parent;
        if (group->subject.kind == SUBJECT_CGROUP && group->parent
                ? group_contains(group, other)
                : is_real_cgroup || other->subject.kind > group->subject.kind)
            return true;
    }
    return false;
}

void findings_add_restart_loops(struct finding_writer *writer)
{
    const struct history *history = writer->history;
    size_t told = 0;
    for (size_t i = 0; i < history->groups.list.count && told < FINDINGS_OF_A_KIND; i++) {
        const struct group *group = history->groups.list.items[i];
        if (!is_in_loop(group) || is_told_better(history, group))
            continue;
        told++;
        const struct subject *subject = &group->subject;
        finding_begin(writer, FINDING_RESTART_LOOP);
        finding_set_subject(writer, subject);
        finding_say(writer, "%s", SHOWN(buffer_slice(&group->restarted_name)));
        if (subject->kind == SUBJECT_CGROUP)
            finding_say(writer, " in %s", shown_subject(subject).text);
        finding_say(writer,
                    " is in a restart loop: it was killed and started again %" PRIu64
                    " times in %s.",
                    group->restarts_after_kill,
                    DURATION_TEXT(time_since(subject->span.start_ns, subject->span.end_ns)));
    }
}
