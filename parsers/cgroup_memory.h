// A cgroup's memory files, of versions 1 and 2. memory.stat, memory.events and memory.oom_control
// are read with keyed_value_next, and memory.pressure with pressure_parse.
#pragma once

#include "base/macros.h"
#include "base/slice.h"
#include "parsers/parse_error.h"

#define CGROUP_UNLIMITED UINT64_MAX

// A file of one number, such as memory.current. Each way to say "no limit" gives CGROUP_UNLIMITED.
/*@ requires readable(input);
    assigns *out, *error; */
MUST_CHECK int cgroup_amount_parse(struct slice input, uint64_t *out, struct parse_error *error);

// The same for a number that stood elsewhere.
/*@ assigns \nothing; */
uint64_t cgroup_amount_of(uint64_t number);

// The file `path` of a snapshot's cgroup: one line, as /proc/PID/cgroup spells it.
/*@ requires readable(input);
    assigns *path, *error;
    ensures \result == 0 ==> readable(*path); */
MUST_CHECK int cgroup_path_parse(struct slice input, struct slice *path, struct parse_error *error);

// "/a" for "/a/b", "/" for "/a", and empty for "/".
/*@ requires readable(path);
    assigns \nothing;
    ensures readable(\result); */
struct slice cgroup_path_parent(struct slice path);

// Whether `path` is `top` or lies below it. `*rest` is then what follows, without a first slash.
/*@ requires readable(path) && readable(top);
    assigns *rest;
    ensures \result ==> readable(*rest); */
bool cgroup_path_is_within(struct slice path, struct slice top, struct slice *rest);
