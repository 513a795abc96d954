#include "core/base/strategies.h"

#include <stddef.h>

/* clang-format off */
#define COUNT(key, fallback, least, most, help) {key, OPTION_COUNT, fallback, "N", least, most, help}
#define SIZE(key, fallback, least, most, help) {key, OPTION_SIZE, fallback, "SIZE", least, most, help}
#define CHOICE(key, fallback, values, help) {key, OPTION_CHOICE, fallback, values, 0, 0, help}
#define LIST(key, fallback, values, help) {key, OPTION_LIST, fallback, values, 0, 0, help}
#define TEXT(key, placeholder, help) {key, OPTION_TEXT, "", placeholder, 0, 0, help}
#define NEEDED_TEXT(key, placeholder, help) {key, OPTION_TEXT, NULL, placeholder, 0, 0, help}
#define DEFAULT_TEXT(key, fallback, placeholder, help) {key, OPTION_TEXT, fallback, placeholder, 0, 0, help}
#define RANKS(key, help) {key, OPTION_RANKS, "", "N/N-N/...", 0, 0, help}
#define NO_OPTIONS {0}
#define STRATEGY(name, summary, ...) {#name, summary, {__VA_ARGS__}},
/* clang-format on */

const struct strategy_info strategy_infos[STRATEGY_COUNT] = {
#include "core/base/strategies.def"
};
