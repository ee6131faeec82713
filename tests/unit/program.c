// A Program holds all that a recording of a library or a model needs.
#include "model/program_json.h"

#define BLOB "0123456789abcdef0123456789abcdef"
#define BUFFERS                                                                                    \
    "\"buffers\":[{\"role\":\"input\",\"type\":\"u8\",\"count\":64,\"contents\":\"" BLOB           \
    "\"},{\"role\":\"output\",\"type\":\"f32\",\"count\":16}]"

static const Program *with_steps(const char *steps, GError **error) {
    return program_of(intern_printf("{\"version\":2," BUFFERS ",\"launches\":[%s]}", steps), error);
}

static void holds_a_recording(void) {
    // The struct is the bytes 0 to 15, whose second half is a pointer.
    const Program *program =
        with_steps("{\"entry\":\"gemm\",\"code\":\"" BLOB
                   "\",\"grid\":[4,2],\"attributes\":{\"cluster\":[2,1,1]},"
                   "\"args\":[{\"type\":\"i32\",\"value\":7},{\"buffer\":1,\"offset\":32},"
                   "{\"bytes\":\"AAECAwQFBgcICQoLDA0ODw==\",\"pointers\":[{\"at\":8,\"buffer\":0,"
                   "\"offset\":5}]}]},"
                   "{\"kind\":\"set\",\"to\":{\"buffer\":1},\"bytes\":64,\"value\":255},"
                   "{\"kind\":\"copy\",\"to\":{\"buffer\":1,\"offset\":4},\"from\":{\"buffer\":0},"
                   "\"bytes\":60}",
                   NULL);
    g_assert_nonnull(program);
    const Step *launch = &program->steps[0];
    g_assert_cmpstr(launch->attributes, ==, "{\"cluster\":[2,1,1]}");
    g_assert_cmpuint(launch->shape.grid[1], ==, 2);
    Parameter by_value = launch->parameters[2];
    g_assert_cmpuint(by_value.bytes, ==, 16);
    g_assert_cmpuint(launch->arguments[by_value.offset + 3], ==, 3);
    g_assert_cmpuint(launch->pointers[0].at, ==, launch->parameters[1].offset);
    g_assert_cmpuint(launch->pointers[0].target.offset, ==, 32);
    g_assert_cmpuint(launch->pointers[1].at, ==, by_value.offset + 8);
    g_assert_cmpuint(launch->pointers[1].target.offset, ==, 5);
    g_assert_cmpuint(program->steps[1].value, ==, 255);
    g_assert_cmpint(program->steps[2].kind, ==, STEP_COPY);
    g_autoptr(GPtrArray) blobs = program_blobs(program);
    g_assert_cmpuint(blobs->len, ==, 2);
    g_assert_true(program_of(program->text, NULL) == program);
}

static void holds_thousands_of_steps(void) {
    enum { STEPS = 20000 };
    g_autoptr(GString) steps = g_string_new(NULL);
    for (int i = 0; i < STEPS; i++)
        g_string_append_printf(steps,
                               "%s{\"entry\":\"k\",\"args\":[{\"type\":\"i32\",\"value\":%d}]}",
                               i ? "," : "", i);
    const Program *program = with_steps(steps->str, NULL);
    g_assert_cmpuint(program->step_count, ==, STEPS);
    g_assert_cmpmem(program->steps[STEPS - 1].arguments, sizeof(int), &(int){STEPS - 1},
                    sizeof(int));
}

static void refuses_what_it_cannot_trust(void) {
    const char *const CASES[][2] = {
        {"{\"entry\":\"k\",\"lanes\":2}", "the key 'lanes'"},
        {"{\"kind\":\"prefetch\"}", "a step 'prefetch'"},
        {"{\"entry\":\"k\",\"code\":\"../elsewhere\"}", "damaged"},
        {"{\"entry\":\"k\",\"args\":[{\"buffer\":2}]}", "damaged"},
        {"{\"entry\":\"k\",\"args\":[{\"buffer\":0,\"offset\":65}]}", "damaged"},
        {"{\"entry\":\"k\",\"args\":[{\"bytes\":\"AAECAwQFBgc=\",\"pointers\":[{\"at\":1,"
         "\"buffer\":0}]}]}",
         "damaged"},
        {"{\"kind\":\"set\",\"to\":{\"buffer\":1,\"offset\":1},\"bytes\":64}", "damaged"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(with_steps(CASES[i][0], &error));
        g_assert_nonnull(strstr(error->message, CASES[i][1]));
    }
    g_autoptr(GError) error = NULL;
    g_assert_null(program_of(intern("{\"version\":3}"), &error));
    g_assert_nonnull(strstr(error->message, "upgrade"));
}

int main(int argc, char **argv) {
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/program/recording", holds_a_recording);
    g_test_add_func("/program/many-steps", holds_thousands_of_steps);
    g_test_add_func("/program/refusals", refuses_what_it_cannot_trust);
    return g_test_run();
}
