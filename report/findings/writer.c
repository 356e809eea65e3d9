#include "report/findings/writer.h"

#include "base/text.h"
#include "report/shell_word.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#define INPUTS_SPELLED_OUT 3

void finding_keep_error(struct finding_writer *writer, int result)
{
    if (result < 0 && writer->error == 0) {
        writer->error = result;
        writer->finding = NULL;
    }
}

void finding_begin(struct finding_writer *writer, enum finding_kind kind)
{
    finding_list *findings = &writer->summary->findings;
    finding_keep_error(writer, LIST_PUSH(findings, (struct finding){.kind = kind}));
    if (writer->error == 0)
        writer->finding = &findings->items[findings->count - 1];
}

void finding_set_time(struct finding_writer *writer, uint64_t ts_ns)
{
    if (writer->finding) {
        writer->finding->has_time = true;
        writer->finding->ts_ns = ts_ns;
    }
}

void finding_set_subject(struct finding_writer *writer, const struct subject *subject)
{
    if (writer->finding)
        writer->finding->subject = subject;
}

void finding_say(struct finding_writer *writer, const char *format, ...)
{
    char text[4 * sizeof(struct shown)];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    if (writer->finding)
        finding_keep_error(writer, text_append_printable(&writer->finding->text, slice_of(text)));
}

void finding_say_subject(struct finding_writer *writer, const struct subject *subject)
{
    struct shown shown = shown_subject(subject);
    bool begins_with_ours = subject->kind == SUBJECT_CGROUP
                                ? slice_starts_with(slice_of(shown.text), SLICE("cgroup /"))
                                : subject->kind != SUBJECT_PROCESS && subject->kind != SUBJECT_TREE;
    if (begins_with_ours)
        shown.text[0] += 'A' - 'a';
    finding_say(writer, "%s", shown.text);
}

static struct buffer *command_with_room(struct finding_writer *writer)
{
    if (writer->finding && writer->finding->command.size > 0)
        finding_keep_error(writer, buffer_append(&writer->finding->command, SLICE(" ")));
    return writer->finding ? &writer->finding->command : NULL;
}

void finding_suggest(struct finding_writer *writer, const char *format, ...)
{
    char text[256];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    struct buffer *command = command_with_room(writer);
    if (command)
        finding_keep_error(writer, buffer_append(command, slice_of(text)));
}

void finding_suggest_word(struct finding_writer *writer, struct slice word)
{
    struct buffer *command = command_with_room(writer);
    if (command)
        finding_keep_error(writer, shell_word_append(command, word));
}

// Many inputs are segments or numbered folders, and the shell can list them again.
static void suggest_pattern(struct finding_writer *writer, const char *const *paths, size_t count)
{
    struct slice head = slice_of(paths[0]);
    struct slice tail = head;
    size_t shortest = head.size;
    for (size_t i = 1; i < count; i++) {
        struct slice path = slice_of(paths[i]);
        shortest = MIN(shortest, path.size);
        while (!slice_starts_with(path, head))
            head.size--;
        while (!slice_ends_with(path, tail))
            tail = (struct slice){tail.data + 1, tail.size - 1};
    }
    size_t kept = MIN(tail.size, shortest - head.size);
    tail = (struct slice){tail.data + tail.size - kept, kept};
    struct buffer *command = command_with_room(writer);
    if (!command)
        return;
    int result = head.size > 0 ? shell_word_append(command, head) : 0;
    if (result == 0)
        result = buffer_append(command, SLICE("*"));
    if (result == 0 && tail.size > 0)
        result = shell_word_append(command, tail);
    finding_keep_error(writer, result);
}

bool finding_suggest_on_input(struct finding_writer *writer, const char *command)
{
    const struct summary *summary = writer->summary;
    for (size_t i = 0; i < summary->input_count; i++)
        if (summary->inputs[i][0] == '-')
            return false;
    if (summary->input_count == 0)
        return false;
    finding_suggest(writer, "proctape %s", command);
    if (summary->input_count > INPUTS_SPELLED_OUT)
        suggest_pattern(writer, summary->inputs, summary->input_count);
    else
        for (size_t i = 0; i < summary->input_count; i++)
            finding_suggest_word(writer, slice_of(summary->inputs[i]));
    return true;
}

void finding_suggest_time(struct finding_writer *writer, const char *option, uint64_t ts_ns)
{
    // Rounded up, or it would be the sample before.
    uint64_t ms = (history_offset_ns(writer->history, ts_ns) + NS_PER_MS - 1) / NS_PER_MS;
    if (ms % 1000 == 0)
        finding_suggest(writer, "%s %" PRIu64 "s", option, ms / 1000);
    else
        finding_suggest(writer, "%s %" PRIu64 ".%03" PRIu64 "s", option, ms / 1000, ms % 1000);
}

bool finding_suggest_moment(struct finding_writer *writer, uint64_t ts_ns)
{
    if (writer->history->span.samples == 0 || !finding_suggest_on_input(writer, "top"))
        return false;
    finding_suggest_time(writer, "--at", ts_ns);
    return true;
}

void finding_suggest_largest_files(struct finding_writer *writer, struct slice mount)
{
    finding_suggest(writer, "sudo du -axh --");
    finding_suggest_word(writer, mount);
    finding_suggest(writer, "| sort -h | tail");
}
