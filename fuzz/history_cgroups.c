#include "fuzz/history_cgroups.h"

#include "fuzz/history_script.h"

#include <inttypes.h>

#define LIMIT_KB 65536U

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
    struct file_id id = {.kind = kind, .number = (int32_t)(MODEL_CGROUPS - uid + 1)};
    return &made_files_obtain(files, id)->bytes;
}

void model_print_cgroups(const struct model *model, struct made_files *files)
{
    for (size_t uid = 0; uid <= MODEL_CGROUPS; uid++) {
        struct charges is = charges_of(model, uid);
        APPEND(file(files, FILE_CGROUP_PATH, uid), "/user");
        if (uid < MODEL_CGROUPS) {
            APPEND(file(files, FILE_CGROUP_PATH, uid), "/%zu", uid);
            APPEND(file(files, FILE_CGROUP_MAX, uid), "%u\n", LIMIT_KB * 1024);
        }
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
    APPEND(begin_record(model, now_ns, log),
           "%s invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, oom_score_adj=0\n",
           victim->name);
    APPEND(begin_record(model, now_ns, log), "memory: usage %ukB, limit %ukB, failcnt 1\n",
           LIMIT_KB, LIMIT_KB);
    APPEND(begin_record(model, now_ns, log),
           "oom-kill:constraint=CONSTRAINT_MEMCG,oom_memcg=/user/%" PRIu64
           ",task_memcg=/user/%" PRIu64 ",task=%s,pid=%d,uid=0\n",
           uid, uid, victim->name, victim->pid);
    APPEND(begin_record(model, now_ns, log),
           "Memory cgroup out of memory: Killed process %d (%s) total-vm:9000kB, anon-rss:%" PRIu64
           "kB, file-rss:0kB, shmem-rss:0kB, UID:0 pgtables:4kB oom_score_adj:0\n",
           victim->pid, victim->name, victim->figures[FIGURE_ANON_KB]);
}
