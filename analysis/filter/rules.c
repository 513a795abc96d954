#include "analysis/filter/rules.h"

#include <stdlib.h>
#include <string.h>

bool rules_can_name(const struct region *region)
{
    const char *symbol = region->symbol;
    return region->manual || !(strstr(symbol, "+0x") || strstr(symbol, "addr=<") == symbol ||
                               !strcmp(symbol, "(others)"));
}

static char *spell(void (*speller)(FILE *, const struct region *), const struct region *region)
{
    char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return NULL;
    if (!region->fixed && rules_can_name(region))
        speller(out, region);
    if (!fclose(out))
        return text;
    free(text);
    return NULL;
}

static int compare_members(const void *left, const void *right, void *context)
{
    char *const *texts = context;
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    int order = strcmp(texts[a], texts[b]);
    return order ? order : (a > b) - (a < b);
}

static bool fill(struct rules *rules, const struct regions *regions,
                 const struct filter_syntax *syntax)
{
    for (uint32_t number = 0; number < regions->region_count; number++) {
        const struct region *region = &regions->regions[number];
        rules->members[number] = number;
        rules->region_count++;
        if (!(rules->texts[number] = spell(syntax->spell_rule, region)) ||
            (syntax->spell_subject &&
             !(rules->subjects[number] = spell(syntax->spell_subject, region))))
            return false;
    }
    qsort_r(rules->members, rules->region_count, sizeof *rules->members, compare_members,
            (void *)rules->texts);
    for (const uint32_t *member = rules->members; member < rules->members + rules->region_count;
         member++) {
        const char *text = rules->texts[*member];
        if (!*text)
            continue;
        if (!rules->count || strcmp(text, rules->rules[rules->count - 1].text) != 0)
            rules->rules[rules->count++] = (struct rule){text, .regions = member};
        rules->rules[rules->count - 1].region_count++;
    }
    return true;
}

struct rules *rules_create(const struct regions *regions, const struct filter_syntax *syntax)
{
    size_t most = regions->region_count + 1;
    struct rules *rules = malloc(sizeof *rules);
    if (!rules)
        return NULL;
    *rules = (struct rules){.rules = calloc(most, sizeof *rules->rules),
                            .texts = (char **)calloc(most, sizeof(char *)),
                            .subjects = (char **)calloc(most, sizeof(char *)),
                            .members = calloc(most, sizeof *rules->members)};
    if (rules->rules && rules->texts && rules->subjects && rules->members &&
        fill(rules, regions, syntax))
        return rules;
    rules_destroy(rules);
    return NULL;
}

void rules_destroy(struct rules *rules)
{
    if (!rules)
        return;
    for (size_t number = 0; number < rules->region_count; number++) {
        free(rules->texts[number]);
        free(rules->subjects[number]);
    }
    free(rules->rules);
    free((void *)rules->texts);
    free((void *)rules->subjects);
    free(rules->members);
    free(rules);
}

struct rule_search rules_search(const struct rules *rules, uint32_t region)
{
    const char *subject = rules->subjects[region];
    return (struct rule_search){rules, subject ? subject : rules->texts[region], .whole = !subject,
                                .high = rules->count};
}

/* The first rule of the search's range whose next byte is at least `byte`. */
static size_t first_from(const struct rule_search *search, int byte)
{
    size_t low = search->low, high = search->high;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if ((unsigned char)search->rules->rules[middle].text[search->depth] < byte)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Narrows the sorted rules byte by byte, so that time does not grow with rules times regions. */
struct rule *rule_search_next(struct rule_search *search)
{
    while (*search->start) {
        int byte = (unsigned char)search->start[search->depth];
        if (!byte || search->low == search->high) {
            if (search->whole)
                return NULL;
            *search = (struct rule_search){search->rules, search->start + 1,
                                           .high = search->rules->count};
            continue;
        }
        search->low = first_from(search, byte);
        search->high = first_from(search, byte + 1);
        search->depth++;
        struct rule *first = &search->rules->rules[search->low];
        if (search->low < search->high && !first->text[search->depth] &&
            !(search->whole && search->start[search->depth]))
            return first;
    }
    return NULL;
}
