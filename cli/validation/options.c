#include "cli/validation/options.h"

#include "cli/common/console.h"

enum {
    KEY_MPIEXEC = 0x200,
    KEY_LAUNCHES,
    KEY_LIMIT,
    KEY_KEEP,
    KEY_HERE,
};

static const struct argp_option option_table[] = {
    {"ranks", 'n', "RANKS", 0, "ranks of each launch [2]", 0},
    {"mpiexec", KEY_MPIEXEC, "CMD", 0, "the MPI launcher, with its options", 0},
    {"launches", KEY_LAUNCHES, "N", 0, "launches of each kind [5; weigh: as the precision needs]",
     0},
    {"limit", KEY_LIMIT, "SECONDS", 0, "stop a launch that takes longer [3600 for a program]", 0},
    {"keep", KEY_KEEP, "FOLDER", 0, "keep each launch's recording and files in this new folder", 0},
    {"here", KEY_HERE, NULL, 0, "run the program in this folder, not in a scratch one", 0},
    {0},
};

static error_t parse_option(int key, char *argument, struct argp_state *state)
{
    struct campaign *campaign = state->input;
    switch (key) {
    case ARGP_KEY_INIT:
        campaign->ranks = 2;
        campaign->rounds = 5;
        return 0;
    case 'n':
        return options_parse_count("-n", argument, RECORDING_MAX_RANKS, &campaign->ranks, state);
    case KEY_LAUNCHES:
        campaign->has_rounds = true;
        return options_parse_count("--launches", argument, SCORE_MAX_TRIALS, &campaign->rounds,
                                   state);
    case KEY_LIMIT:
        return options_parse_count("--limit", argument, 10000000, &campaign->limit_s, state);
    case KEY_KEEP:
        campaign->kept_folder = argument;
        return 0;
    case KEY_MPIEXEC:
        campaign->mpiexec = argument;
        return 0;
    case KEY_HERE:
        campaign->here = true;
        return 0;
    case ARGP_KEY_ARGS:
        campaign->program = state->argv + state->next;
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

const struct argp campaign_parser = {.options = option_table, .parser = parse_option};

void campaign_add_monitor(struct campaign *campaign, const char *typed, struct argp_state *state)
{
    struct error error;
    if (campaign->monitor_count == CAMPAIGN_MAX_MONITORS)
        argp_error(state, "at most %d monitors can be given at once", CAMPAIGN_MAX_MONITORS);
    else if (!(campaign->monitors[campaign->monitor_count++] = spec_create(typed, &error)))
        argp_error(state, "%s", error.text);
}

/* The bare launches are the program's without its tool, which no other monitor switches off. */
void campaign_check_linked(const struct campaign *campaign, struct argp_state *state)
{
    size_t count = 0;
    for (size_t index = 0; index < campaign->monitor_count; index++)
        count += campaign->monitors[index]->foreign == SPEC_FOREIGN_LINKED;
    if (count && !campaign->program)
        argp_error(state, "the twins are linked with no tool: name your program after --");
    if (count && count < campaign->monitor_count)
        argp_error(state, "take linked apart from other monitors, under which its tool runs on");
}

int campaign_run_on_console(struct campaign *campaign)
{
    struct console console;
    return console_close(&console, campaign_run(campaign, console_open(&console)));
}
