// GEMM through OpenBLAS, in f32 and f64, on the option `threads` threads.
#include <cblas.h>
#include <perfsweep/library.h>
#include <stdio.h>

typedef struct {
    int m, n, k, batch, is_f64;
    enum CBLAS_TRANSPOSE trans_a, trans_b;
    double alpha, beta;
} Gemm;

int perfsweep_create(PerfsweepCall *call) {
    const char *in = perfsweep_text(call, "in_type"), *layout = perfsweep_text(call, "layout");
    if ((strcmp(in, "f32") != 0 && strcmp(in, "f64") != 0) ||
        strcmp(in, perfsweep_text(call, "out_type")) != 0) {
        snprintf(call->message, sizeof call->message, "OpenBLAS has GEMM in f32 and f64 only");
        return PERFSWEEP_INAPPLICABLE;
    }
    Gemm *gemm = call->state = malloc(sizeof(Gemm));
    if (!gemm)
        return PERFSWEEP_FAILED;
    *gemm = (Gemm){
        (int)perfsweep_number(call, "m"),
        (int)perfsweep_number(call, "n"),
        (int)perfsweep_number(call, "k"),
        (int)perfsweep_number(call, "g"),
        strcmp(in, "f64") == 0,
        layout[0] == 'T' ? CblasTrans : CblasNoTrans,
        layout[1] == 'T' ? CblasTrans : CblasNoTrans,
        perfsweep_number(call, "alpha"),
        perfsweep_number(call, "beta"),
    };
    int threads = (int)perfsweep_number(call, "threads");
    openblas_set_num_threads(threads > 0 ? threads : 1);
    snprintf(call->kernel_name, sizeof call->kernel_name, "%s", openblas_get_corename());
    return PERFSWEEP_OK;
}

int perfsweep_enqueue(PerfsweepCall *call) {
    const Gemm *gemm = call->state;
    int m = gemm->m, n = gemm->n, k = gemm->k, lda = gemm->trans_a == CblasTrans ? m : k,
        ldb = gemm->trans_b == CblasTrans ? k : n;
    void *a = perfsweep_buffer(call, 0), *b = perfsweep_buffer(call, 1),
         *c = perfsweep_buffer(call, 2);
    for (size_t i = 0; i < (size_t)gemm->batch; i++) {
        if (gemm->is_f64)
            cblas_dgemm(CblasRowMajor, gemm->trans_a, gemm->trans_b, m, n, k, gemm->alpha,
                        (double *)a + i * m * k, lda, (double *)b + i * k * n, ldb, gemm->beta,
                        (double *)c + i * m * n, n);
        else
            cblas_sgemm(CblasRowMajor, gemm->trans_a, gemm->trans_b, m, n, k, (float)gemm->alpha,
                        (float *)a + i * m * k, lda, (float *)b + i * k * n, ldb, (float)gemm->beta,
                        (float *)c + i * m * n, n);
    }
    return PERFSWEEP_OK;
}

void perfsweep_destroy(PerfsweepCall *call) {
    free(call->state);
}

// Its configuration starts with its name and its version.
const char *perfsweep_version(void) {
    static char version[64];
    char name[24] = "", number[24] = "";
    sscanf(openblas_get_config(), "%23s %23s", name, number);
    snprintf(version, sizeof version, "%s %s", name, number);
    return version;
}
