#include "stats/racing.h"

#include <glib.h>
#include <math.h>

enum { FINALISTS = 12 };

// How far behind the leader a contender's best launch may be after one round, two, and more. Single
// launches of real kernels were seen up to 36% slow, and two in a row hardly ever.
static const double SLACK[] = {0.5, 0.15, 0.06};
static const double FINAL_SLACK = 0.03;

static double shortest(const double *ns, int count) {
    double least = INFINITY;
    for (int i = 0; i < count; i++)
        least = fmin(least, ns[i]);
    return least;
}

double race_time(const double *ns, int count) {
    return fmax(count < 5 ? shortest(ns, count) : estimate_centre(ns, count).value, 1);
}

static const Contender *leader_of(Contender *contenders, int size) {
    const Contender *leader = NULL;
    for (int i = 0; i < size; i++)
        if (!contenders[i].out && (!leader || race_time(contenders[i].ns, contenders[i].count) <
                                                  race_time(leader->ns, leader->count)))
            leader = &contenders[i];
    return leader;
}

bool race_cull(Contender *contenders, int size, const Timer *timer, const StopRule *rule,
               double spent_s) {
    const Contender *leader = leader_of(contenders, size);
    int rounds = leader->count, undecided = 0;
    // The timer's own jitter is many times its resolution, and matters on short kernels.
    double slack = SLACK[MIN(rounds, (int)G_N_ELEMENTS(SLACK)) - 1];
    double bar = race_time(leader->ns, rounds) * (1 + slack) + 20 * slack * timer->resolution_ns;
    for (int i = 0; i < size; i++) {
        Contender *contender = &contenders[i];
        if (contender->out || contender == leader)
            continue;
        contender->out = shortest(contender->ns, rounds) > bar;
        if (contender->out || rounds < FIRST_LOOK) {
            undecided += !contender->out;
            continue;
        }
        Finding finding =
            examine_pair(&(Series){leader->ns, rounds, leader->ns, rounds},
                         &(Series){contender->ns, rounds, contender->ns, rounds}, timer, rule);
        contender->out = finding.change.low > 0;
        // Whichever of two this close wins, the choice is good.
        undecided += !contender->out && finding.change.low < -finding.threshold / 2;
    }
    return !undecided || (rounds >= FIRST_LOOK && spent_s >= rule->budget_s);
}

int heat_winner(const double *times, const int *counts, int size) {
    int winner = -1;
    for (int i = 0; i < size; i++)
        if (!isnan(times[i]) && (winner < 0 || counts[i] > counts[winner] ||
                                 (counts[i] == counts[winner] && times[i] < times[winner])))
            winner = i;
    return winner;
}

static bool run_heat(const Track *track, const int *contenders, int size, bool is_final,
                     double *times, int *leader) {
    double heat_times[HEAT_SIZE];
    int place;
    if (!track->heat(contenders, size, is_final, heat_times, &place, track->context))
        return false;
    for (int i = 0; i < size; i++)
        times[contenders[i]] = heat_times[i];
    *leader = place < 0 ? -1 : contenders[place];
    return true;
}

// The fastest not yet chosen, if it is close to the leader. Times from other heats are good enough
// for that.
static int next_finalist(const double *times, int count, const int *chosen, int size) {
    int best = -1;
    for (int i = 0; i < count; i++) {
        bool is_open = times[i] <= times[chosen[0]] * (1 + FINAL_SLACK) &&
                       (best < 0 || times[i] < times[best]);
        for (int j = 0; is_open && j < size; j++)
            is_open = chosen[j] != i;
        best = is_open ? i : best;
    }
    return best;
}

bool run_tournament(int count, const Track *track, int *winner) {
    g_autofree double *times = g_new0(double, count + 1);
    int contenders[HEAT_SIZE], size;
    *winner = -1;
    for (int next = 0; next < count;) {
        size = 0;
        if (*winner >= 0)
            contenders[size++] = *winner;
        while (size < HEAT_SIZE && next < count)
            contenders[size++] = next++;
        if (!run_heat(track, contenders, size, false, times, winner))
            return false;
    }
    contenders[0] = *winner;
    for (size = 1; *winner >= 0 && size < FINALISTS &&
                   (contenders[size] = next_finalist(times, count, contenders, size)) >= 0;)
        size++;
    return size == 1 || run_heat(track, contenders, size, true, times, winner);
}
