#include "judge/policy.h"

#include "model/device_facts.h"

static const double CASE_RISK = 0.025, RUN_RISK = 0.005;
static const double PRECISION = 0.25;

Policy policy_for(const char *kind) {
    return kind_is_gpu(kind) ? (Policy){1, 0.25, 4} : (Policy){3, 1, 12};
}

StopRule rule_for_timing(Allowance allowance) {
    return (StopRule){allowance.threshold_pct / 100, CASE_RISK, PRECISION, allowance.budget_s,
                      allowance.timeout_s / 3};
}

StopRule rule_for_glance(Allowance allowance) {
    StopRule rule = rule_for_timing(allowance);
    rule.precision = 1;
    rule.is_glance = true;
    rule.limit_s = fmin(rule.limit_s, rule.budget_s);
    rule.budget_s /= 10;
    return rule;
}

StopRule rule_for_confirming(Allowance allowance, unsigned suspects) {
    StopRule rule = rule_for_timing(allowance);
    rule.risk = RUN_RISK / suspects;
    return rule;
}

StopRule rule_for_race(Allowance allowance, bool is_final) {
    StopRule rule = rule_for_timing(allowance);
    rule.budget_s /= is_final ? 4 : 50;
    return rule;
}
