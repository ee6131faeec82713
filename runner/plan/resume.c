#include "plan/resume.h"

#include "base/text.h"
#include "plan/digest.h"

// The finished cases are built again, mostly from the cache. So an edited comment does no harm.
static bool check_side(const Sweep *sweep, SideName side, GError **error) {
    Work work = sweep_first_work(sweep, side);
    FOR_EACH (PlannedCase, planned, sweep->sides[side].plan)
        if (journal_recall(sweep->journal, work, &planned->key))
            submit_for_code_digest(sweep->pool, planned);
    FOR_EACH (PlannedCase, planned, sweep->sides[side].plan) {
        const Entry *entry = journal_recall(sweep->journal, work, &planned->key);
        if (entry && entry->code != case_code_digest(sweep->pool, planned))
            return fail(error,
                        "%s cannot be resumed: the kernel or the reference of '%s' has changed "
                        "since it was measured. Undo that, or start again without --resume",
                        sweep->run->folder, planned->key.id);
    }
    return true;
}

bool check_kernels_unchanged(const Session *session, GError **error) {
    FOR_EACH (Sweep, sweep, session->sweeps)
        if (!check_side(sweep, SIDE_NEW, error) || !check_side(sweep, SIDE_OLD, error))
            return false;
    return true;
}

static bool is_made_of(const Settings *settings, const char *made_of, GError **error) {
    g_autoptr(Session) session = session_open(settings, error);
    return session && made_of_digest(session) == made_of;
}

bool check_finished_run_holds(Settings settings, const Run *finished, GError **error) {
    g_autofree char *scratch = finished->made_of ? g_dir_make_tmp("perfsweep-XXXXXX", error) : NULL;
    settings.dry_run = true;
    settings.resume = false;
    settings.out = scratch;
    bool holds = scratch && is_made_of(&settings, finished->made_of, error);
    if (scratch)
        path_remove(scratch);
    if (holds || *error)
        return holds;
    return fail(
        error,
        "%s was finished already, and %s. Start again without --resume, or see that run with: "
        "perfsweep report %s",
        finished->folder,
        finished->made_of ? "the suite, the options or a kernel has changed since"
                          : "cannot be held against the kernels as they are now",
        text_shell_word(finished->folder));
}
