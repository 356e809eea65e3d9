// Gives an engine files and frames. The first frame starts at 1 s, and each a second later.
#include "engine/engine.h"
#include "tests/unit/scenes/engine/events.h"
#include "tests/unit/scenes/engine/observer.h"
#include "tests/unit/scenes/facts.h"

#include <inttypes.h>

static struct failure failure;
static struct engine *engine;
static struct frame_consumer consumer;
static struct manifest manifest;
static struct frame frame;
static struct frame_note notes[16];

static void begin(void)
{
    failure = (struct failure){0};
    manifest = (struct manifest){.ticks_per_s = 100, .page_bytes = 4096, .trace_level = 1};
    frame = (struct frame){.start_ns = NS_PER_S, .notes = notes};
    next_event_ns = frame.start_ns + 100 * NS_PER_MS;
    observer_refuse(NULL);
    engine = engine_new(observer_sink(), &failure);
    assert_non_null(engine);
    consumer = engine_consumer(engine);
    assert_ok(consumer.manifest(engine, &manifest));
}

static void end(void)
{
    engine_free(engine);
    buffer_done(&event_lines);
    facts_forget();
}

static void play_manifest(void)
{
    GIVE(&manifest, trace_level);
    GIVE(&manifest, foreign);
    GIVE(&manifest, fds);
    GIVE(&manifest, cpus);
    GIVE(&manifest, kernel_log);
    GIVE(&manifest, recorder_pid);
    GIVE(&manifest, time_in_state_cache);
    GIVE(&manifest, boottime_offset_ns);
    GIVE_ARRAY(&manifest, architecture);
    GIVE_ARRAY(&manifest, boot_id);
    GIVE_ARRAY(&manifest, selection);
    GIVE_ARRAY(&manifest, maps);
    GIVE_ARRAY(&manifest, ftrace);
    assert_ok(consumer.manifest(engine, &manifest));
}

static struct file_id id_of(struct slice path)
{
    struct file_id id;
    if (!file_id_parse(path, &id))
        assert_true(file_id_parse_under(SLICE(TRACEFS_FOLDER), path, &id));
    return id;
}

// A failure is an error unless the statement has `fails`.
static void expect_result(int result)
{
    if (result != 0 && !is_given("fails"))
        statement_complain("gave %d", result);
    expect_number("fails", result != 0);
}

// file PATH TEXT; a path in tracefs may leave out its folder.
static void play_file(void)
{
    struct file_id id = id_of(word_text(0));
    expect_result(consumer.file(engine, &id, word_text(1)));
}

// stat PID [NAME], or a thread's with `tid`
static void play_stat(void)
{
    struct file_id id = {.kind = is_given("tid") ? FILE_THREAD_STAT : FILE_STAT,
                         .pid = (int32_t)word_number(0),
                         .number = (int32_t)given_number("tid", 0)};
    CLEANUP(buffer_done) struct buffer text = {0};
    assert_ok(buffer_printf(
        &text,
        "%d (%s) %c %" PRId64 " 1 1 0 -1 %" PRId64 " 3 0 4 0 %" PRIu64 " 0 0 0 20 0 %" PRId64
        " 0 %" PRIu64 " %" PRId64 " 2 0 %" PRId64 " %" PRId64 " %" PRId64
        " 0 0 0 0 0 0 0 0 0 17 0 0 0 0 0 0 0 0 0 0 0 0 0 %" PRId64 "\n",
        id.pid, word_count() > 1 ? scene_string(word_text(1)) : "a",
        given_text("state", SLICE("S")).data[0], given_number("ppid", 1), given_number("flags", 0),
        (uint64_t)given_number("utime", 0), given_number("threads", 1),
        (uint64_t)given_number("start", 5), given_number("vsize", 16384), given_number("code", 0),
        given_number("code", 0), given_number("code", 0), given_number("exit_code", 0)));
    expect_result(consumer.file(engine, &id, buffer_slice(&text)));
}

// note KIND PATH [VALUE], or note gap CAUSE
static void play_note(void)
{
    static const char *const kinds[] = {"gone",  "error",   "read_at", "entries",
                                        "stuck", "created", "gap"};
    struct frame_note note = {0};
    while (!slice_equals(word_text(0), slice_of(kinds[note.kind])))
        assert_true(++note.kind < COUNT_OF(kinds));
    if (note.kind != NOTE_GAP)
        note.id = id_of(word_text(1));
    if (note.kind == NOTE_GAP || word_count() > 2)
        note.value = (uint64_t)word_number(word_count() - 1);
    assert_true(frame.note_count < COUNT_OF(notes));
    notes[frame.note_count++] = note;
}

// key, delta or extra commits a frame, and checks what the sink was told of it.
static void play_frame(void)
{
    struct file_id text = {.kind = FILE_FTRACE_TEXT};
    if (event_lines.size > 0)
        assert_ok(consumer.file(engine, &text, buffer_slice(&event_lines)));
    event_lines.size = 0;
    frame.kind = slice_equals(statement_verb(), SLICE("key"))     ? FRAME_KEY
                 : slice_equals(statement_verb(), SLICE("delta")) ? FRAME_DELTA
                                                                  : FRAME_EXTRA;
    frame.watermark_ns = WATERMARK_ALL;
    GIVE(&frame, number);
    GIVE(&frame, start_ns);
    GIVE(&frame, watermark_ns);
    GIVE(&frame, skipped_ticks);
    GIVE(&frame, complete);
    frame.end_ns = frame.start_ns + 10 * NS_PER_MS;
    observer_begin_frame();
    expect_result(consumer.commit(engine, &frame));

    struct demands demands = engine_demands(engine);
    facts_about("frame");
    for (size_t i = 0; i < demands.count; i++)
        fact_add("demands", demands.items[i].kind == DEMAND_TASK ? "%d" : "%d/%d",
                 demands.items[i].tid, demands.items[i].fd);
    facts_expect(SLICE("frame"));
    frame = (struct frame){
        .number = frame.number + 1, .start_ns = frame.start_ns + NS_PER_S, .notes = notes};
    next_event_ns = MAX(next_event_ns, frame.start_ns + 100 * NS_PER_MS);
}

static void play_abort(void)
{
    consumer.abort(engine);
}

static void play_finish(void)
{
    observer_begin_frame();
    expect_result(engine_finish(engine));
    facts_expect(SLICE("frame"));
}

// refuse CALL
static void play_refuse(void)
{
    observer_refuse(scene_string(word_text(0)));
}

static void check_totals(void)
{
    const struct engine_stats *stats = engine_stats(engine);
    EXPECT(stats, frames);
    EXPECT(stats, samples);
    EXPECT(stats, processes);
    EXPECT(stats, kills);
    EXPECT(stats, unreadable_files);
    EXPECT(stats, malformed_files);
    expect_number("denied_exe", (int64_t)stats->denied[FILE_EXE]);
    expect_text("first_unreadable", slice_of(stats->first_unreadable_path));
    expect_text("first_malformed", slice_of(stats->first_malformed_path));
    EXPECT(&stats->ftrace, events);
    EXPECT(&stats->ftrace, losses);
    EXPECT(&stats->ftrace, lost_events);
    EXPECT(&stats->ftrace, bad_pages);
    EXPECT(&stats->ftrace, bad_records);
    EXPECT(&stats->ftrace, bad_lines);
    EXPECT(&stats->ftrace, unknown_events);
    EXPECT(&stats->ftrace, rss_unknown_members);
    EXPECT(&stats->ftrace, rss_unknown_owners);
}

int main(int argc, char **argv)
{
    static const struct verb own[] = {{"manifest", play_manifest},
                                      {"file", play_file},
                                      {"stat", play_stat},
                                      {"note", play_note},
                                      {"key", play_frame},
                                      {"delta", play_frame},
                                      {"extra", play_frame},
                                      {"abort", play_abort},
                                      {"finish", play_finish},
                                      {"refuse", play_refuse},
                                      {"totals", check_totals},
                                      {"of", facts_check},
                                      {0}};
    static const struct verb *const verbs[] = {own, event_verbs, NULL};
    return script_main(argc, argv, &(struct player){begin, end, verbs});
}
