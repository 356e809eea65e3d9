// A TIME, parsed and then placed in a recording of two days whose clock was set back once.
#include "fuzz/parsed_properties.h"
#include "moment/time_resolve.h"

#define SECOND_NS ((int64_t)NS_PER_S)
#define DAY_NS (86400 * SECOND_NS)
#define FIRST_NS (1000 * SECOND_NS)
#define DATE_NS (1798254000 * SECOND_NS)

static void require_date_leads_back(const struct extent *extent, int64_t ts_ns)
{
    struct time_spec spec;
    struct failure failure = {0};
    int64_t date_ns = extent_date_ns(extent, ts_ns);
    int64_t again_ns;
    REQUIRE(time_spec_parse(extent_format_date(date_ns).text, &spec, &failure) == 0);
    if (time_spec_resolve(&spec, extent, &(struct landmarks){0}, &again_ns, &failure) == 0)
        REQUIRE(extent_date_ns(extent, again_ns) == date_ns / SECOND_NS * SECOND_NS);
    else
        REQUIRE(strstr(failure.message, "recorded twice"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct slice input = fuzz_input(data, size);
    CLEANUP(buffer_done) struct buffer text = {0};
    PRINT(&text, "%.*s", (int)MIN(input.size, KIB), input.size ? input.data : "");
    struct time_spec spec;
    struct failure failure = {0};
    if (time_spec_parse(text.data, &spec, &failure) < 0) {
        REQUIRE(failure.message[0]);
        return 0;
    }

    struct extent_boot boot = {.first_ns = FIRST_NS, .last_ns = FIRST_NS + 2 * DAY_NS};
    struct clock_stretch stretches[] = {
        {FIRST_NS, FIRST_NS + DAY_NS - 1, DATE_NS},
        {FIRST_NS + DAY_NS, boot.last_ns, DATE_NS + DAY_NS - 600 * SECOND_NS},
    };
    struct extent extent = {.boots = {&boot, 1, 1},
                            .stretches = {stretches, 2, 2},
                            .first_ns = boot.first_ns,
                            .last_ns = boot.last_ns,
                            .interval_ns = SECOND_NS};
    struct landmarks landmarks = {.has_kill = true, .kill_ns = FIRST_NS + DAY_NS / 2};
    int64_t ts_ns;
    int result = time_spec_resolve(&spec, &extent, &landmarks, &ts_ns, &failure);
    REQUIRE(result == 0 || (result == ERROR_NO_SUCH_TIME && failure.message[0]));
    if (result == 0) {
        REQUIRE(ts_ns >= extent.first_ns && ts_ns < extent.last_ns + SECOND_NS);
        require_date_leads_back(&extent, ts_ns);
    }
    return 0;
}
