// Which growth is a leak, and whose. test_leaks.c has the shapes.
#include "tests/unit/history/scene.h"

#define SAMPLES 40

static const struct memory small = {.anon = MIB_OF(1)};

static const struct leak *first_leak(const struct subject *subject)
{
    assert_true(subject->verdict.leaks.count > 0);
    return subject->verdict.leaks.items;
}

static void assert_looks_like(const struct history *history, const char *name, enum look_alike as)
{
    const struct verdict *verdict = &scene_subject(history, SUBJECT_PROCESS, name)->verdict;
    assert_int_equal(verdict->look_alikes.count, 1);
    assert_int_equal(verdict->look_alikes.items[0].doubt, as);
}

static void charge(struct stage *stage, const char *cgroup, enum metric metric, int64_t bytes)
{
    stage_set_cgroup(stage, cgroup, METRIC_CGROUP_USAGE, bytes);
    stage_set_cgroup(stage, cgroup, metric, bytes);
}

// A new row of the table is judged with no more code, so this names no metric.
SCENE(every_metric_of_a_process_that_the_table_lets_leak_can)
{
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        for (enum metric metric = 0; metric < PROCESS_METRIC_COUNT; metric++) {
            int32_t pid = 10 + (int32_t)metric;
            struct process *process =
                i == 0 ? scene_start(stage, pid, 1, metric_table[metric].name, small)
                       : idmap_find(&stage->processes, (uint64_t)pid);
            stage_set(process, metric, (uint64_t)(i * metric_table[metric].leak.least));
        }
    }
    stage_finish(stage);
    for (enum metric metric = 0; metric < PROCESS_METRIC_COUNT; metric++) {
        const struct verdict *verdict =
            &scene_subject(history, SUBJECT_PROCESS, metric_table[metric].name)->verdict;
        assert_int_equal(verdict->leaks.count + verdict->look_alikes.count,
                         metric_table[metric].leak.kind != NULL);
    }
}

SCENE(one_leak_is_told_once_however_many_groups_show_it)
{
    scene_start(stage, 5, 1, "shell", small);
    scene_start(stage, 11, 5, "api", small);
    struct process *api = scene_start(stage, 10, 5, "api", small);
    stage_move(api, "/pod/api");
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_set_memory(api, (struct memory){.anon = MIB_OF(1 + i)});
        charge(stage, "/pod", METRIC_CGROUP_ANON, MIB_OF(1 + i));
        charge(stage, "/pod/api", METRIC_CGROUP_ANON, MIB_OF(1 + i));
    }
    stage_finish(stage);
    assert_told(history, "process api: anon");
    assert_ptr_equal(first_leak(scene_subject(history, SUBJECT_CGROUP, "/pod/api"))->told_by,
                     subject_process(&history->processes.list.items[1]->subject));
}

SCENE(like_workers_that_leak_are_told_by_their_name)
{
    struct process *workers[5];
    for (int32_t j = 0; j < 5; j++)
        workers[j] = scene_start(stage, 10 + j, 1, "worker", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        for (size_t j = 0; j < COUNT_OF(workers); j++)
            scene_set_memory(workers[j], (struct memory){.anon = MIB_OF(1 + i)});
    }
    stage_finish(stage);
    assert_told(history, "name worker: anon");
    double rate = scene_subject(history, SUBJECT_NAME, "worker")->verdict.bytes_per_s;
    assert_float_equal(rate, 5 * MIB, 0.1 * MIB);
}

SCENE(growth_too_small_in_each_worker_shows_in_their_sum)
{
    struct process *workers[60];
    for (int32_t j = 0; j < 60; j++)
        workers[j] = scene_start(stage, 10 + j, 1, "worker", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage))
        for (size_t j = 0; j < COUNT_OF(workers); j++)
            scene_set_memory(workers[j], (struct memory){.anon = MIB_OF(128 + i) / 128});
    stage_finish(stage);
    assert_told(history, "name worker: anon");
}

SCENE(children_that_pile_up_are_their_parents_leak)
{
    scene_start(stage, 5, 1, "cron", small);
    struct process *passing = NULL;
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_start(stage, 100 + 2 * i, 5, "sync", small);
        if (i % 4 == 0 && passing)
            stage_remove(stage, passing);
        if (i % 4 == 0)
            passing = scene_start(stage, 101 + 2 * i, 5, "sleep", small);
    }
    stage_finish(stage);
    assert_told(history, "tree cron: anon; tree cron: processes");
    const struct verdict *verdict = &scene_subject(history, SUBJECT_TREE, "cron")->verdict;
    assert_slice_equal(verdict_leak_of(verdict, METRIC_PROCESSES)->newcomers, SLICE("sync"));
}

SCENE(children_that_piled_up_to_a_limit_are_still_their_parents_leak)
{
    stage_move(scene_start(stage, 5, 1, "spawner", small), "/jobs");
    stage_set_cgroup(stage, "/jobs", METRIC_CGROUP_MAX, MIB_OF(20));
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        if (i < 19)
            stage_move(scene_start(stage, 100 + i, 5, "child", small), "/jobs");
        charge(stage, "/jobs", METRIC_CGROUP_ANON, MIB_OF(MIN(2 + i, 20)));
        if (i != 20)
            continue;
        struct kill kill = {.ts_ns = stage->now_ns,
                            .source = KILL_SOURCE_KERNEL_LOG,
                            .pid = 100,
                            .name = SLICE("child")};
        assert_ok(stage->sink.kill(stage->sink.context, &kill));
        stage_remove(stage, idmap_find(&stage->processes, 100));
    }
    stage_finish(stage);
    assert_told(history, "tree spawner: anon; tree spawner: processes");
}

SCENE(zombies_are_their_parents_leak)
{
    scene_start(stage, 5, 1, "careless", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_start(stage, 100 + i, 5, "helper", (struct memory){0})->is_zombie = true;
    }
    stage_finish(stage);
    assert_told(history, "process careless: zombies");
}

SCENE(touching_a_segment_is_no_leak_but_mapping_ever_more_is)
{
    struct process *backend = scene_start(stage, 10, 1, "backend", small);
    struct process *mapper = scene_start(stage, 11, 1, "mapper", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_set_memory(backend, (struct memory){.mapped = GIB, .shmem = MIB_OF(4 * i)});
        scene_set_memory(mapper, (struct memory){.shmem = MIB_OF(1) * i / 4});
        stage_set_machine(stage, METRIC_MACHINE_SHMEM, MIB_OF(1) + MIB_OF(17) * i / 4);
    }
    stage_finish(stage);
    assert_told(history, "process mapper: shmem");
    assert_looks_like(history, "backend", LOOK_ALIKE_SHARED_SEGMENT);
}

SCENE(mapped_files_are_a_leak_only_if_they_are_locked)
{
    struct process *reader = scene_start(stage, 10, 1, "reader", small);
    struct process *locker = scene_start(stage, 11, 1, "locker", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_set_memory(reader, (struct memory){.file = MIB_OF(i)});
        scene_set_memory(locker, (struct memory){.file = MIB_OF(i)});
        stage_set(locker, METRIC_LOCKED, (uint64_t)MIB_OF(i));
    }
    stage_finish(stage);
    assert_told(history, "process locker: file");
    assert_looks_like(history, "reader", LOOK_ALIKE_PAGE_CACHE);
}

SCENE(lazily_freed_pages_are_no_leak_by_smaps_or_by_the_cgroup)
{
    struct process *by_smaps = scene_start(stage, 10, 1, "smaps", small);
    struct process *by_cgroup = scene_start(stage, 11, 1, "cgroup", small);
    struct process *unknown = scene_start(stage, 12, 1, "unknown", small);
    stage_move(by_cgroup, "/go");
    stage_set_cgroup(stage, "/go", METRIC_CGROUP_FILE, 0);
    stage_set_cgroup(stage, "/go", METRIC_CGROUP_ACTIVE_FILE, 0);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        struct memory memory = {.anon = MIB_OF(1 + i)};
        scene_set_memory(by_smaps, memory);
        scene_set_memory(by_cgroup, memory);
        scene_set_memory(unknown, memory);
        stage_set(by_smaps, METRIC_LAZY_FREE, (uint64_t)MIB_OF(i));
        charge(stage, "/go", METRIC_CGROUP_ANON, memory.anon);
        stage_set_cgroup(stage, "/go", METRIC_CGROUP_INACTIVE_FILE, MIB_OF(i));
    }
    stage_finish(stage);
    assert_told(history, "process unknown: anon");
    assert_looks_like(history, "cgroup", LOOK_ALIKE_LAZY_FREE);
    assert_int_equal(first_leak(scene_subject(history, SUBJECT_PROCESS, "unknown"))->doubt,
                     LOOK_ALIKE_LAZY_FREE);
}

SCENE(pages_that_a_fork_copies_are_no_leak)
{
    struct memory memory = {.anon = MIB_OF(200)};
    struct process *store = scene_start(stage, 10, 1, "store", memory);
    struct process *saver = scene_start(stage, 11, 10, "store", memory);
    saver->is_unexeced_fork = true;
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        stage_set(saver, METRIC_MINOR_FAULTS, (uint64_t)i * 256);
        stage_set(store, METRIC_MINOR_FAULTS, 900000 + (uint64_t)i * 768);
    }
    stage_finish(stage);
    assert_in_range(subject_change(scene_subject(history, SUBJECT_NAME, "store"), METRIC_MEMORY),
                    MIB_OF(3 * (SAMPLES - 1)), MIB_OF(4 * (SAMPLES - 1)));
    assert_told(history, "");
}

SCENE(a_file_in_tmpfs_is_found_by_its_mount_and_its_cgroup)
{
    stage_move(scene_start(stage, 10, 1, "exporter", small), "/export");
    stage_set_mount(stage, "/run", MIB_OF(300));
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        stage_set_mount(stage, "/mnt", MIB_OF(2 * i));
        stage_set_machine(stage, METRIC_MACHINE_SHMEM, MIB_OF(300 + 2 * i));
        charge(stage, "/export", METRIC_CGROUP_SHMEM, MIB_OF(2 * i));
    }
    stage_finish(stage);
    assert_told(history, "cgroup /export: shmem");
    assert_slice_equal(first_leak(&history->machine.subject)->mount, SLICE("/mnt"));
}

SCENE(tmpfs_that_fills_the_machine_in_a_few_samples_counts_if_a_kill_follows)
{
    struct process *victim = scene_start(stage, 10, 1, "database", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        int64_t bytes = MIB_OF(i > 20 && i < 25 ? 200 * (i - 20) : 0);
        stage_set_machine(stage, METRIC_MACHINE_SHMEM, bytes);
        stage_set_used(stage, (uint64_t)(MIB_OF(200) + bytes));
        if (i == 24) {
            stage_count_oom_kill(stage);
            stage_remove(stage, victim);
        }
    }
    stage_finish(stage);
    assert_told(history, "machine: shmem");
    assert_int_equal(first_leak(&history->machine.subject)->growth.amount, MIB_OF(800));
    assert_float_equal(first_leak(&history->machine.subject)->growth.per_s, 200 * MIB, MIB);
}

SCENE(the_heap_of_a_cgroup_whose_processes_were_not_seen_is_not_judged)
{
    stage_move(scene_start(stage, 10, 1, "api", small), "/mine");
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage))
        charge(stage, "/theirs", METRIC_CGROUP_ANON, MIB_OF(i));
    stage_finish(stage);
    assert_told(history, "");
}

SCENE(unread_sockets_are_told_of_their_cgroup_though_the_machine_counts_more)
{
    stage_move(scene_start(stage, 10, 1, "gateway", small), "/gateway");
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        charge(stage, "/gateway", METRIC_CGROUP_SOCK, MIB_OF(i));
        stage_set_machine(stage, METRIC_MACHINE_SOCKETS, MIB_OF(2 * i));
    }
    stage_finish(stage);
    assert_told(history, "cgroup /gateway: sockets");
}

SCENE(the_kernels_growth_is_the_machines_unless_a_process_causes_it)
{
    struct process *process = scene_start(stage, 10, 1, "allocator", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        stage_set(process, METRIC_PAGE_TABLES, (uint64_t)MIB_OF(i));
        stage_set_machine(stage, METRIC_MACHINE_PAGE_TABLES, MIB_OF(i));
        stage_set_machine(stage, METRIC_MACHINE_SLAB_UNRECLAIMABLE, MIB_OF(5 * i));
        stage_set_machine(stage, METRIC_MACHINE_SLAB_RECLAIMABLE, MIB_OF(9 * i));
    }
    stage_finish(stage);
    assert_told(history, "process allocator: page_tables; machine: slab");
}

SCENE(gpu_and_dma_heap_events_reach_a_verdict)
{
    uint64_t ts_ns = STAGE_START_NS;
    for (int32_t i = 0; i < SAMPLES; i++, ts_ns += NS_PER_S) {
        const struct derived_counter events[] = {
            {ts_ns, METRIC_GPU_TOTAL, .value = MIB_OF(i), .of_process = true, .pid = 10,
             .name = SLICE("game")},
            {ts_ns, METRIC_MACHINE_GPU_TOTAL, .value = MIB_OF(50 + i)},
            {ts_ns, METRIC_MACHINE_DMA_HEAP, .value = MIB_OF(8 * i)},
        };
        for (size_t j = 0; j < COUNT_OF(events); j++)
            assert_ok(stage->sink.derived(stage->sink.context, &events[j]));
    }
    stage_finish(stage);
    assert_told(history, "process game: gpu; machine: dmabuf");
}

SCENE(one_step_has_no_rate_wherever_it_is)
{
    for (int32_t at = 1; at < SAMPLES; at++)
        scene_start(stage, at, 0, "stepper", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        if (i > 0)
            scene_set_memory(idmap_find(&stage->processes, (uint64_t)i),
                             (struct memory){.anon = MIB_OF(60)});
    }
    stage_finish(stage);
    assert_told(history, "");
    for (size_t i = 0; i < history->processes.list.count; i++)
        assert_float_equal(history->processes.list.items[i]->subject.verdict.bytes_per_s, 0, 0);
}

SCENE(what_changed_during_gaps_is_no_leak_and_in_no_rate)
{
    struct process *stepper = scene_start(stage, 10, 1, "stepper", small);
    struct process *leaker = scene_start(stage, 11, 1, "leaker", small);
    struct process *collected = scene_start(stage, 12, 1, "collected", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        if (i > 0 && i % 5 == 0)
            stage_gap(stage, 20 * NS_PER_S, GAP_STARVED);
        scene_set_memory(stepper, (struct memory){.anon = MIB_OF(1 + i / 5 * 10)});
        scene_set_memory(collected, (struct memory){.anon = MIB_OF(1 + i % 5)});
        scene_set_memory(leaker, (struct memory){.anon = MIB_OF(1 + i + i / 5 * 100)});
    }
    stage_finish(stage);
    assert_told(history, "process leaker: anon");
    assert_float_equal(scene_subject(history, SUBJECT_PROCESS, "stepper")->verdict.bytes_per_s, 0,
                       0);
    const struct growth *growth =
        &first_leak(scene_subject(history, SUBJECT_PROCESS, "leaker"))->growth;
    assert_float_equal(growth->per_s, MIB, 0.05 * MIB);
    assert_in_range(growth->end_ns - growth->start_ns, 1, 4 * NS_PER_S);
}

SCENE(each_boot_is_judged_alone)
{
    for (int32_t boot = 0; boot < 8; boot++) {
        if (boot > 0)
            stage_gap(stage, 0, GAP_REBOOT);
        for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
            stage_set_machine(stage, METRIC_MACHINE_SHMEM, MIB_OF(50 * boot));
            stage_set_machine(stage, METRIC_MACHINE_SLAB_UNRECLAIMABLE, MIB_OF(boot == 3 ? i : 0));
        }
    }
    stage_finish(stage);
    assert_told(history, "machine: slab");
    assert_int_equal(history->reboots.count, 7);
    const struct growth *growth = &first_leak(&history->machine.subject)->growth;
    assert_in_range(history_offset_ns(history, growth->start_ns) / NS_PER_S, 3 * (SAMPLES - 1),
                    3 * SAMPLES);
    assert_float_equal(growth->per_s, MIB, 0.02 * MIB);
}

SCENE(a_tool_that_grew_a_little_and_ended_is_no_leak)
{
    static const char *const names[] = {"stays", "large", "little"};
    struct process *processes[COUNT_OF(names)];
    for (int32_t i = 0; i < 5; i++)
        stage_sample(stage);
    for (size_t j = 0; j < COUNT_OF(names); j++)
        processes[j] = scene_start(stage, 10 + (int32_t)j, 1, names[j], small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        for (size_t j = 0; j < COUNT_OF(names); j++)
            scene_set_memory(processes[j],
                             (struct memory){.anon = MIB_OF(32 + i) / (j == 1 ? 1 : 32)});
    }
    stage_remove(stage, processes[1]);
    stage_remove(stage, processes[2]);
    stage_sample(stage);
    stage_finish(stage);
    assert_told(history, "process stays: anon; process large: anon");
}

SCENE(the_recorder_is_not_judged)
{
    struct process *recorder = scene_start(stage, 10, 1, "proctape", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_set_memory(recorder, (struct memory){.anon = MIB_OF(1 + i)});
    }
    stage_finish(stage);
    assert_told(history, "");
}

SCENE(a_command_that_has_ended_still_explains_the_peak)
{
    struct process *command = scene_start(stage, 10, 1, "command", small);
    for (int32_t i = 0; i < SAMPLES; i++, stage_sample(stage)) {
        scene_set_memory(command, (struct memory){.anon = MIB_OF(1 + i)});
        stage_set_used(stage, (uint64_t)MIB_OF(100 + i));
    }
    stage_remove(stage, command);
    stage_set_used(stage, 100 * MIB);
    stage_sample(stage);
    stage_finish(stage);
    struct balance balance = balance_to_peak(&history->balance);
    assert_int_equal(balance.processes, MIB_OF(SAMPLES - 1));
    assert_int_equal(balance.unexplained, 0);
}

SCENE(a_process_that_outran_meminfo_still_explains_its_growth)
{
    struct process *batch = scene_start(stage, 10, 1, "batch", (struct memory){.anon = MIB_OF(90)});
    stage_set_machine(stage, METRIC_MACHINE_ANON_PAGES, MIB_OF(10));
    stage_set_used(stage, 110 * MIB);
    stage_sample(stage);
    scene_set_memory(batch, (struct memory){.anon = MIB_OF(200)});
    stage_set_machine(stage, METRIC_MACHINE_ANON_PAGES, MIB_OF(200));
    stage_set_used(stage, 300 * MIB);
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(balance_to_peak(&history->balance).processes, MIB_OF(190));
}

SCENE(so_does_one_that_died_just_after_meminfo_was_read)
{
    scene_start(stage, 9, 1, "init", (struct memory){.anon = MIB_OF(10)});
    stage_set_machine(stage, METRIC_MACHINE_ANON_PAGES, MIB_OF(10));
    stage_set_used(stage, 110 * MIB);
    stage_sample(stage);
    stage_set_machine(stage, METRIC_MACHINE_ANON_PAGES, MIB_OF(70));
    stage_set_used(stage, 175 * MIB);
    stage_sample(stage);
    stage_finish(stage);
    assert_int_equal(balance_to_peak(&history->balance).processes, MIB_OF(60));
    assert_int_equal(balance_to_peak(&history->balance).unexplained, MIB_OF(5));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_metric_of_a_process_that_the_table_lets_leak_can),
        cmocka_unit_test(one_leak_is_told_once_however_many_groups_show_it),
        cmocka_unit_test(like_workers_that_leak_are_told_by_their_name),
        cmocka_unit_test(growth_too_small_in_each_worker_shows_in_their_sum),
        cmocka_unit_test(children_that_pile_up_are_their_parents_leak),
        cmocka_unit_test(children_that_piled_up_to_a_limit_are_still_their_parents_leak),
        cmocka_unit_test(zombies_are_their_parents_leak),
        cmocka_unit_test(touching_a_segment_is_no_leak_but_mapping_ever_more_is),
        cmocka_unit_test(mapped_files_are_a_leak_only_if_they_are_locked),
        cmocka_unit_test(lazily_freed_pages_are_no_leak_by_smaps_or_by_the_cgroup),
        cmocka_unit_test(pages_that_a_fork_copies_are_no_leak),
        cmocka_unit_test(a_file_in_tmpfs_is_found_by_its_mount_and_its_cgroup),
        cmocka_unit_test(tmpfs_that_fills_the_machine_in_a_few_samples_counts_if_a_kill_follows),
        cmocka_unit_test(the_heap_of_a_cgroup_whose_processes_were_not_seen_is_not_judged),
        cmocka_unit_test(unread_sockets_are_told_of_their_cgroup_though_the_machine_counts_more),
        cmocka_unit_test(the_kernels_growth_is_the_machines_unless_a_process_causes_it),
        cmocka_unit_test(gpu_and_dma_heap_events_reach_a_verdict),
        cmocka_unit_test(one_step_has_no_rate_wherever_it_is),
        cmocka_unit_test(what_changed_during_gaps_is_no_leak_and_in_no_rate),
        cmocka_unit_test(each_boot_is_judged_alone),
        cmocka_unit_test(a_tool_that_grew_a_little_and_ended_is_no_leak),
        cmocka_unit_test(the_recorder_is_not_judged),
        cmocka_unit_test(a_command_that_has_ended_still_explains_the_peak),
        cmocka_unit_test(a_process_that_outran_meminfo_still_explains_its_growth),
        cmocka_unit_test(so_does_one_that_died_just_after_meminfo_was_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
