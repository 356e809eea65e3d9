#include "base/buffer.h"
#include "tests/unit/library/public.h"

#include <inttypes.h>

TEST(cgroup_files)
{
    struct proctape_bytes path;
    assert_ok(proctape_parse_cgroup(BYTES("4:cpu:/a\n3:memory:/b c\n0::/d\n"), &path, NULL));
    assert_bytes(path, "/b c");

    struct proctape_optional amount;
    assert_ok(proctape_parse_cgroup_amount(BYTES("67108864\n"), &amount, NULL));
    assert_present(amount, 67108864);
    assert_ok(proctape_parse_cgroup_amount(BYTES("max\n"), &amount, NULL));
    assert_absent(amount);
    assert_ok(proctape_parse_cgroup_amount(BYTES("9223372036854771712\n"), &amount, NULL));
    assert_absent(amount);
    assert_int_equal(proctape_parse_cgroup_amount(BYTES("much\n"), &amount, NULL), -EBADMSG);

    struct proctape_pressure pressure = {.struct_size = sizeof pressure};
    assert_ok(proctape_parse_pressure(BYTES("some avg10=0.00 avg60=0.00 avg300=0.00 total=77\n"),
                                      &pressure, NULL));
    assert_present(pressure.some_total_us, 77);
    assert_absent(pressure.full_total_us);
}

TEST(keyed_lines)
{
    struct proctape_bytes stat = BYTES("anon 4096\nfile 8192\nshmem x\n");
    struct proctape_position position = {0};
    struct proctape_keyed_value line = {.struct_size = sizeof line};
    struct proctape_parse_error error = {.struct_size = sizeof error};
    assert_int_equal(proctape_parse_keyed_next(stat, &position, &line, &error), 1);
    assert_int_equal(proctape_parse_keyed_next(stat, &position, &line, &error), 1);
    assert_bytes(line.key, "file");
    assert_int_equal(line.value, 8192);
    assert_int_equal(proctape_parse_keyed_next(stat, &position, &line, &error), -EBADMSG);
    assert_true(error.offset >= 20);
    assert_int_equal(proctape_parse_keyed_next(BYTES("a 1\n"), &position, &line, NULL), -EINVAL);
}

#define LOG                                                                                        \
    BYTES("[    9.000000] eth0: link up\n"                                                         \
          "[   50.000000] web invoked oom-killer: gfp_mask=0xcc0(GFP_KERNEL), order=0, "           \
          "oom_score_adj=0\n"                                                                      \
          "[   50.000100] CPU: 0 PID: 11 Comm: web Not tainted 6.1.0 #1\n"                         \
          "[   50.000200] memory: usage 65536kB, limit 65536kB, failcnt 9\n"                       \
          "[   50.000300] [  pid  ]   uid  tgid total_vm      rss pgtables_bytes swapents "        \
          "oom_score_adj name\n"                                                                   \
          "[   50.000400] [     11]    33    11     1000      100    45056        0    0 web\n"    \
          "[   50.000450] eth0: link down\n"                                                       \
          "[   50.000500] [     12]     0    12    20000    16000   172032        2    0 hog\n"    \
          "[   50.000600] oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=/,"          \
          "mems_allowed=0,oom_memcg=/app,task_memcg=/app/job,task=hog,pid=12,uid=0\n"              \
          "[   50.000700] Memory cgroup out of memory: Killed process 12 (hog) total-vm:80000kB, " \
          "anon-rss:63000kB, file-rss:1000kB, shmem-rss:0kB, UID:0 pgtables:168kB "                \
          "oom_score_adj:0\n"                                                                      \
          "[  900.000000] Out of memory: Killed process 31 (two words) total-vm:8kB, "             \
          "anon-rss:4kB, file-rss:0kB, shmem-rss:0kB")

struct victims {
    size_t count;
    size_t stop_at;
    struct proctape_kill kills[2];
};

static int keep_kill(void *context, const struct proctape_kill *kill)
{
    struct victims *victims = context;
    assert_true(victims->count < COUNT_OF(victims->kills) && kill->struct_size == sizeof *kill);
    victims->kills[victims->count++] = *kill;
    return victims->count == victims->stop_at ? 5 : 0;
}

static int list_task(void *listing, const struct proctape_oom_task *task)
{
    return buffer_printf(listing, "%d %.*s %" PRIu64 " %" PRIu64 " %" PRIu64 ";", (int)task->pid,
                         (int)task->name.size, task->name.data, task->uid.value,
                         task->rss_bytes.value, task->swap_bytes.value);
}

TEST(kills_in_a_log)
{
    struct victims victims = {0};
    assert_ok(proctape_parse_kills(LOG, 0, keep_kill, &victims));
    assert_int_equal(victims.count, 2);
    const struct proctape_kill *kill = &victims.kills[0];
    assert_true(kill->killer == PROCTAPE_KILLER_OOM && kill->is_certain);
    assert_true(kill->pid == 12 && kill->asker_pid == 11 && kill->is_at_cgroup_limit);
    assert_bytes(kill->name, "hog");
    assert_bytes(kill->asker_name, "web");
    assert_bytes(kill->cgroup, "/app/job");
    assert_bytes(kill->limit_cgroup, "/app");
    assert_present(kill->uptime_ns, 50000700000);
    assert_present(kill->limit_bytes, 64 * MIB);
    assert_present(kill->anon_bytes, 63000 * KIB);
    assert_present(kill->file_bytes, 1000 * KIB);

    CLEANUP(buffer_done) struct buffer listing = {0};
    assert_ok(proctape_parse_oom_tasks(kill->report, 0, list_task, &listing));
    assert_string_equal(listing.data, "11 web 33 409600 0;12 hog 0 65536000 8192;");

    kill = &victims.kills[1];
    assert_true(kill->pid == 31 && !kill->is_at_cgroup_limit);
    assert_bytes(kill->name, "two words");
    assert_absent(kill->limit_bytes);
}

TEST(the_caller_may_stop_and_a_quiet_log_has_no_kill)
{
    struct victims victims = {.stop_at = 1};
    assert_int_equal(proctape_parse_kills(LOG, 4096, keep_kill, &victims), 5);
    assert_ok(proctape_parse_kills(BYTES("eth0: link up\n"), 0, keep_kill, &victims));
    assert_ok(proctape_parse_kills((struct proctape_bytes){NULL, 0}, 0, keep_kill, &victims));
    assert_int_equal(proctape_parse_kills(LOG, 4000, keep_kill, &victims), -EINVAL);
    assert_int_equal(victims.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cgroup_files),
        cmocka_unit_test(keyed_lines),
        cmocka_unit_test(kills_in_a_log),
        cmocka_unit_test(the_caller_may_stop_and_a_quiet_log_has_no_kill),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
