#include "tests/unit/scenes/script.h"

#include "base/io.h"
#include "parsers/cursor.h"
#include "tests/unit/scenes/statement.h"
#include "tests/unit/scenes/values.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>

struct scene {
    char title[160];
    struct cursor text;
};

static const struct player *the_player;
static const char *path;
static struct buffer file;
static struct scene opening; // what stands before the first title, and is played before each

static size_t line_number(size_t offset)
{
    size_t number = 1;
    for (size_t i = 0; i < offset; i++)
        number += file.data[i] == '\n';
    return number;
}

// Replaces each ${a|b|c} by its part in this column. `*columns` is 0 until one has been seen.
static void choose_column(struct cursor line, size_t column, size_t *columns, struct buffer *out)
{
    out->size = 0;
    while (!cursor_at_end(&line)) {
        struct cursor choices = {0};
        struct cursor choice = {0};
        if (!cursor_literal(&line, SLICE("${"))) {
            assert_true(cursor_take(&line, 1, &choice));
            assert_ok(buffer_append(out, cursor_rest(&choice)));
            continue;
        }
        assert_true(cursor_until(&line, '}', &choices));
        size_t count = 0;
        for (bool is_last = false; !is_last; count++) {
            is_last = !cursor_until(&choices, '|', &choice);
            if (count == column)
                assert_ok(buffer_append(out, cursor_rest(is_last ? &choices : &choice)));
        }
        if (*columns && count != *columns)
            fail_msg("%s:%zu: %zu columns, not %zu", path, line_number(line.at), count, *columns);
        *columns = count;
    }
}

static void play_statement(void)
{
    for (const struct verb *const *table = the_player->verbs; *table; table++) {
        for (const struct verb *verb = *table; verb->name; verb++) {
            if (slice_equals(statement_verb(), slice_of(verb->name))) {
                verb->play();
                statement_finish();
                return;
            }
        }
    }
    statement_complain("no such verb");
}

static void play_statements(struct cursor line)
{
    while (statement_read(&line))
        play_statement();
}

static void play_loop(struct cursor line)
{
    struct slice range = {0};
    int64_t first = 0;
    int64_t last = 0;
    assert_true(cursor_word(&line, &range) && value_parse_range(range, &first, &last));
    CLEANUP(buffer_done) struct buffer numbered = {0};
    for (int64_t number = first; number <= last; number++) {
        numbered.size = 0;
        struct cursor rest = line;
        for (struct cursor before; cursor_until(&rest, '%', &before);) {
            assert_ok(buffer_append(&numbered, cursor_rest(&before)));
            assert_ok(buffer_printf(&numbered, "%" PRId64, number));
        }
        assert_ok(buffer_append(&numbered, cursor_rest(&rest)));
        play_statements(cursor_of(buffer_slice(&numbered)));
    }
}

static bool play_lines(struct cursor text, size_t column, size_t *columns)
{
    bool holds = true;
    CLEANUP(buffer_done) struct buffer chosen = {0};
    for (struct cursor line; cursor_filled_line(&text, &line);) {
        if (cursor_peek(&line) == '#')
            continue;
        choose_column(line, column, columns, &chosen);
        struct cursor rest = cursor_of(buffer_slice(&chosen));
        (cursor_literal(&rest, SLICE("for ")) ? play_loop : play_statements)(rest);
        const char *complaints = statement_take_complaints();
        if (complaints)
            print_error("%s:%zu: column %zu:%s\n", path, line_number(line.at), column + 1,
                        complaints);
        holds &= !complaints;
    }
    return holds;
}

static void play_scene(void **state)
{
    const struct scene *scene = *state;
    bool holds = true;
    for (size_t column = 0, columns = 0; column == 0 || column < columns; column++) {
        if (the_player->begin)
            the_player->begin();
        holds &= play_lines(opening.text, column, &columns);
        holds &= play_lines(scene->text, column, &columns);
        if (the_player->end)
            the_player->end();
        size_t checks = statement_end_scene();
        assert_true(checks > 0);
    }
    assert_true(holds);
}

int script_main(int argc, char **argv, const struct player *player)
{
    the_player = player;
    path = argv[argc - 1];
    if (argc != 2 || file_read_at(AT_FDCWD, path, BUFFER_MAX_BYTES, &file) < 0)
        return 2;

    static struct scene scenes[512];
    static struct CMUnitTest tests[COUNT_OF(scenes)];
    size_t count = 0;
    struct cursor text = cursor_of(buffer_slice(&file));
    struct scene *scene = &opening;
    scene->text = text;
    for (struct cursor line; cursor_line(&text, &line);) {
        size_t start = line.at;
        if (!cursor_literal(&line, SLICE("= ")))
            continue;
        if (count == COUNT_OF(scenes))
            return 2;
        scene->text.end = start;
        scene = &scenes[count];
        scene->text = text;
        snprintf(scene->title, sizeof scene->title, "%.*s", (int)cursor_left(&line),
                 cursor_rest(&line).data);
        tests[count++] = (struct CMUnitTest){
            .name = scene->title, .test_func = play_scene, .initial_state = scene};
    }
    return count == 0 || _cmocka_run_group_tests(path, tests, count, NULL, NULL) != 0;
}
