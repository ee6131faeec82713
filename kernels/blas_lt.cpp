// GEMM through cuBLASLt or, with -DUSE_HIPBLASLT, hipBLASLt, whose API mirrors it. It is C++ only
// because hipBLASLt's header is. The option `algorithm` picks one of the heuristic's candidates.
#include <perfsweep/library.h>
#include <stdint.h>
#include <stdio.h>

#ifdef USE_HIPBLASLT
#include <hipblaslt/hipblaslt.h>
#define LT(name) hipblasLt##name
#define LT_CONSTANT(name) HIPBLASLT_##name
#define BLAS_CONSTANT(name) HIPBLAS_##name
#define DATA(name) HIP_R_##name
typedef hipDataType DataType;
typedef hipblasComputeType_t ComputeType;
typedef hipStream_t Stream;
#else
#include <cublasLt.h>
#define LT(name) cublasLt##name
#define LT_CONSTANT(name) CUBLASLT_##name
#define BLAS_CONSTANT(name) CUBLAS_##name
#define DATA(name) CUDA_R_##name
typedef cudaDataType DataType;
typedef cublasComputeType_t ComputeType;
typedef cudaStream_t Stream;
#endif

#define TRY(request)                                                                               \
    do {                                                                                           \
        int status = (int)(request);                                                               \
        if (status != 0) {                                                                         \
            const char *what = status == BLAS_CONSTANT(STATUS_NOT_SUPPORTED)                       \
                                   ? "the library does not support it"                             \
                                   : "the library failed";                                         \
            snprintf(call->message, sizeof call->message, "%s (status %d from %.*s)", what,        \
                     status, (int)strcspn(#request, ")") + 1, #request);                           \
            return status == BLAS_CONSTANT(STATUS_NOT_SUPPORTED) ? PERFSWEEP_INAPPLICABLE          \
                                                                 : PERFSWEEP_FAILED;               \
        }                                                                                          \
    } while (0)

enum { A, B, C, WORKSPACE, MOST_CANDIDATES = 32 };

union Scale {
    float f32;
    double f64;
    int32_t i32;
};

struct Gemm {
    LT(MatmulDesc_t) operation;
    LT(MatrixLayout_t) layouts[3];
    LT(MatmulPreference_t) preference;
    LT(MatmulHeuristicResult_t) chosen;
    Scale alpha, beta;
    uint64_t workspace_bytes;
};

static LT(Handle_t) handle;

static bool is(const PerfsweepCall *call, const char *option, const char *value) {
    return strcmp(perfsweep_text(call, option), value) == 0;
}

static DataType data_type(const PerfsweepCall *call, const char *option) {
    static const struct {
        const char *name;
        DataType type;
    } TYPES[] = {
        {"f64", DATA(64F)},
        {"f16", DATA(16F)},
        {"bf16", DATA(16BF)},
        {"i8", DATA(8I)},
        {"i32", DATA(32I)},
#ifdef USE_HIPBLASLT
        // By number, since only newer headers name the OCP type.
        {"fp8_fnuz", DATA(8F_E4M3_FNUZ)},
        {"fp8", (DataType)28},
#else
        {"fp8", DATA(8F_E4M3)},
#endif
    };
    for (const auto &each : TYPES)
        if (is(call, option, each.name))
            return each.type;
    return DATA(32F);
}

// `rows` x `columns` as it is stored row by row, which to the library is its transpose.
static int describe_matrix(PerfsweepCall *call, LT(MatrixLayout_t) * layout, DataType type,
                           int64_t rows, int64_t columns) {
    int32_t batch = (int32_t)perfsweep_number(call, "g");
    int64_t stride = rows * columns;
    TRY(LT(MatrixLayoutCreate)(layout, type, columns, rows, columns));
    TRY(LT(MatrixLayoutSetAttribute)(*layout, LT_CONSTANT(MATRIX_LAYOUT_BATCH_COUNT), &batch,
                                     sizeof batch));
    TRY(LT(MatrixLayoutSetAttribute)(*layout, LT_CONSTANT(MATRIX_LAYOUT_STRIDED_BATCH_OFFSET),
                                     &stride, sizeof stride));
    return PERFSWEEP_OK;
}

static Scale scale_of(const PerfsweepCall *call, const char *option) {
    Scale scale;
    double value = perfsweep_number(call, option);
    if (is(call, "dtype", "f64"))
        scale.f64 = value;
    else if (is(call, "dtype", "i8"))
        scale.i32 = (int32_t)value;
    else
        scale.f32 = (float)value;
    return scale;
}

// The library is column-major, so it computes C' = B' A': B comes first.
static int describe(PerfsweepCall *call, Gemm *gemm) {
    int64_t m = (int64_t)perfsweep_number(call, "m"), n = (int64_t)perfsweep_number(call, "n"),
            k = (int64_t)perfsweep_number(call, "k");
    const char *layout = perfsweep_text(call, "layout");
    bool trans_a = layout[0] == 'T', trans_b = layout[1] == 'T', is_f64 = is(call, "dtype", "f64"),
         is_i8 = is(call, "dtype", "i8");
    int32_t first = trans_b ? BLAS_CONSTANT(OP_T) : BLAS_CONSTANT(OP_N),
            second = trans_a ? BLAS_CONSTANT(OP_T) : BLAS_CONSTANT(OP_N);
    ComputeType compute = is_f64                      ? BLAS_CONSTANT(COMPUTE_64F)
                          : is_i8                     ? BLAS_CONSTANT(COMPUTE_32I)
                          : is(call, "dtype", "tf32") ? BLAS_CONSTANT(COMPUTE_32F_FAST_TF32)
                                                      : BLAS_CONSTANT(COMPUTE_32F);
    TRY(LT(MatmulDescCreate)(&gemm->operation, compute,
                             is_f64  ? DATA(64F)
                             : is_i8 ? DATA(32I)
                                     : DATA(32F)));
    TRY(LT(MatmulDescSetAttribute)(gemm->operation, LT_CONSTANT(MATMUL_DESC_TRANSA), &first,
                                   sizeof first));
    TRY(LT(MatmulDescSetAttribute)(gemm->operation, LT_CONSTANT(MATMUL_DESC_TRANSB), &second,
                                   sizeof second));
    gemm->alpha = scale_of(call, "alpha");
    gemm->beta = scale_of(call, "beta");
    DataType in = data_type(call, "in_type");
    int status = describe_matrix(call, &gemm->layouts[A], in, trans_a ? k : m, trans_a ? m : k);
    status = status
                 ? status
                 : describe_matrix(call, &gemm->layouts[B], in, trans_b ? n : k, trans_b ? k : n);
    return status ? status
                  : describe_matrix(call, &gemm->layouts[C], data_type(call, "out_type"), m, n);
}

static int choose_algorithm(PerfsweepCall *call, Gemm *gemm) {
    LT(MatmulHeuristicResult_t) candidates[MOST_CANDIDATES];
    int wanted = (int)perfsweep_number(call, "algorithm"), found = 0;
    gemm->workspace_bytes = (uint64_t)perfsweep_number(call, "workspace_bytes");
    TRY(LT(MatmulPreferenceCreate)(&gemm->preference));
    TRY(LT(MatmulPreferenceSetAttribute)(gemm->preference,
                                         LT_CONSTANT(MATMUL_PREF_MAX_WORKSPACE_BYTES),
                                         &gemm->workspace_bytes, sizeof gemm->workspace_bytes));
    if (wanted >= 0 && wanted < MOST_CANDIDATES)
        TRY(LT(MatmulAlgoGetHeuristic)(handle, gemm->operation, gemm->layouts[B], gemm->layouts[A],
                                       gemm->layouts[C], gemm->layouts[C], gemm->preference,
                                       wanted + 1, candidates, &found));
    if (wanted < 0 || wanted >= found || candidates[wanted].state != 0) {
        snprintf(call->message, sizeof call->message,
                 "the library offers %d algorithms for this problem", found);
        return PERFSWEEP_INAPPLICABLE;
    }
    gemm->chosen = candidates[wanted];
#ifdef USE_HIPBLASLT
    int32_t index;
    memcpy(&index, gemm->chosen.algo.data, sizeof index);
    snprintf(call->kernel_name, sizeof call->kernel_name, "solution %d", index);
#else
    int32_t parts[3] = {0};
    const cublasLtMatmulAlgoConfigAttributes_t names[] = {
        CUBLASLT_ALGO_CONFIG_ID, CUBLASLT_ALGO_CONFIG_TILE_ID, CUBLASLT_ALGO_CONFIG_SPLITK_NUM};
    for (int i = 0; i < 3; i++)
        TRY(cublasLtMatmulAlgoConfigGetAttribute(&gemm->chosen.algo, names[i], &parts[i],
                                                 sizeof parts[i], NULL));
    snprintf(call->kernel_name, sizeof call->kernel_name, "algorithm %d tile %d split %d", parts[0],
             parts[1], parts[2]);
#endif
    return PERFSWEEP_OK;
}

int perfsweep_create(PerfsweepCall *call) {
    if (!handle)
        TRY(LT(Create)(&handle));
    Gemm *gemm = new Gemm();
    call->state = gemm;
    int status = describe(call, gemm);
    status = status ? status : choose_algorithm(call, gemm);
    if (status)
        perfsweep_destroy(call);
    return status;
}

int perfsweep_enqueue(PerfsweepCall *call) {
    const Gemm *gemm = (const Gemm *)call->state;
    void *c = perfsweep_buffer(call, C);
    TRY(LT(Matmul)(handle, gemm->operation, &gemm->alpha, perfsweep_buffer(call, B),
                   gemm->layouts[B], perfsweep_buffer(call, A), gemm->layouts[A], &gemm->beta, c,
                   gemm->layouts[C], c, gemm->layouts[C], &gemm->chosen.algo,
                   perfsweep_buffer(call, WORKSPACE), gemm->workspace_bytes, (Stream)call->stream));
    return PERFSWEEP_OK;
}

void perfsweep_destroy(PerfsweepCall *call) {
    Gemm *gemm = (Gemm *)call->state;
    if (!gemm)
        return;
    for (auto layout : gemm->layouts)
        if (layout)
            LT(MatrixLayoutDestroy)(layout);
    if (gemm->preference)
        LT(MatmulPreferenceDestroy)(gemm->preference);
    if (gemm->operation)
        LT(MatmulDescDestroy)(gemm->operation);
    delete gemm;
}

// Each packs its three numbers into one.
const char *perfsweep_version(void) {
    static char version[64];
#ifdef USE_HIPBLASLT
    int packed = 0;
    hipblasLtGetVersion(handle, &packed);
    snprintf(version, sizeof version, "hipBLASLt %d.%d.%d", packed / 100000, packed / 100 % 1000,
             packed % 100);
#else
    int packed = (int)cublasLtGetVersion();
    snprintf(version, sizeof version, "cuBLASLt %d.%d.%d", packed / 10000, packed / 100 % 100,
             packed % 100);
#endif
    return version;
}
