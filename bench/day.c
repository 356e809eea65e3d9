// day PATH SAMPLES [segments]: writes a made-up recording of 500 processes at 1 Hz, as the recorder
// would. Each second a twentieth of them run, and each minute one is replaced. The files are as
// long as this kernel's, and the machine's are read afresh for each sample.
#include "base/io.h"
#include "snapshot/write/snapshot_output.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PROCESSES 500
#define RUNNING 25
#define KEYFRAME_EVERY 60
#define START_NS (1000 * NS_PER_S)
#define DATE_NS (1798243200 * NS_PER_S)

struct made_up {
    int32_t pid;
    unsigned start_ticks;
    unsigned cpu_ticks;
    unsigned anon_kb;
    bool has_run;
    bool is_new;
};

static struct failure failure;
static struct frame_consumer out;
static struct buffer own_status;
static struct buffer text;

static void must(int result)
{
    if (result >= 0)
        return;
    fprintf(stderr, "day: %s\n", failure.message[0] ? failure.message : strerror(-result));
    exit(EXIT_FAILURE);
}

static void give(enum file_kind kind, int32_t pid)
{
    must(out.file(out.context, &(struct file_id){.kind = kind, .pid = pid}, buffer_slice(&text)));
    text.size = 0;
}

static void print_status(const struct made_up *process, size_t index)
{
    const struct {
        const char *key;
        unsigned value;
        const char *unit;
    } edits[] = {
        {"Tgid:", (unsigned)process->pid, ""},
        {"Pid:", (unsigned)process->pid, ""},
        {"NSpid:", (unsigned)process->pid, ""},
        {"PPid:", index > 0, ""},
        {"VmHWM:", 60000, " kB"},
        {"VmRSS:", process->anon_kb + 4000, " kB"},
        {"RssAnon:", process->anon_kb, " kB"},
        {"RssFile:", 4000, " kB"},
        {"voluntary_ctxt_switches:", process->cpu_ticks, ""},
    };
    must(buffer_printf(&text, "Name:\tservice%zu\n", index / 4));
    for (const char *line = strchr(own_status.data, '\n') + 1; *line;) {
        size_t size = strcspn(line, "\n") + 1;
        size_t i = 0;
        while (i < COUNT_OF(edits) && strncmp(line, edits[i].key, strlen(edits[i].key)) != 0)
            i++;
        must(i < COUNT_OF(edits)
                 ? buffer_printf(&text, "%s\t%8u%s\n", edits[i].key, edits[i].value, edits[i].unit)
                 : buffer_append(&text, (struct slice){line, size}));
        line += size;
    }
}

static void give_process(const struct made_up *process, size_t index, bool is_whole)
{
    int32_t pid = process->pid;
    must(buffer_printf(&text,
                       "%" PRId32 " (service%zu) S %d 1 1 0 -1 4194560 %u 0 3 0 %u %u 0 0 20 0 1 0 "
                       "%u 102400000 %u 18446744073709551615 94000000000000 94000000100000 "
                       "140700000000000 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 0 94000000200000 "
                       "94000000300000 94000000400000 140700000001000 140700000001100 "
                       "140700000001100 140700000002000 0\n",
                       pid, index / 4, index > 0, process->cpu_ticks * 7, process->cpu_ticks,
                       process->cpu_ticks / 3, process->start_ticks, process->anon_kb / 4 + 1000));
    give(FILE_STAT, pid);
    print_status(process, index);
    give(FILE_STATUS, pid);
    if (!is_whole)
        return;
    must(buffer_printf(&text, "/usr/bin/service%zu%c--worker=%zu%c", index / 4, 0, index % 4, 0));
    give(FILE_CMDLINE, pid);
    must(buffer_printf(&text, "0::/system.slice/service%zu.service\n", index / 4));
    give(FILE_CGROUP, pid);
    must(buffer_printf(&text, "0\n"));
    give(FILE_OOM_SCORE_ADJ, pid);
}

static void give_machine(void)
{
    static const enum file_kind kinds[] = {FILE_MEMINFO, FILE_VMSTAT, FILE_CPU_TIMES};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char path[FILE_PATH_SIZE];
        snprintf(path, sizeof path, "/%s", file_kinds[kinds[i]].pattern);
        must(file_read_at(AT_FDCWD, path, MIB, &text));
        give(kinds[i], 0);
    }
}

static void give_sample(struct made_up *processes, struct frame frame)
{
    struct frame_note gone = {NOTE_GONE, {.kind = FILE_PROCESS}, 0};
    if (frame.number % 60 == 30) {
        struct made_up *old = &processes[1 + random() % (PROCESSES - 1)];
        gone.id.pid = old->pid;
        *old = (struct made_up){.pid = PROCESSES + (int32_t)frame.number,
                                .start_ticks = (unsigned)(frame.start_ns / NS_PER_S * 100),
                                .anon_kb = 20000,
                                .is_new = true};
        frame.notes = &gone;
        frame.note_count = 1;
    }
    for (size_t i = 0; i < RUNNING; i++) {
        struct made_up *process = &processes[random() % PROCESSES];
        process->has_run = true;
        process->cpu_ticks += 1 + (unsigned)(random() % 5);
        process->anon_kb = 20000 + (unsigned)(random() % 256) * 4;
    }
    give_machine();
    for (size_t i = 0; i < PROCESSES; i++) {
        bool is_whole = frame.kind == FRAME_KEY || processes[i].is_new;
        if (is_whole || processes[i].has_run)
            give_process(&processes[i], i, is_whole);
        processes[i].has_run = processes[i].is_new = false;
    }
    must(out.commit(out.context, &frame));
}

int main(int argc, char **argv)
{
    if (argc < 3)
        must(-EINVAL);
    static const struct manifest manifest = {.ticks_per_s = 100,
                                             .page_bytes = 4096,
                                             .word_bytes = 8,
                                             .boot_id = "day",
                                             .interval_ns = NS_PER_S,
                                             .keyframe_every = KEYFRAME_EVERY,
                                             .machine = true,
                                             .trace_level = TRACE_LEVEL_NEWEST};
    uint64_t samples = strtoull(argv[2], NULL, 10);
    struct snapshot_output_options options = {.path = argv[1],
                                              .keep_ns = argc > 3 ? samples * NS_PER_S : 0};
    struct snapshot_output *output = NULL;
    must(file_read_at(AT_FDCWD, "/proc/self/status", MIB, &own_status));
    must(buffer_append(&own_status, (struct slice){"", 1}));
    must(snapshot_output_open(&options, &failure, &output));
    out = snapshot_output_consumer(output);
    must(out.manifest(out.context, &manifest));

    static struct made_up processes[PROCESSES];
    for (int32_t i = 0; i < PROCESSES; i++)
        processes[i] = (struct made_up){.pid = i + 1, .start_ticks = 500, .anon_kb = 20000};
    for (uint64_t number = 0; number < samples; number++) {
        struct frame frame = {.kind = number % KEYFRAME_EVERY ? FRAME_DELTA : FRAME_KEY,
                              .number = number,
                              .start_ns = START_NS + number * NS_PER_S,
                              .end_ns = START_NS + number * NS_PER_S + NS_PER_MS,
                              .realtime_ns = DATE_NS + number * NS_PER_S};
        if (frame.kind == FRAME_KEY)
            must(snapshot_output_begin_key_frame(output, frame.start_ns));
        give_sample(processes, frame);
    }
    must(snapshot_output_finish(output));
    snapshot_output_free(output);
    return EXIT_SUCCESS;
}
