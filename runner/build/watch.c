#include "build/watch.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

void file_stamp(const char *path, char stamp[STAMP_BYTES]) {
    struct stat status;
    if (stat(path, &status) != 0)
        snprintf(stamp, STAMP_BYTES, "absent");
    else if (!S_ISREG(status.st_mode))
        snprintf(stamp, STAMP_BYTES, S_ISDIR(status.st_mode) ? "folder" : "special");
    else
        snprintf(stamp, STAMP_BYTES, "%jx.%jx.%jx.%lx", (uintmax_t)status.st_ino,
                 (uintmax_t)status.st_size, (uintmax_t)status.st_ctim.tv_sec,
                 status.st_ctim.tv_nsec);
}

static int log_file = -1;
static WatchDepth watch_depth;

char *watch_take_log(void) {
    size_t size = (size_t)MAX(lseek(log_file, 0, SEEK_END), 0);
    char *log = g_malloc0(size + 1);
    if (pread(log_file, log, size, 0) != (ssize_t)size || ftruncate(log_file, 0) != 0)
        *log = TOUCH_UNKNOWN;
    return log;
}

const char *watch_missed(const char *log) {
    static const char ABSENT[] = "absent\t";
    g_autoptr(GString) paths = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(log, "\n", -1);
    for (char **line = lines; *line && **line; line++)
        if (**line != TOUCH_WRITE && g_str_has_prefix(*line + 1, ABSENT))
            g_string_append_printf(paths, "%s\n", *line + 1 + strlen(ABSENT));
    return intern(paths->str);
}

#if defined(__x86_64__) || defined(__aarch64__)

#ifdef __x86_64__
#define OWN_ARCH AUDIT_ARCH_X86_64
#define CALL_ARGUMENTS(registers)                                                                  \
    { (registers).rdi, (registers).rsi, (registers).rdx, (registers).r10 }
#else
#define OWN_ARCH AUDIT_ARCH_AARCH64
#define CALL_ARGUMENTS(registers)                                                                  \
    { (registers).regs[0], (registers).regs[1], (registers).regs[2], (registers).regs[3] }
#endif

// The same number on every architecture, but not in every C library's headers.
enum { CALL_IO_URING_SETUP = 425, CALL_OPENAT2 = 437, CALL_FACCESSAT2 = 439 };

typedef struct {
    int number;
    Touch touch;
    enum { PATH_FIRST, FOLDER_FIRST, ADDRESS, NO_PATH } form;
    bool has_open_flags; // after the path
    // Gives a file the name that follows this many arguments. Only WATCH_CONTENTS notes these.
    int new_name_after;
} Call;

static const Call CALLS[] = {
    {0, TOUCH_UNKNOWN, NO_PATH}, // stands for any call of another architecture
    {SYS_openat, TOUCH_READ, FOLDER_FIRST, true},
    {CALL_OPENAT2, TOUCH_READ, FOLDER_FIRST},
    {SYS_execve, TOUCH_READ, PATH_FIRST},
    {SYS_execveat, TOUCH_READ, FOLDER_FIRST},
    {SYS_newfstatat, TOUCH_LOOK, FOLDER_FIRST},
    {SYS_statx, TOUCH_LOOK, FOLDER_FIRST},
    {SYS_faccessat, TOUCH_LOOK, FOLDER_FIRST},
    {CALL_FACCESSAT2, TOUCH_LOOK, FOLDER_FIRST},
    {SYS_readlinkat, TOUCH_LINK, FOLDER_FIRST},
    {SYS_linkat, TOUCH_READ, FOLDER_FIRST},
    {SYS_mkdirat, TOUCH_WRITE, FOLDER_FIRST},
    {SYS_renameat, TOUCH_WRITE, FOLDER_FIRST, .new_name_after = 2},
    {SYS_renameat2, TOUCH_WRITE, FOLDER_FIRST, .new_name_after = 2},
    {SYS_symlinkat, TOUCH_WRITE, FOLDER_FIRST, .new_name_after = 1},
    {SYS_connect, TOUCH_UNKNOWN, ADDRESS},
    {SYS_chroot, TOUCH_UNKNOWN, NO_PATH},
    {SYS_pivot_root, TOUCH_UNKNOWN, NO_PATH},
    {SYS_setns, TOUCH_UNKNOWN, NO_PATH},
    {SYS_mount, TOUCH_UNKNOWN, NO_PATH},
    {CALL_IO_URING_SETUP, TOUCH_UNKNOWN, NO_PATH},
#ifdef __x86_64__
    {SYS_open, TOUCH_READ, PATH_FIRST, true},
    {SYS_creat, TOUCH_WRITE, PATH_FIRST},
    {SYS_stat, TOUCH_LOOK, PATH_FIRST},
    {SYS_lstat, TOUCH_LOOK, PATH_FIRST},
    {SYS_access, TOUCH_LOOK, PATH_FIRST},
    {SYS_readlink, TOUCH_LINK, PATH_FIRST},
    {SYS_link, TOUCH_READ, PATH_FIRST},
    {SYS_mkdir, TOUCH_WRITE, PATH_FIRST},
    {SYS_rename, TOUCH_WRITE, PATH_FIRST, .new_name_after = 1},
    {SYS_symlink, TOUCH_WRITE, PATH_FIRST, .new_name_after = 1},
#endif
};

static bool is_wanted(const Call *call) {
    if (watch_depth == WATCH_CONTENTS)
        return call->touch != TOUCH_LOOK && call->touch != TOUCH_LINK;
    return !call->new_name_after;
}

// Each stop carries the call's place in CALLS.
static bool install_filter(void) {
    struct sock_filter rules[2 * G_N_ELEMENTS(CALLS) + 3] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, arch)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, OWN_ARCH, 1, 0),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
    };
    unsigned short count = 4;
    for (unsigned i = 1; i < G_N_ELEMENTS(CALLS); i++) {
        if (!is_wanted(&CALLS[i]))
            continue;
        rules[count++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, CALLS[i].number, 0, 1);
        rules[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | i);
    }
    rules[count++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &(struct sock_fprog){count, rules}) == 0;
}

// From here to watch_start is the watching process. It is a fork of one with threads, so it
// allocates nothing.

// By a hash of the two. One that has lost its place in the table is merely noted again.
static bool was_noted(Touch touch, const char *path) {
    static const guint64 FNV_START = 0xcbf29ce484222325, FNV_PRIME = 0x100000001b3;
    static guint64 noted[1 << 19];
    guint64 hash = (FNV_START ^ touch) * FNV_PRIME;
    for (; *path; path++)
        hash = (hash ^ (guchar)*path) * FNV_PRIME;
    guint64 *place = &noted[hash % G_N_ELEMENTS(noted)];
    bool is_there = *place == hash;
    *place = hash;
    return is_there;
}

static void note(Touch touch, const char *path) {
    char stamp[STAMP_BYTES] = "", line[2 * PATH_MAX + STAMP_BYTES + 8];
    if (touch != TOUCH_LINK)
        file_stamp(path, stamp);
    // Compilers ask this of every folder above every header, and few of those are links.
    else if (readlink(path, line, 1) < 0)
        return;
    bool is_missed = touch == TOUCH_READ && g_str_equal(stamp, "absent");
    if (watch_depth == WATCH_CONTENTS && (is_missed || was_noted(touch, path)))
        return;
    int length = strchr(path, '\n') ? snprintf(line, sizeof line, "%c\t\n", TOUCH_UNKNOWN)
                                    : snprintf(line, sizeof line, "%c%s\t%s\n", touch, stamp, path);
    if (write(log_file, line, (size_t)length) != length)
        _exit(1);
}

static bool read_text_of(pid_t task, unsigned long long address, char text[PATH_MAX]) {
    for (size_t done = 0; done < PATH_MAX; done += sizeof(long)) {
        errno = 0;
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        long word = ptrace(PTRACE_PEEKDATA, task, (void *)(address + done), NULL);
        if (errno)
            return false;
        memcpy(text + done, &word, sizeof word);
        if (memchr(&word, 0, sizeof word))
            return true;
    }
    return false;
}

// One call reads most paths. The slower way is for one at the end of its mapping.
static bool read_path(pid_t task, unsigned long long address, char path[PATH_MAX]) {
    enum { USUAL_BYTES = 256 };
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct iovec ours = {path, USUAL_BYTES}, theirs = {(void *)address, USUAL_BYTES};
    ssize_t size = process_vm_readv(task, &ours, 1, &theirs, 1, 0);
    return (size > 0 && memchr(path, 0, (size_t)size)) || read_text_of(task, address, path);
}

// `name` is an entry of the task in /proc, such as "cwd".
static bool read_link_of(pid_t task, const char *name, char target[PATH_MAX]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/%s", task, name);
    ssize_t length = readlink(link, target, PATH_MAX - 1);
    target[MAX(length, 0)] = '\0';
    return length > 0;
}

static Touch touch_of_opening(unsigned long long flags) {
    if ((flags & O_ACCMODE) == O_WRONLY || flags & (O_TRUNC | O_EXCL))
        return TOUCH_WRITE;
    if (flags & O_PATH)
        return TOUCH_LOOK;
    return flags & O_DIRECTORY ? TOUCH_LIST : TOUCH_READ;
}

static void note_path(pid_t task, const Call *call, const unsigned long long *arguments) {
    bool has_folder = call->form == FOLDER_FIRST;
    int descriptor = has_folder ? (int)arguments[0] : AT_FDCWD;
    Touch touch = call->has_open_flags ? touch_of_opening(arguments[has_folder + 1]) : call->touch;
    char path[PATH_MAX], folder[PATH_MAX], name[32] = "cwd", whole[2 * PATH_MAX];
    if (descriptor != AT_FDCWD)
        snprintf(name, sizeof name, "fd/%d", descriptor);
    // With no path, the call is about a file that is open already.
    if (!arguments[has_folder])
        return;
    if (!read_path(task, arguments[has_folder], path)) {
        note(TOUCH_UNKNOWN, "");
    } else if (*path == '/') {
        note(touch, path);
    } else if (*path) {
        bool is_known = read_link_of(task, name, folder);
        snprintf(whole, sizeof whole, "%s/%s", folder, path);
        note(is_known ? touch : TOUCH_UNKNOWN, whole);
    }
}

// The C library asks this server for the names of users, which shape no code.
static bool is_name_service(pid_t task, unsigned long long address) {
    char path[PATH_MAX];
    return read_path(task, address + offsetof(struct sockaddr_un, sun_path), path) &&
           (strstr(path, "/run/nscd/") || strstr(path, "/lib/sss/pipes/"));
}

static void note_call(pid_t task) {
    struct user_regs_struct registers;
    unsigned long place;
    if (ptrace(PTRACE_GETEVENTMSG, task, NULL, &place) != 0 || place >= G_N_ELEMENTS(CALLS) ||
        ptrace(PTRACE_GETREGSET, task, NT_PRSTATUS,
               &(struct iovec){&registers, sizeof registers})) {
        note(TOUCH_UNKNOWN, "");
        return;
    }
    const unsigned long long arguments[] = CALL_ARGUMENTS(registers);
    const Call *call = &CALLS[place];
    if (call->touch != TOUCH_UNKNOWN)
        note_path(task, call, arguments + call->new_name_after);
    else if (call->form != ADDRESS || !is_name_service(task, arguments[1]))
        note(TOUCH_UNKNOWN, "");
}

G_NORETURN static void follow(pid_t builder, int channel) {
    // Without us the filter would fail their calls, so what outlives the build ends with us.
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    char word, program[PATH_MAX];
    if (read(channel, &word, 1) != 1 || ptrace(PTRACE_SEIZE, builder, NULL, options) != 0 ||
        write(channel, &word, 1) != 1)
        _exit(1);
    int status;
    for (pid_t task; (task = TEMP_FAILURE_RETRY(waitpid(-1, &status, __WALL))) > 0;) {
        int event = status >> 16;
        if (!WIFSTOPPED(status))
            continue;
        if (event == PTRACE_EVENT_SECCOMP)
            note_call(task);
        // The interpreter of a script is opened by Linux itself.
        if (event == PTRACE_EVENT_EXEC && read_link_of(task, "exe", program))
            note(TOUCH_READ, program);
        ptrace(PTRACE_CONT, task, NULL, event ? 0L : (long)WSTOPSIG(status));
    }
    _exit(0);
}

static bool start_following(void) {
    int ends[2];
    pid_t builder = getpid();
    log_file = memfd_create("reads", MFD_CLOEXEC);
    if (log_file < 0 || fcntl(log_file, F_SETFL, O_APPEND) != 0 ||
        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    pid_t watcher = fork();
    if (watcher == 0)
        follow(builder, ends[1]);
    close(ends[1]);
    prctl(PR_SET_PTRACER, watcher); // only where Yama asks for it
    char word = 0;
    bool is_followed = watcher > 0 && write(ends[0], &word, 1) == 1 &&
                       TEMP_FAILURE_RETRY(read(ends[0], &word, 1)) == 1;
    close(ends[0]);
    if (!is_followed || !install_filter())
        return false;
    // A sandbox may accept all of that and still tell us nothing.
    g_free(watch_take_log());
    int root = open("/", O_PATH | O_CLOEXEC);
    g_autofree char *log = root >= 0 && close(root) == 0 ? watch_take_log() : NULL;
    return log && *log == TOUCH_LOOK;
}

#else

static bool start_following(void) {
    return false;
}

#endif

bool watch_start(WatchDepth depth) {
    static bool is_watching;
    if (watch_depth == WATCH_NOTHING && depth != WATCH_NOTHING) {
        watch_depth = depth;
        is_watching = start_following();
    }
    return is_watching;
}
