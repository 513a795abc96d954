#include "tests/workers/agreement.h"

#include <stdio.h>

static bool numbers_agree(double one, double other, const char *path)
{
    size_t length = strlen(path);
    bool is_time = length > 2 && !strcmp(path + length - 2, "_s");
    return fabs(one - other) <= (is_time ? 1e-9 : 1e-6 * fabs(one));
}

static void compare(const json_t *one, const json_t *other, const char *path)
{
    char inner[512];
    const char *key;
    json_t *value;
    if (json_is_object(one) && json_object_size(one) == json_object_size(other)) {
        json_object_foreach ((json_t *)one, key, value) {
            snprintf(inner, sizeof inner, "%.400s.%s", path, key);
            compare(value, json_object_get(other, key), inner);
        }
    } else if (json_is_array(one) && json_array_size(one) == json_array_size(other)) {
        for (size_t index = 0; index < json_array_size(one); index++) {
            snprintf(inner, sizeof inner, "%.400s[%zu]", path, index);
            compare(json_array_get(one, index), json_array_get(other, index), inner);
        }
    } else if (json_is_real(one) && json_is_real(other)
                   ? !numbers_agree(json_real_value(one), json_real_value(other), path)
                   : !json_equal(one, other)) {
        cr_assert_fail("%s: %.300s, and then %.300s", path, json_dumps(one, JSON_ENCODE_ANY),
                       other ? json_dumps(other, JSON_ENCODE_ANY) : "nothing");
    }
}

void assert_agree(const json_t *one, const json_t *other, const char *what)
{
    cr_assert(one && other, "%s: there is no answer", what);
    compare(one, other, what);
}

struct simulation varied_simulation(uint64_t seed, uint32_t ranks, uint64_t calls)
{
    bool skewed = seed % 3 == 2;
    return (struct simulation){seed,
                               ranks,
                               calls,
                               SHARED_PATTERNS,
                               .work_ns = seed % 2 ? 5000 : 500,
                               .before_ns = 600,
                               .after_ns = 400,
                               .weighed = seed % 2 == 0,
                               .clock_offset_ns = skewed ? 5000000 : 0,
                               .sync_error_ns = skewed ? 20000 : 0,
                               .clock_drift_ppm = skewed ? 40 : 0,
                               .two_hosts = skewed,
                               .threads = seed % 3 == 0};
}
