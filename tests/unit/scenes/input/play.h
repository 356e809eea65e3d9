// What the verbs of tests/scenes/input/ share. Each scene has an empty folder as its own.
#pragma once

#include "tests/unit/scenes/facts.h"
#include "tests/unit/scenes/script.h"

// files.c. Both add to the end of a file, and make it and its folders if need be.
void append_to_file(const char *path, struct slice bytes);
void append_to_archive(struct slice path, struct slice bytes); // the one that `tar` named last
void choose_archive(const char *path);
const char *chosen_archive(void);
void read_whole_file(const char *path, struct buffer *bytes);

// "error" is an errno's name, and must be given if there is one.
void expect_result(int result, const char *message);
const char *errno_name(int error); // of those that scenes use

void forget_reading(void);
void forget_recording(void);
void forget_faults(void);

extern const struct verb file_verbs[], snapshot_verbs[], reading_verbs[], recording_verbs[],
    fault_verbs[];
