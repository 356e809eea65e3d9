#include "fuzz/history_cgroups.h"

#include "fuzz/history_script.h"

#include <inttypes.h>

struct charges {
    uint64_t anon_kb;
    uint64_t file_kb;
    uint64_t shmem_kb;
    uint64_t stalled_us;
    uint64_t kills;
};

// `uid` is MODEL_CGROUPS for their parent.
static struct charges charges_of(const struct model *model, size_t uid)
{
    struct charges charges = {0};
    for (size_t i = 0; i < MODEL_PROCESSES; i++) {
        const uint64_t *figures = model->processes[i].figures;
        if (uid < MODEL_CGROUPS && figures[FIGURE_UID] != uid)
            continue;
        charges.anon_kb += figures[FIGURE_ANON_KB];
        charges.file_kb += figures[FIGURE_FILE_KB];
        charges.shmem_kb += figures[FIGURE_SHMEM_KB];
        charges.stalled_us += figures[FIGURE_MAJOR_FAULTS];
    }
    charges.kills = uid < MODEL_CGROUPS ? model->cgroup_kills[uid] : model->kills;
    return charges;
}

static struct buffer *file(struct made_files *files, enum file_kind kind, size_t uid)
{
    struct file_id id = {.kind = kind, .number = (int32_t)model_cgroup_id(uid)};
    return &made_files_obtain(files, id)->bytes;
}

void model_print_cgroups(const struct model *model, struct made_files *files)
{
    for (size_t uid = 0; uid <= MODEL_CGROUPS; uid++) {
        struct charges is = charges_of(model, uid);
        APPEND(file(files, FILE_CGROUP_PATH, uid), "/user");
        if (uid < MODEL_CGROUPS) {
            APPEND(file(files, FILE_CGROUP_PATH, uid), "/%zu", uid);
            APPEND(file(files, FILE_CGROUP_MAX, uid), "%u\n", MODEL_LIMIT_KB * 1024);
        }
        APPEND(file(files, FILE_CGROUP_PATH, uid), "\n");
        APPEND(file(files, FILE_CGROUP_CURRENT, uid), "%" PRIu64 "\n",
               (is.anon_kb + is.file_kb + is.shmem_kb) * 1024);
        APPEND(file(files, FILE_CGROUP_STAT, uid),
               "anon %" PRIu64 "\nfile %" PRIu64 "\nshmem %" PRIu64 "\ninactive_file %" PRIu64
               "\nactive_file 0\n",
               is.anon_kb * 1024, (is.file_kb + is.shmem_kb) * 1024, is.shmem_kb * 1024,
               is.file_kb * 1024);
        APPEND(file(files, FILE_CGROUP_EVENTS, uid), "oom %" PRIu64 "\noom_kill %" PRIu64 "\n",
               is.kills, is.kills);
        APPEND(file(files, FILE_CGROUP_PRESSURE, uid), "some avg10=0.00 total=%" PRIu64 "\n",
               is.stalled_us);
    }
}

bool model_cgroup_counters(const struct model *model, size_t uid, struct metric_values *counters)
{
    struct charges is = charges_of(model, uid);
    if ((is.anon_kb | is.file_kb | is.shmem_kb | is.stalled_us) > MODEL_MAX_CHECKED)
        return false;
    const struct {
        enum metric counter;
        uint64_t value;
    } rows[] = {
        {METRIC_CGROUP_USAGE, (is.anon_kb + is.file_kb + is.shmem_kb) * KIB},
        {METRIC_CGROUP_WORKING_SET, (is.anon_kb + is.shmem_kb) * KIB},
        {METRIC_CGROUP_ANON, is.anon_kb * KIB},
        {METRIC_CGROUP_FILE, (is.file_kb + is.shmem_kb) * KIB},
        {METRIC_CGROUP_SHMEM, is.shmem_kb * KIB},
        {METRIC_CGROUP_INACTIVE_FILE, is.file_kb * KIB},
        {METRIC_CGROUP_ACTIVE_FILE, 0},
        {METRIC_CGROUP_EVENTS_OOM, is.kills},
        {METRIC_CGROUP_EVENTS_OOM_KILL, is.kills},
        {METRIC_CGROUP_PRESSURE_SOME, is.stalled_us * NS_PER_US},
    };
    *counters = (struct metric_values){0};
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        metric_set(counters, rows[i].counter, (int64_t)rows[i].value);
    if (uid < MODEL_CGROUPS)
        metric_set(counters, METRIC_CGROUP_MAX, (int64_t)(MODEL_LIMIT_KB * KIB));
    return true;
}

bool model_is_cgroup_of(struct slice path, uint64_t uid)
{
    char expected[32];
    snprintf(expected, sizeof expected, "/user/%" PRIu64, uid);
    return slice_equals(path, slice_of(expected));
}

struct escaped_name {
    char text[4 * MODEL_NAME_SIZE];
};

// As /dev/kmsg writes it.
static struct escaped_name escape(const char *name)
{
    struct escaped_name escaped = {0};
    for (char *out = escaped.text; *name; name++) {
        unsigned char letter = (unsigned char)*name;
        if (letter < ' ' || letter >= 127 || letter == '\\')
            out += snprintf(out, sizeof "\\xff", "\\x%02x", letter);
        else
            *out++ = *name;
    }
    return escaped;
}

static struct buffer *begin_record(struct model *model, uint64_t now_ns, struct buffer *log)
{
    APPEND(log, "3,%" PRIu64 ",%" PRIu64 ",-;", model->log_records++,
           (uint64_t)(now_ns / NS_PER_US));
    return log;
}

void model_kill(struct model *model, const struct model_process *victim, uint64_t now_ns,
                struct buffer *log)
{
    uint64_t uid = victim->figures[FIGURE_UID];
    model->kills++;
    if (uid < MODEL_CGROUPS)
        model->cgroup_kills[uid]++;
    if (!log)
        return;
    struct escaped_name name = escape(victim->name);
    APPEND(begin_record(model, now_ns, log),
           "%s invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0\n",
           name.text);
    APPEND(begin_record(model, now_ns, log), "memory: usage %ukB, limit %ukB, failcnt 1\n",
           MODEL_LIMIT_KB, MODEL_LIMIT_KB);
    APPEND(begin_record(model, now_ns, log),
           "oom-kill:constraint=CONSTRAINT_MEMCG,oom_memcg=/user/%" PRIu64
           ",task_memcg=/user/%" PRIu64 ",task=%s,pid=%d,uid=0\n",
           uid, uid, name.text, victim->pid);
    APPEND(begin_record(model, now_ns, log),
           "Memory cgroup out of memory: Killed process %d (%s) total-vm:9000kB, anon-rss:%" PRIu64
           "kB, file-rss:0kB, shmem-rss:0kB, UID:0 pgtables:4kB oom_score_adj:0\n",
           victim->pid, name.text, victim->figures[FIGURE_ANON_KB]);
}
