#include "worker/check.h"

#include "model/output_sample.h"
#include "stats/typical_size.h"

// Any value may be a real result, so there are two poisons, and an unwritten element follows them.
// The first of the floats is a NaN.
static const unsigned FLOAT_POISONS[] = {0xff, 0x7b}, INTEGER_POISONS[] = {0xa5, 0x5a};

// Errors of seeded signs add up to more than this many of their root sum of squares less than once
// in ten million.
static const double SUM_DEVIATIONS = 6, SUM_ROUNDING = 1e-13;

typedef struct {
    guint64 count, first_from_end;
} FoundElements;

typedef struct {
    double value, expected, allowed_error;
} PickedElement;

// What the support kernels find out about one result.
typedef struct {
    FoundElements wrong, trespassing;
    struct {
        double sizes, squares, signed_sum;
    } totals;
    guint64 finite;
    PickedElement picked[SAMPLED_ELEMENTS];
} Survey;

struct Checker {
    Buffers *buffers;
    Guards *guards;
    OpenDevice *device;
    Survey *on_device;
    Survey surveys[MOST_BUFFERS];
    guint64 *exponents_on_device;
    // Of the expected outputs.
    double typical_size[MOST_BUFFERS];
    GArray *unwritten[MOST_BUFFERS];
};

Checker *checker_new(Buffers *buffers, Guards *guards, GError **error) {
    g_autofree Checker *checker = g_new0(Checker, 1);
    checker->buffers = buffers;
    checker->guards = guards;
    checker->device = buffers->device;
    size_t bytes = sizeof checker->surveys + EXPONENTS * sizeof(guint64);
    if (!device_allocate(checker->device, bytes, (void **)&checker->on_device, NULL, error))
        return NULL;
    checker->exponents_on_device = (guint64 *)(checker->on_device + MOST_BUFFERS);
    return g_steal_pointer(&checker);
}

static size_t survey_bytes(const Program *program) {
    return MAX(program->buffer_count, 1) * sizeof(Survey);
}

static bool clear_surveys(Checker *checker, const Program *program, GError **error) {
    return device_set_bytes(checker->device, checker->on_device, survey_bytes(program), 0, error);
}

static bool read_surveys(Checker *checker, const Program *program, GError **error) {
    return device_ok(
        checker->device->ops->read(checker->surveys, checker->on_device, survey_bytes(program)),
        error);
}

// Zero for a buffer that starts with other contents.
static unsigned poison_byte(const BufferSpec *spec, int launch) {
    if (buffer_needs_restoring(spec))
        return 0;
    return (spec->type < TYPE_I64 ? FLOAT_POISONS : INTEGER_POISONS)[launch % 2];
}

static guint64 poison_word(const BufferSpec *spec, int launch) {
    return poison_byte(spec, launch) * 0x0101010101010101ULL;
}

// A few roundings of the type. Sums that cancel get the same slack as a typical element.
static Tolerance tolerance_for(const Checker *checker, guint index, ElementType type,
                               const Check *check) {
    static const double RELATIVE[TYPE_POINTER] = {
        [TYPE_F64] = 1e-11,   [TYPE_F32] = 5e-5, [TYPE_F16] = 2e-3,
        [TYPE_BF16] = 1.6e-2, [TYPE_FP8] = 0.13, [TYPE_FP8_FNUZ] = 0.13};
    // Near zero, one rounding or a flush to zero is this large.
    static const double SMALLEST[TYPE_POINTER] = {
        [TYPE_F64] = 0x1p-1022, [TYPE_F32] = 0x1p-126, [TYPE_F16] = 0x1p-24,
        [TYPE_BF16] = 0x1p-126, [TYPE_FP8] = 0x1p-9,   [TYPE_FP8_FNUZ] = 0x1p-10};
    Tolerance tolerance = check->tolerance;
    if (isnan(tolerance.relative))
        tolerance.relative = RELATIVE[type];
    if (isnan(tolerance.absolute))
        tolerance.absolute = tolerance.relative * checker->typical_size[index];
    if (tolerance.relative > 0)
        tolerance.absolute = fmax(tolerance.absolute, SMALLEST[type]);
    // Rows are those of the op's result, and a suite may give the kernel other outputs beside it.
    size_t count = checker->buffers->slots[index].capacity / element_bytes(type);
    if (!tolerance.row_length || count % (size_t)(tolerance.row_length * tolerance.row_stride)) {
        tolerance.row_length = 0;
        tolerance.of_row = 0;
    }
    double factor = check->against_kernel ? TOLERANCES_BETWEEN_KERNELS : 1;
    tolerance.relative *= factor;
    tolerance.absolute *= factor;
    tolerance.of_row *= factor;
    return tolerance;
}

#define TOLERANCE_ARGUMENTS(tolerance)                                                             \
    F64((tolerance).relative), F64((tolerance).absolute), F64((tolerance).of_row),                 \
        U64((tolerance).row_length), U64((tolerance).row_stride)

static bool launch_on_poison(Checker *checker, const Instance *instance, int launch,
                             GError **error) {
    const Program *program = instance->program;
    if (!guards_arm(checker->guards, program, false, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const BufferSpec *spec = &program->buffers[i];
        bool is_poisoned = spec->role == ROLE_OUTPUT || (spec->role == ROLE_WORKSPACE && !launch);
        if (is_poisoned && poison_byte(spec, launch) &&
            !device_set_bytes(checker->device, checker->buffers->slots[i].data, buffer_bytes(spec),
                              poison_byte(spec, launch), error))
            return false;
    }
    return instance_run(instance, error) && guards_inspect(checker->guards, program, error);
}

// Leaves zeros in the part that must stay unwritten, so that the other checks need not know of it.
static bool survey_unwritten(Checker *checker, guint index, const BufferSpec *spec, int launch,
                             GError **error) {
    const GArray *unwritten = poison_byte(spec, launch) ? checker->unwritten[index] : NULL;
    for (guint i = 0; unwritten && i < unwritten->len; i++) {
        Stripes stripes = g_array_index(unwritten, Stripes, i);
        gint64 longest = stripes.length + MAX(stripes.growth, 0) * (stripes.times - 1);
        if (!device_enqueue(
                checker->device, SUPPORT_CLEAR_UNWRITTEN, (guint64)(stripes.times * longest),
                ARGUMENTS(POINTER(checker->buffers->slots[index].data), U64(spec->count),
                          U32(element_bytes(spec->type)), U32(poison_byte(spec, launch)),
                          U64(stripes.first), U64(stripes.length), U64(stripes.times),
                          U64(stripes.step), U64(stripes.growth), U64(longest),
                          POINTER(&checker->on_device[index].trespassing)),
                error))
            return false;
    }
    return true;
}

static guint64 unwritten_count(const GArray *unwritten) {
    gint64 count = 0;
    for (guint i = 0; unwritten && i < unwritten->len; i++) {
        Stripes stripes = g_array_index(unwritten, Stripes, i);
        count += stripes.times * (2 * stripes.length + stripes.growth * (stripes.times - 1)) / 2;
    }
    return (guint64)count;
}

static bool survey_totals(Checker *checker, guint index, const BufferSpec *spec, GError **error) {
    Survey *survey = &checker->on_device[index];
    return device_enqueue(checker->device, SUPPORT_ADD_UP, (guint64)spec->count,
                          ARGUMENTS(POINTER(checker->buffers->slots[index].data), U64(spec->count),
                                    U32(spec->type), POINTER(&survey->totals),
                                    POINTER(&survey->finite)),
                          error);
}

// One pick is the element `place`. Several are from seeded places below it.
static bool survey_elements(Checker *checker, guint index, const BufferSpec *spec,
                            Tolerance tolerance, guint64 place, guint64 picks, GError **error) {
    return device_enqueue(checker->device, SUPPORT_PICK, picks,
                          ARGUMENTS(POINTER(checker->buffers->slots[index].data),
                                    POINTER(checker->buffers->expected[index].data), U64(place),
                                    U64(picks), U32(spec->type), TOLERANCE_ARGUMENTS(tolerance),
                                    POINTER(checker->on_device[index].picked)),
                          error);
}

static guint64 first_of(FoundElements found, const BufferSpec *spec) {
    return (guint64)spec->count - found.first_from_end;
}

static const char *share_of(FoundElements found, const Program *program, guint index) {
    return intern_printf("%s: %" G_GUINT64_FORMAT " of %" G_GINT64_FORMAT " elements",
                         buffer_name(program, index), found.count, program->buffers[index].count);
}

static bool judge_unwritten(const Checker *checker, const Program *program, GError **error) {
    for (guint i = 0; i < program->buffer_count; i++) {
        FoundElements found = checker->surveys[i].trespassing;
        if (found.count)
            return fail_case(error, STATUS_WRONG,
                             "%s were written although they are declared unwritten, the first at "
                             "[%" G_GUINT64_FORMAT "]",
                             share_of(found, program, i), first_of(found, &program->buffers[i]));
    }
    return true;
}

static bool describe_mismatch(Checker *checker, const Program *program, guint index,
                              const Check *check, int launch, GError **error) {
    const BufferSpec *spec = &program->buffers[index];
    FoundElements wrong = checker->surveys[index].wrong;
    guint64 first = first_of(wrong, spec), bits = 0;
    size_t bytes = element_bytes(spec->type);
    if (!guards_inspect_expected(checker->guards, program, error) ||
        !survey_elements(checker, index, spec, tolerance_for(checker, index, spec->type, check),
                         first, 1, error) ||
        !read_surveys(checker, program, error) ||
        !device_ok(checker->device->ops->read(
                       &bits, checker->buffers->slots[index].data + first * bytes, bytes),
                   error))
        return false;
    guint64 poison = poison_word(spec, launch);
    const PickedElement *picked = checker->surveys[index].picked;
    const char *value = isnan(picked->value) ? "NaN" : intern_printf("%.9g", picked->value);
    if (poison && memcmp(&bits, &poison, bytes) == 0)
        value = "unwritten";
    return fail_case(
        error, STATUS_WRONG, "%s differ; [%" G_GUINT64_FORMAT "] is %s, expected %.9g within %.2g",
        share_of(wrong, program, index), first, value, picked->expected, picked->allowed_error);
}

static bool match_outputs(Checker *checker, const Program *program, const Check *check, int launch,
                          GError **error) {
    if (!clear_surveys(checker, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const BufferSpec *spec = &program->buffers[i];
        if (!buffer_is_result(spec))
            continue;
        Tolerance tolerance = tolerance_for(checker, i, spec->type, check);
        if (!survey_unwritten(checker, i, spec, launch, error) ||
            !device_enqueue(checker->device, SUPPORT_COMPARE, (guint64)spec->count,
                            ARGUMENTS(POINTER(checker->buffers->slots[i].data),
                                      POINTER(checker->buffers->expected[i].data), U64(spec->count),
                                      U32(spec->type), U64(poison_word(spec, launch)),
                                      TOLERANCE_ARGUMENTS(tolerance),
                                      POINTER(&checker->on_device[i].wrong)),
                            error))
            return false;
    }
    if (!read_surveys(checker, program, error) || !judge_unwritten(checker, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++)
        if (checker->surveys[i].wrong.count)
            return describe_mismatch(checker, program, i, check, launch, error);
    return true;
}

// After the first launch, copies the outputs to the expected ones. After either, counts the
// elements that may be unwritten.
static bool survey_definition(Checker *checker, const Program *program, int launch,
                              bool *has_poison, GError **error) {
    if (!clear_surveys(checker, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const BufferSpec *spec = &program->buffers[i];
        char *data = checker->buffers->slots[i].data,
             *expected = checker->buffers->expected[i].data;
        guint64 count = (guint64)spec->count;
        if (!buffer_is_result(spec))
            continue;
        if (!survey_unwritten(checker, i, spec, launch, error) ||
            !survey_totals(checker, i, spec, error))
            return false;
        if (!launch &&
            !device_enqueue(checker->device, SUPPORT_COPY, count,
                            ARGUMENTS(POINTER(expected), POINTER(data), U64(buffer_bytes(spec))),
                            error))
            return false;
        if (poison_byte(spec, launch) &&
            !device_enqueue(checker->device, SUPPORT_FIND_POISON, count,
                            ARGUMENTS(POINTER(expected), POINTER(launch ? data : NULL), U64(count),
                                      U32(spec->type), U64(poison_word(spec, 0)),
                                      POINTER(&checker->on_device[i].wrong)),
                            error))
            return false;
    }
    if (!read_surveys(checker, program, error))
        return false;
    *has_poison = false;
    for (guint i = 0; i < program->buffer_count; i++)
        *has_poison |= checker->surveys[i].wrong.count > 0;
    return judge_unwritten(checker, program, error);
}

static bool find_typical_size(Checker *checker, guint index, const BufferSpec *spec,
                              double mean_size, GError **error) {
    uint64_t counts[EXPONENTS];
    if (!device_set_bytes(checker->device, checker->exponents_on_device, sizeof counts, 0, error) ||
        !device_enqueue(checker->device, SUPPORT_COUNT_EXPONENTS, (guint64)spec->count,
                        ARGUMENTS(POINTER(checker->buffers->expected[index].data), U64(spec->count),
                                  U32(spec->type), POINTER(checker->exponents_on_device)),
                        error) ||
        !device_ok(checker->device->ops->read(counts, checker->exponents_on_device, sizeof counts),
                   error))
        return false;
    counts[0] -= unwritten_count(checker->unwritten[index]);
    checker->typical_size[index] = typical_size(counts, mean_size);
    return true;
}

static bool judge_definition(Checker *checker, const Program *program, guint index,
                             const Survey *first_launch, GError **error) {
    const BufferSpec *spec = &program->buffers[index];
    FoundElements poisoned = checker->surveys[index].wrong;
    if (poisoned.count)
        return fail_case(error, STATUS_WRONG,
                         "%s were not written, the first at [%" G_GUINT64_FORMAT
                         "]; declare such a part 'unwritten', and give { fill = 0 } to an output "
                         "that the kernel adds to",
                         share_of(poisoned, program, index), first_of(poisoned, spec));
    guint64 finite = first_launch->finite - unwritten_count(spec->unwritten);
    if (!finite)
        return fail_case(error, STATUS_WRONG,
                         "left no finite value in %s, so nothing could be checked",
                         buffer_name(program, index));
    return find_typical_size(checker, index, spec, first_launch->totals.sizes / (double)finite,
                             error);
}

static bool define_outputs(Checker *checker, const Instance *instance, GError **error) {
    const Program *program = instance->program;
    checker->buffers->has_expected = false;
    for (guint i = 0; i < program->buffer_count; i++) {
        GArray *unwritten = program->buffers[i].unwritten;
        g_clear_pointer(&checker->unwritten[i], g_array_unref);
        checker->unwritten[i] = unwritten ? g_array_ref(unwritten) : NULL;
    }
    bool has_poison;
    if (!buffers_reserve_expected(checker->buffers, program, error) ||
        !launch_on_poison(checker, instance, 0, error) ||
        !survey_definition(checker, program, 0, &has_poison, error))
        return false;
    g_autofree Survey *first_launch = g_memdup2(checker->surveys, survey_bytes(program));
    if (has_poison && !(launch_on_poison(checker, instance, 1, error) &&
                        survey_definition(checker, program, 1, &has_poison, error)))
        return false;
    for (guint i = 0; i < program->buffer_count; i++)
        if (buffer_is_result(&program->buffers[i]) &&
            !judge_definition(checker, program, i, &first_launch[i], error))
            return false;
    checker->buffers->has_expected = guards_seal_expected(checker->guards, program, error);
    return checker->buffers->has_expected;
}

bool checker_run(Checker *checker, const Instance *instance, const Check *check,
                 int earlier_launches, GError **error) {
    if (check->kind == CHECK_DEFINES)
        return define_outputs(checker, instance, error);
    if (check->kind == CHECK_MATCHES && !checker->buffers->has_expected)
        return fail(error, "the worker holds no expected outputs");
    if (!launch_on_poison(checker, instance, earlier_launches, error))
        return false;
    if (check->kind == CHECK_RUNS ||
        match_outputs(checker, instance->program, check, earlier_launches, error))
        return true;
    if (is_case_error(*error))
        evidence_of(*error)->has_other_output = true;
    return false;
}

bool checker_launch_on_other_inputs(Checker *checker, const Instance *instance, GError **error) {
    Buffers *buffers = checker->buffers;
    buffers->inputs_ready = false;
    buffers->fills_other_values = true;
    bool ran = launch_on_poison(checker, instance, 0, error);
    buffers->inputs_ready = buffers->fills_other_values = false;
    return ran;
}

bool checker_sample_output(Checker *checker, const Program *program, const Check *check,
                           GString *sample, GError **error) {
    Check own = {.tolerance = check->tolerance};
    if (!clear_surveys(checker, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const BufferSpec *spec = &program->buffers[i];
        if (buffer_is_result(spec) &&
            !(survey_totals(checker, i, spec, error) &&
              survey_elements(checker, i, spec, tolerance_for(checker, i, spec->type, &own),
                              (guint64)spec->count, SAMPLED_ELEMENTS, error)))
            return false;
    }
    if (!read_surveys(checker, program, error))
        return false;
    for (guint i = 0; i < program->buffer_count; i++) {
        const BufferSpec *spec = &program->buffers[i];
        const Survey *survey = &checker->surveys[i];
        if (!buffer_is_result(spec))
            continue;
        for (int pick = 0; pick < SAMPLED_ELEMENTS; pick++)
            output_sample_append(sample, survey->picked[pick].value,
                                 survey->picked[pick].allowed_error);
        Tolerance tolerance = tolerance_for(checker, i, spec->type, &own);
        double errors = tolerance.absolute * sqrt((double)spec->count) +
                        (tolerance.relative + tolerance.of_row) * sqrt(survey->totals.squares);
        output_sample_append(sample, survey->totals.signed_sum,
                             SUM_DEVIATIONS * errors + SUM_ROUNDING * survey->totals.sizes);
        output_sample_append(sample, (double)((guint64)spec->count - survey->finite), 0);
    }
    return true;
}
