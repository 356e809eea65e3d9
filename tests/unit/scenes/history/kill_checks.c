// Kills, reboots and findings.
#include "tests/unit/scenes/history/play.h"

#define EXPECT_BYTES(entry, member)                                                                \
    expect_optional(#member, (entry)->member.known, (entry)->member.bytes)

// The item that the first word numbers. Past the end it is all zeros, and "exists" is 0.
#define NUMBERED(list, none)                                                                       \
    (expect_number("exists", (size_t)word_number(0) < (list).count),                               \
     (size_t)word_number(0) < (list).count ? &(list).items[word_number(0)] : &(none))

// Each entry as PID, PID? if it is only probable, or a ? for each kill with no name.
static void describe_victims(struct buffer *text)
{
    for (size_t i = 0; i < history.kills.entries.count; i++) {
        const struct kill_entry *entry = &history.kills.entries.items[i];
        assert_ok(buffer_append(text, i ? SLICE(",") : SLICE("")));
        if (entry->label.pid)
            assert_ok(buffer_printf(text, "%d%s", entry->label.pid, entry->is_certain ? "" : "?"));
        else
            assert_ok(buffer_append(text, (struct slice){"????????", MIN(entry->count, 8)}));
    }
}

static void check_kills(void)
{
    finish_recording();
    const struct kill_log *log = &history.kills;
    CLEANUP(buffer_done) struct buffer victims = {0};
    describe_victims(&victims);
    expect_text("are", buffer_slice(&victims));
    expect_number("count", (int64_t)log->entries.count);
    EXPECT(log, total);
    EXPECT(log, nameless);
    EXPECT(log, unlisted);
    EXPECT(log, unattributed);
    EXPECT(log, unattributed_nearby);
    expect_number("would_show", history_sees_kills(&history));
    expect_number("command_peak", kill_log_command_peak(log));
    expect_number("unseen_peak", kill_log_unseen_peak(&history));
}

static void expect_share(const struct share *share)
{
    expect_text("share", share->kind == METRIC_NONE || share->bytes == 0
                             ? process_label_name(&share->largest)
                             : slice_of(metric_key(share->kind)));
    expect_number("share_pid", share->largest.pid);
    EXPECT(share, process_count);
    EXPECT(share, has_victim);
    EXPECT(share, bytes);
    expect_number("in_swap", share->swap);
    EXPECT(share, grew);
}

static void expect_cause(const struct kill_entry *entry)
{
    const struct kill_cause *cause = &entry->cause;
    expect_share(&cause->share);
    EXPECT(cause, is_growth);
    EXPECT(cause, from_ns);
    EXPECT(cause, unaccounted);
    EXPECT_BUFFER(cause, mount);
    EXPECT_BUFFER(cause, file);
    expect_number("file_holder", cause->file_holder.pid);
    CLEANUP(buffer_done) struct buffer text = {0};
    for (size_t i = 0; i < KILL_SHARES && cause->others[i].bytes > 0; i++) {
        const struct share *other = &cause->others[i];
        assert_ok(buffer_append(&text, i ? SLICE(",") : SLICE("")));
        assert_ok(buffer_append(&text, other->kind == METRIC_NONE
                                           ? process_label_name(&other->largest)
                                           : slice_of(metric_key(other->kind))));
    }
    expect_text("others", buffer_slice(&text));
    text.size = 0;
    for (size_t i = 0; i < KILL_HOLDERS && entry->holders[i].bytes > 0; i++)
        assert_ok(buffer_printf(&text, "%s%d", i ? "," : "", entry->holders[i].process.pid));
    expect_text("holders", buffer_slice(&text));
    expect_number("most_held", entry->holders[0].bytes);
}

static void check_entry(void)
{
    static const struct kill_entry none;
    finish_recording();
    const struct kill_entry *entry = NUMBERED(history.kills.entries, none);
    expect_choice("by", KILL_KINDS, entry->kind);
    EXPECT_CHOICE(entry, scope, KILL_SCOPES);
    expect_text("name", process_label_name(&entry->label));
    expect_text("asker", process_label_name(&entry->asker));
    expect_number("asker_pid", entry->asker.pid);
    expect_number("is_recorded", entry->victim && entry->victim->in_proc);
    expect_number("has_process", entry->victim != NULL);
    expect_number("figures", (int64_t)entry->figures.count);
    EXPECT(entry, sources);
    EXPECT(entry, is_group_kill);
    EXPECT(entry, before_ns);
    EXPECT(entry, ts_ns);
    EXPECT(entry, outer_pid);
    EXPECT(entry, signal);
    EXPECT_BUFFER(entry, victim_cgroup);
    EXPECT_BUFFER(entry, limit_cgroup);
    EXPECT_BUFFER(entry, reason);
    EXPECT_BYTES(entry, size);
    EXPECT_BYTES(entry, anon);
    EXPECT_BYTES(entry, swap);
    EXPECT_BYTES(entry, limit);
    expect_cause(entry);
    CLEANUP(buffer_done) struct buffer pids = {0};
    for (size_t i = 0; i < history.processes.list.count && is_given("could_be"); i++)
        if (kill_entry_could_be(entry, history.processes.list.items[i]))
            assert_ok(buffer_printf(&pids, "%s%d", pids.size ? "," : "",
                                    history.processes.list.items[i]->pid));
    expect_text("could_be", buffer_slice(&pids));
}

static void check_reboot(void)
{
    static const struct reboot none;
    finish_recording();
    const struct reboot *reboot = NUMBERED(history.reboots, none);
    EXPECT(reboot, from_ns);
    EXPECT(reboot, last_sample_ns);
    EXPECT(reboot, grew);
    expect_number("most_grown", reboot->most_grown ? reboot->most_grown->pid : 0);
    expect_number("largest", reboot->largest[0] ? reboot->largest[0]->pid : 0);
    expect_number("third_largest", reboot->largest[2] ? reboot->largest[2]->pid : 0);
}

// Those of one kind, if it is given as the first word. Texts and commands are joined by |.
static void check_findings(void)
{
    finish_recording();
    CLEANUP(buffer_done) struct buffer kinds = {0};
    CLEANUP(buffer_done) struct buffer texts = {0};
    CLEANUP(buffer_done) struct buffer commands = {0};
    int64_t count = 0;
    int64_t troubles = 0;
    for (size_t i = 0; i < summary.findings.count; i++) {
        const struct finding *finding = &summary.findings.items[i];
        const char *kind = finding_kind_name(finding->kind);
        if (word_count() > 0 && !slice_equals(word_text(0), slice_of(kind)))
            continue;
        assert_ok(buffer_printf(&kinds, "%s%s", count ? "," : "", kind));
        assert_ok(buffer_append(&texts, count ? SLICE("|") : SLICE("")));
        assert_ok(buffer_append(&texts, buffer_slice(&finding->text)));
        assert_ok(buffer_append(&commands, count ? SLICE("|") : SLICE("")));
        assert_ok(buffer_append(&commands, buffer_slice(&finding->command)));
        troubles += finding_is_trouble(finding);
        if (count++ == 0)
            expect_text("about",
                        finding->subject ? buffer_slice(&finding->subject->name) : SLICE("none"));
    }
    expect_number("count", count);
    expect_number("troubles", troubles);
    expect_text("are", buffer_slice(&kinds));
    expect_text("say", buffer_slice(&texts));
    expect_text("run", buffer_slice(&commands));
}

const struct verb kill_checks[] = {
    {"kills", check_kills},
    {"entry", check_entry},
    {"reboot", check_reboot},
    {"findings", check_findings},
    {0},
};
