#include "execute/tool_executor.h"

#include "execute/tool.h"

// For a pair. A tool that is timed alone gets a side's share of it.
#define BUDGET_S 4.0
// Of a tool that is timed alone, unless its suite says how many.
enum { LEAST_REPEATS = 5 };
// A process's start says more of a tool's time than further digits would.
static const double PRECISION = 1;
// Other runs wait for the device no longer than this and one round.
static const double LONGEST_HOLD_S = 0.5;

typedef struct {
    DeviceSlot *slot;
    const TimingRequest *request;
    StopRule rule;
    double start_s, held_since_s;
    int turns;
} ToolTiming;

static bool check(DeviceSlot *slot, const Kernel *kernel, const CheckRequest *request G_GNUC_UNUSED,
                  CheckReply *reply, GError **error) {
    ToolReading reading = {0};
    bool ran = tool_run(slot, kernel, &reading, error);
    reply->kernel_name = reading.kernel_name;
    return ran;
}

// --timeout limits each process, so here the budget alone limits the timing.
static StopRule rule_for_tool(const TimingRequest *request) {
    g_autoptr(json_object) tool =
        json_parse(request->kernels[request->count - 1].kernel.program->tool);
    gint64 repeats = json_get_integer(tool, "repeats");
    StopRule rule = request->rule;
    rule.limit_s = MORE_BUDGET * rule.budget_s;
    rule.patience_rounds = FIRST_LOOK;
    if (request->goal == GOAL_VERDICT) {
        rule.least_rounds = MAX(repeats, FIRST_LOOK);
        rule.precision = PRECISION;
    } else if (request->goal != GOAL_HEAT) {
        rule.least_rounds = repeats ? repeats : LEAST_REPEATS;
        rule.most_rounds = repeats ? repeats : ENOUGH_LAUNCHES;
        rule.budget_s /= SIDE_COUNT;
        rule.limit_s = rule.budget_s;
    }
    return rule;
}

static double time_left_s(const ToolTiming *timing) {
    const StopRule *rule = &timing->rule;
    double spent_s = seconds_now() - timing->start_s, turn_s = spent_s / timing->turns;
    double needed_s =
        turn_s * ((double)rule->least_rounds * timing->request->count - timing->turns);
    double allowed_s = (spent_s < rule->budget_s ? rule->budget_s : rule->limit_s) - spent_s;
    return fmax(turn_s, fmax(needed_s, allowed_s));
}

static bool take(void *context, const Turn *turns, int count, double *ns, GError **error) {
    ToolTiming *timing = context;
    if (seconds_now() - timing->held_since_s > LONGEST_HOLD_S) {
        if (!slot_give_way(timing->slot, error))
            return false;
        timing->held_since_s = seconds_now();
    }
    for (int i = 0; i < count; i++) {
        ToolReading reading;
        if (!tool_run(timing->slot, &timing->request->kernels[turns[i].kernel].kernel, &reading,
                      error))
            return false;
        ns[i] = reading.ns;
        timing->turns++;
        progress_within_step(timing->slot->progress, time_left_s(timing));
    }
    return true;
}

static GPtrArray *sample(DeviceSlot *slot, const TimingRequest *request, GError **error) {
    ToolTiming timing = {slot, request, rule_for_tool(request), seconds_now(), seconds_now()};
    SampleSource source = {take, &timing, .copies = 1};
    GPtrArray *series =
        time_rounds(&source, (int)request->count, request->goal, &timing.rule, error);
    return series ? measurements_of(series, source.timer, CONDITION_NONE) : NULL;
}

const Executor TOOL_EXECUTOR = {
    .has_own_buffers = true, .budget_s = BUDGET_S, .check = check, .sample = sample};
