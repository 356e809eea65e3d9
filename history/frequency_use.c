#include "history/frequency_use.h"

#include "history/amount.h"

static void totals_done(void *totals)
{
    idmap_clear(totals, NULL);
}

void frequency_use_forget_threads(struct frequency_use *use)
{
    idmap_clear(&use->threads, totals_done);
}

void frequency_use_done(struct frequency_use *use)
{
    frequency_use_forget_threads(use);
    idmap_clear(&use->shares, NULL);
}

static int add_time(struct frequency_use *use, int32_t tid, const struct frequency_time *time,
                    bool is_baseline)
{
    uint64_t id = (uint64_t)time->policy << 32 | time->khz;
    struct idmap *totals = idmap_obtain(&use->threads, (uint64_t)tid, sizeof *totals);
    int64_t *total = totals ? idmap_obtain(totals, id, sizeof *total) : NULL;
    struct frequency_share *share = total ? idmap_obtain(&use->shares, id, sizeof *share) : NULL;
    if (!share)
        return -ENOMEM;
    share->policy = time->policy;
    share->khz = time->khz;

    int64_t ns = amount_of(time->ns);
    bool is_new_thread = ns < *total; // the tid was reused
    amount_add(is_baseline ? &share->before_ns : &share->ns, is_new_thread ? ns : ns - *total);
    *total = ns;
    return 0;
}

int frequency_use_update(struct frequency_use *use, const struct process *process, bool is_baseline)
{
    IDMAP_FOR_EACH (struct idmap, totals, &use->threads) {
        if (!idmap_find(&process->threads, idmap_id(totals))) {
            totals_done(totals);
            idmap_remove(&use->threads, totals);
        }
    }
    IDMAP_FOR_EACH (const struct thread, thread, &process->threads) {
        for (size_t i = 0; i < thread->times.count; i++) {
            int result = add_time(use, thread->tid, &thread->times.items[i], is_baseline);
            if (result < 0)
                return result;
        }
    }
    return 0;
}
