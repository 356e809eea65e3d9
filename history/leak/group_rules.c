// Whose a leak is. The growth of one process shows in every group around it and in the machine, and
// is to be told once, of the subject that names the culprit best.
#include "history/amount.h"
#include "history/leak/judge.h"
#include "history/leak/members.h"

// What is said to explain a leak has risen by at least this share of it.
#define MOST 0.7
#define MUCH 0.5

#define LEAST_SPREAD_BYTES (8 * (int64_t)MIB) // where no member has a leak
#define LEAST_LIKE_LEAKERS 3

enum ruling {
    STANDS,
    IS_SEGMENT,
    IS_ANOTHERS, // or nobody's
};

// The most that the kernel keeps for one of each.
static const struct {
    enum metric metric;
    double bytes;
} kernel_costs[] = {
    {METRIC_PAGE_TABLES, 1}, {METRIC_THREADS, 64 * KIB},  {METRIC_ZOMBIES, 32 * KIB},
    {METRIC_FDS, 16 * KIB},  {METRIC_PRIVATE, 1.0 / 256},
};
#define KERNEL_COST_OF_PROCESS (512.0 * KIB)

// Sockets that nobody has accepted yet are charged to no cgroup, so the machine counts more.
#define SOCKETS_OF_CHARGE 2

static bool explains(double amount, double share, const struct leak *leak)
{
    return amount >= (double)leak->growth.amount * share;
}

static bool has_leak_that_explains(const struct subject *subject, enum metric metric, double scale,
                                   const struct leak *leak)
{
    return verdict_leak_of(&subject->verdict, metric) &&
           explains((double)rise_during(leak, subject, metric) * scale, MOST, leak);
}

static enum ruling told_by(struct leak *leak, const struct subject *subject, enum metric metric)
{
    const struct leak *same = verdict_leak_of(&subject->verdict, metric);
    leak->told_by = same && same->told_by ? same->told_by : subject;
    return STANDS;
}

// Inner groups come later in the list, so their leaks are still as their shapes gave them.
static bool inner_groups_explain(const struct group *group, const struct leak *leak)
{
    double of_children = 0;
    for (size_t i = 0; i < group->leaking_within.count; i++) {
        const struct group *inner = group->leaking_within.items[i];
        if (!verdict_leak_of(&inner->subject.verdict, leak->metric))
            continue;
        double rise = (double)rise_during(leak, &inner->subject, leak->metric);
        of_children += inner->parent == group ? rise : 0;
        if (explains(MAX(rise, of_children), MOST, leak))
            return true;
    }
    return false;
}

// Init adopts orphans, so its tree tells less than their name does.
static enum ruling rule_on_processes(const struct group *group, struct leak *leak)
{
    const struct process_history *newcomer = members_typical_newcomer(group, leak);
    if (!newcomer)
        return STANDS;
    const struct group *name = newcomer->name_group;
    if (explains((double)rise_during(leak, &name->subject, METRIC_PROCESSES), MUCH, leak))
        leak->newcomers = buffer_slice(&name->subject.name);
    bool name_explains = has_leak_that_explains(&name->subject, METRIC_PROCESSES, 1, leak);
    if (group->subject.kind == SUBJECT_TREE) {
        bool is_init =
            group->root_pid == 1 && name_explains &&
            !slice_equals(buffer_slice(&group->subject.name), buffer_slice(&name->subject.name));
        return is_init ? IS_ANOTHERS : STANDS;
    }
    for (const struct group *tree = newcomer->tree; tree; tree = tree->parent)
        if (has_leak_that_explains(&tree->subject, METRIC_PROCESSES, 1, leak))
            return told_by(leak, &tree->subject, METRIC_PROCESSES);
    return name_explains && name != group ? told_by(leak, &name->subject, METRIC_PROCESSES)
                                          : STANDS;
}

static enum ruling rule_on_zombies(const struct history *history, const struct group *group,
                                   struct leak *leak)
{
    struct member_growth members = members_during(history, group, leak, METRIC_ZOMBIES);
    if (members.top_leaker && explains((double)members.leaked, MUCH, leak)) {
        bool is_outer_tree =
            group->subject.kind == SUBJECT_TREE && members.top_leaker->tree != group;
        return is_outer_tree ? IS_ANOTHERS
                             : told_by(leak, &members.top_leaker->subject, METRIC_ZOMBIES);
    }
    return group->subject.kind == SUBJECT_NAME ? IS_ANOTHERS : STANDS;
}

static void tell_members_by_name(const struct group *group)
{
    for (size_t i = 0; i < group->members.count; i++) {
        struct verdict *verdict = &group->members.items[i]->subject.verdict;
        for (size_t j = 0; j < verdict->leaks.count; j++)
            if (verdict->leaks.items[j].metric == METRIC_PRIVATE)
                verdict->leaks.items[j].told_by = &group->subject;
    }
}

// Jobs that come and go, and pages that a fork copies, can make a total rise for a while. So it is
// a leak only if its members' own memory, or their number, bears it out.
static enum ruling rule_on_anon(const struct history *history, const struct group *group,
                                struct leak *leak)
{
    enum subject_kind kind = group->subject.kind;
    struct member_growth members = members_during(history, group, leak, METRIC_PRIVATE);
    if (members.top_leaker && explains((double)members.leaked, MUCH, leak)) {
        const struct subject *top = &members.top_leaker->subject;
        const struct leak *same = verdict_leak_of(&top->verdict, METRIC_PRIVATE);
        if (kind == SUBJECT_TREE || (kind == SUBJECT_NAME && members.leakers == 1))
            return IS_ANOTHERS;
        if (kind == SUBJECT_CGROUP || members.leakers < LEAST_LIKE_LEAKERS || !same)
            return told_by(leak, top, METRIC_PRIVATE);
        leak->doubt = same->doubt;
        tell_members_by_name(group);
        return STANDS;
    }
    const struct leak *processes = verdict_leak_of(&group->subject.verdict, METRIC_PROCESSES);
    if (processes) {
        leak->told_by = processes->told_by;
        return STANDS;
    }
    if (leak->growth.amount < LEAST_SPREAD_BYTES || kind == SUBJECT_TREE)
        return IS_ANOTHERS;
    if (members.count == 0)
        return history->processes.list.count == 0 ? STANDS : IS_ANOTHERS;
    if (!explains((double)members.lasting_rise, MOST, leak) ||
        explains((double)members.top_rise, MUCH, leak))
        return IS_ANOTHERS;
    const struct group *name = members.top_riser->name_group;
    return name && name != group && has_leak_that_explains(&name->subject, METRIC_PRIVATE, 1, leak)
               ? told_by(leak, &name->subject, METRIC_PRIVATE)
               : STANDS;
}

// A process that has a leak of the same memory; NULL for none.
static const struct subject *member_that_leaks(const struct history *history,
                                               const struct group *group, const struct leak *leak,
                                               enum metric metric, double scale)
{
    struct member_growth members = members_during(history, group, leak, metric);
    return members.top_leaker && explains((double)members.leaked * scale, MUCH, leak)
               ? &members.top_leaker->subject
               : NULL;
}

static bool is_under(struct slice path, struct slice mount)
{
    return slice_starts_with(path, mount) && path.size > mount.size &&
           (mount.size == 1 || path.data[mount.size] == '/');
}

static void locate_shmem(const struct history *history, const struct group *group,
                         struct leak *leak)
{
    const struct subject *mount =
        machine_history_grown_mount(&history->machine, leak->growth.start_ns, leak->growth.end_ns);
    if (mount && explains((double)rise_during(leak, mount, METRIC_MEMORY), MUCH / 2, leak))
        leak->mount = buffer_slice(&mount->name);
    int64_t most = leak->growth.amount / 4;
    struct members members = members_of(history, group);
    for (size_t i = 0; i < members.count; i++) {
        const struct process_history *process = members.items[i];
        struct slice path = buffer_slice(&process->files.largest_file.path);
        if (path.size == 0 || (leak->mount.size > 0 && !is_under(path, leak->mount)))
            continue;
        int64_t rise = rise_during(leak, &process->subject, METRIC_OPEN_TMPFS);
        if (rise > most) {
            most = rise;
            leak->file = path;
            leak->holder = &process->subject;
        }
    }
}

// `group` is NULL for the machine, here and below.
static enum ruling rule_on_shmem(const struct history *history, const struct group *group,
                                 struct leak *leak)
{
    static const enum metric kinds[] = {METRIC_MEMFD, METRIC_RSS_SHMEM};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const struct subject *member = member_that_leaks(history, group, leak, kinds[i], 1);
        if (member)
            return group ? told_by(leak, member, kinds[i]) : IS_ANOTHERS;
    }
    locate_shmem(history, group, leak);

    // The pages of a segment are taken when they are first touched. Those of a POSIX one show in
    // /dev/shm, and those of other kinds in no mount.
    const struct subject *touching = group ? &group->subject : &history->groups.all.subject;
    int64_t touched = rise_during(leak, touching, METRIC_SHMEM_TOUCHED);
    bool is_in_files = leak->mount.size > 0 && !slice_equals(leak->mount, SLICE("/dev/shm"));
    if (explains((double)touched, MUCH, leak) && !is_in_files)
        return IS_SEGMENT;
    if (history->manifest.selection[0] && !is_in_files && !leak->holder)
        leak->doubt = LOOK_ALIKE_SHARED_SEGMENT; // of a process that was not recorded
    return STANDS;
}

static enum ruling rule_on_kernel(const struct history *history, const struct group *group,
                                  struct leak *leak)
{
    struct member_growth tables = members_during(history, group, leak, METRIC_PAGE_TABLES);
    bool is_tables = leak->metric != METRIC_MACHINE_SLAB_UNRECLAIMABLE &&
                     explains((double)tables.rise, MUCH, leak);
    if (is_tables && (!group || !tables.top_leaker))
        return IS_ANOTHERS;
    for (size_t i = 0; i < COUNT_OF(kernel_costs); i++) {
        const struct subject *member =
            member_that_leaks(history, group, leak, kernel_costs[i].metric, kernel_costs[i].bytes);
        if (member)
            return told_by(leak, member, kernel_costs[i].metric);
    }
    for (size_t i = 0; i < (group ? 1 : history->groups.list.count); i++) {
        const struct group *other = group ? group : history->groups.list.items[i];
        if (has_leak_that_explains(&other->subject, METRIC_PROCESSES, KERNEL_COST_OF_PROCESS, leak))
            return told_by(leak, &other->subject, METRIC_PROCESSES);
    }
    return tables.count > 0 && tables.count == tables.recorders ? IS_ANOTHERS : STANDS;
}

static enum ruling rule_on_group(const struct history *history, const struct group *group,
                                 struct leak *leak)
{
    if (inner_groups_explain(group, leak))
        return IS_ANOTHERS;
    switch (leak->metric) {
    case METRIC_PROCESSES:
        return rule_on_processes(group, leak);
    case METRIC_ZOMBIES:
        return rule_on_zombies(history, group, leak);
    case METRIC_PRIVATE:
        return rule_on_anon(history, group, leak);
    case METRIC_CGROUP_SHMEM:
        return rule_on_shmem(history, group, leak);
    case METRIC_KERNEL_UNRECLAIMABLE:
        return rule_on_kernel(history, group, leak);
    default:
        return STANDS;
    }
}

// The cgroup that is charged for what the machine shows tells whose it is.
static enum ruling tell_by_cgroup(const struct history *history, struct leak *leak,
                                  enum metric metric)
{
    double scale = metric == METRIC_CGROUP_SOCK ? SOCKETS_OF_CHARGE : 1;
    for (size_t i = 0; i < history->groups.list.count && !leak->told_by; i++) {
        const struct subject *cgroup = &history->groups.list.items[i]->subject;
        if (has_leak_that_explains(cgroup, metric, scale, leak))
            told_by(leak, cgroup, metric);
    }
    return STANDS;
}

static bool is_in_processes(const struct history *history, const struct leak *leak,
                            enum metric metric)
{
    return explains((double)members_during(history, NULL, leak, metric).rise, MUCH, leak);
}

static enum ruling rule_on_machine(const struct history *history, struct leak *leak)
{
    const struct subject *machine = &history->machine.subject;
    enum ruling ruling = STANDS;
    switch (leak->metric) {
    case METRIC_MACHINE_SHMEM:
        ruling = rule_on_shmem(history, NULL, leak);
        return ruling == STANDS ? tell_by_cgroup(history, leak, METRIC_CGROUP_SHMEM) : ruling;
    case METRIC_MACHINE_SOCKETS:
        return tell_by_cgroup(history, leak, METRIC_CGROUP_SOCK);
    case METRIC_MACHINE_HUGE_PAGES_USED:
        return is_in_processes(history, leak, METRIC_HUGETLB) ? IS_ANOTHERS : STANDS;
    case METRIC_MACHINE_GPU_TOTAL:
    case METRIC_MACHINE_DMA_HEAP:
    case METRIC_MACHINE_ION:
        return member_that_leaks(history, NULL, leak, METRIC_GPU, 1) ? IS_ANOTHERS : STANDS;
    case METRIC_MACHINE_UNACCOUNTED: // zram's pages are among it
        if (history->machine.doubt != AVAILABLE_SOUND ||
            is_in_processes(history, leak, METRIC_GPU) ||
            explains((double)rise_during(leak, machine, METRIC_SWAP_USED), MUCH, leak) ||
            !explains((double)rise_during(leak, machine, METRIC_MEMORY), MUCH, leak))
            return IS_ANOTHERS;
        return tell_by_cgroup(history, leak, METRIC_CGROUP_SOCK);
    default:
        ruling = rule_on_kernel(history, NULL, leak);
        return ruling == STANDS ? tell_by_cgroup(history, leak, METRIC_KERNEL_UNRECLAIMABLE)
                                : ruling;
    }
}

static int carry_out(struct verdict *verdict, size_t index, enum ruling ruling)
{
    if (ruling == IS_ANOTHERS)
        leak_drop(verdict, index);
    return ruling == IS_SEGMENT ? leak_dismiss(verdict, index, LOOK_ALIKE_SHARED_SEGMENT) : 0;
}

int judge_group_alone(const struct history *history, struct group *group)
{
    group->subject.verdict.judged =
        !group_is_trivial(group) && trend_can_judge(group->subject.span);
    int result = leak_judge(history, &group->subject);
    leak_sum_up(history, &group->subject);
    return result;
}

// With a selection or in a PID namespace, what a cgroup holds may be that of processes which were
// left out.
static void drop_what_may_be_others(const struct history *history, struct group *group)
{
    bool sees_all = !history->manifest.selection[0] && !history->manifest.inner_pid_namespace;
    if (sees_all || !group->has_own_figures || group->subject.verdict.leaks.count == 0)
        return;
    for (size_t i = 0; i < group->members.count; i++)
        if (group->members.items[i]->cgroup == group)
            return;
    group->subject.verdict.leaks.count = 0;
}

static int judge_each_alone(struct history *history)
{
    for (size_t i = 0; i < history->processes.list.count; i++) {
        const struct process_history *process = history->processes.list.items[i];
        if (process->name_group)
            process->name_group->home = process->cgroup;
        if (process->tree)
            process->tree->home = process->cgroup;
    }
    int result = 0;
    for (size_t i = 0; i < history->groups.list.count; i++) {
        struct group *group = history->groups.list.items[i];
        if (result == 0)
            result = judge_group_alone(history, group);
        group->home = NULL; // a cgroup may be forgotten later
    }
    return result;
}

// The number of processes is ruled on first, since it can explain the other leaks.
static int rule_on_groups(struct history *history, enum subject_kind kind, bool of_processes)
{
    int result = 0;
    for (size_t i = 0; i < history->groups.list.count; i++) {
        struct group *group = history->groups.list.items[i];
        struct verdict *verdict = &group->subject.verdict;
        for (size_t j = verdict->leaks.count;
             group->subject.kind == kind && j-- > 0 && result == 0;)
            if ((verdict->leaks.items[j].metric == METRIC_PROCESSES) == of_processes)
                result =
                    carry_out(verdict, j, rule_on_group(history, group, &verdict->leaks.items[j]));
    }
    return result;
}

int judge_groups_and_machine(struct history *history)
{
    static const enum subject_kind order[] = {SUBJECT_TREE, SUBJECT_NAME, SUBJECT_CGROUP};
    const group_list *groups = &history->groups.list;
    int result = judge_each_alone(history);
    if (result == 0)
        result = members_list(history);
    for (size_t i = 0; i < groups->count && result == 0; i++)
        drop_what_may_be_others(history, groups->items[i]);
    for (size_t i = 0; i < 2 * COUNT_OF(order) && result == 0; i++)
        result = rule_on_groups(history, order[i % COUNT_OF(order)], i < COUNT_OF(order));
    for (size_t i = 0; i < groups->count; i++)
        leak_sum_up(history, &groups->items[i]->subject);

    struct subject *machine = &history->machine.subject;
    machine->verdict.judged = trend_can_judge(machine->span);
    if (result == 0)
        result = leak_judge(history, machine);
    for (size_t i = machine->verdict.leaks.count; i-- > 0 && result == 0;)
        result = carry_out(&machine->verdict, i,
                           rule_on_machine(history, &machine->verdict.leaks.items[i]));
    leak_sum_up(history, machine);
    return result;
}
