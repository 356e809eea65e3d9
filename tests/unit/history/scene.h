// A test that plays a stage into a history of its own, and asks what became of it.
#pragma once

#include "history/history.h"
#include "tests/support/unit.h"
#include "tests/unit/history/stage.h"

#define MIB_OF(count) ((int64_t)(count) * (int64_t)MIB)

#define SCENE(name)                                                                                \
    static void name##_scene(struct history *history, struct stage *stage);                        \
    TEST(name)                                                                                     \
    {                                                                                              \
        scene_play(name##_scene);                                                                  \
    }                                                                                              \
    static void name##_scene(struct history *history, struct stage *stage)

// Samples come a second apart.
void scene_play(void (*scene)(struct history *history, struct stage *stage));

struct memory {
    int64_t mapped;
    int64_t anon;
    int64_t file;
    int64_t shmem;
};

// `mapped` is raised to hold the rest.
void scene_set_memory(struct process *process, struct memory memory);
struct process *scene_start(struct stage *stage, int32_t pid, int32_t ppid, const char *name,
                            struct memory memory);

// Each fails if there is none, and gives the first of several.
const struct subject *scene_subject(const struct history *history, enum subject_kind kind,
                                    const char *name);
const struct group *scene_group(const struct history *history, enum subject_kind kind,
                                const char *name);

// The leaks that no other subject tells better, as "process api: anon; machine: shmem".
void assert_told(const struct history *history, const char *expected);
