#include "tests/unit/history/scene.h"

void scene_play(void (*scene)(struct history *history, struct stage *stage))
{
    CLEANUP(history_done) struct history history = {0};
    struct stage stage;
    stage_init(&stage, history_sink(&history), NS_PER_S);
    scene(&history, &stage);
}

void scene_set_memory(struct process *process, struct memory memory)
{
    int64_t rss = memory.anon + memory.file + memory.shmem;
    stage_set(process, METRIC_VIRT, (uint64_t)MAX(memory.mapped, rss));
    stage_set(process, METRIC_RSS, (uint64_t)rss);
    stage_set(process, METRIC_RSS_ANON, (uint64_t)memory.anon);
    stage_set(process, METRIC_RSS_FILE, (uint64_t)memory.file);
    stage_set(process, METRIC_RSS_SHMEM, (uint64_t)memory.shmem);
}

struct process *scene_start(struct stage *stage, int32_t pid, int32_t ppid, const char *name,
                            struct memory memory)
{
    struct process *process = stage_add(stage, pid, name);
    stage_set_parent(process, ppid);
    scene_set_memory(process, memory);
    return process;
}

// Processes, then groups, then the machine; NULL past them.
static const struct subject *subject_number(const struct history *history, size_t number)
{
    if (number < history->processes.list.count)
        return &history->processes.list.items[number]->subject;
    number -= history->processes.list.count;
    if (number < history->groups.list.count)
        return &history->groups.list.items[number]->subject;
    return number == history->groups.list.count ? &history->machine.subject : NULL;
}

const struct subject *scene_subject(const struct history *history, enum subject_kind kind,
                                    const char *name)
{
    const struct subject *subject;
    for (size_t i = 0; (subject = subject_number(history, i)); i++)
        if (subject->kind == kind && slice_equals(buffer_slice(&subject->name), slice_of(name)))
            return subject;
    fail_msg("nothing of that kind is named %s", name);
    return &history->machine.subject;
}

const struct group *scene_group(const struct history *history, enum subject_kind kind,
                                const char *name)
{
    return (const struct group *)scene_subject(history, kind, name);
}

void assert_told(const struct history *history, const char *expected)
{
    static const char *const kinds[] = {[SUBJECT_PROCESS] = "process ",
                                        [SUBJECT_CGROUP] = "cgroup ",
                                        [SUBJECT_TREE] = "tree ",
                                        [SUBJECT_NAME] = "name ",
                                        [SUBJECT_MACHINE] = "machine"};
    CLEANUP(buffer_done) struct buffer told = {0};
    const struct subject *subject;
    for (size_t i = 0; (subject = subject_number(history, i)); i++) {
        for (size_t j = 0; j < subject->verdict.leaks.count; j++) {
            const struct leak *leak = &subject->verdict.leaks.items[j];
            if (leak->told_by)
                continue;
            assert_ok(buffer_printf(&told, "%s%s", told.size ? "; " : "", kinds[subject->kind]));
            assert_ok(buffer_append(&told, buffer_slice(&subject->name)));
            assert_ok(buffer_printf(&told, ": %s", leak->kind));
        }
    }
    assert_slice_equal(buffer_slice(&told), slice_of(expected));
}
