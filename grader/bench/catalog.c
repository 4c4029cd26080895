#include "grader/bench/catalog.h"

#include "common/failure.h"
#include "common/text.h"
#include "grader/bench/attention_spec.h"
#include "grader/bench/tensor_gemm_spec.h"

static const struct spec_case triad_cases[] = {
    {"whole tiles", .size = {12288}},
    {"partial tiles", .size = {3071}},
    {"partial tiles", .size = {3073}},
    {"partial tiles", .size = {30002}},
    {"tiny", .size = {1}},
    {"tiny", .size = {4}},
    {"tiny", .size = {7}},
    {"precision", .size = {4099}, .tests_precision = true},
    {0},
};

static const struct spec_case sum_cases[] = {
    {"whole tiles", .size = {65536}},
    {"whole tiles", .size = {16384}},
    {"partial tiles", .size = {16383}},
    {"partial tiles", .size = {16385}},
    {"partial tiles", .size = {600011}},
    {"tiny", .size = {1}},
    {"tiny", .size = {33}},
    {"precision", .size = {32}, .tests_precision = true},
    {0},
};

static const struct spec_case transpose_cases[] = {
    {"whole tiles", .size = {128, 256}},
    {"partial tiles", .size = {68, 132}},
    {"partial tiles", .size = {63, 65}},
    {"partial tiles", .size = {130, 60}},
    {"partial tiles", .size = {60, 131}},
    {"tiny", .size = {1, 1}},
    {"tiny", .size = {1, 70}},
    {"tiny", .size = {70, 1}},
    {"tiny", .size = {4, 4}},
    {0},
};

// The simulated card has two SMs, so these small cases reach each size of tile, with k whole
// and split.
static const struct spec_case sgemm_cases[] = {
    {"whole tiles", .size = {256, 256, 80}},
    {"whole tiles", .size = {128, 64, 128}},
    {"partial tiles", .size = {251, 253, 67}},
    {"partial tiles", .size = {130, 244, 36}},
    {"partial tiles", .size = {127, 65, 97}},
    {"partial tiles", .size = {129, 60, 20}},
    {"partial tiles", .size = {1157, 70, 3}},
    {"partial tiles", .size = {500, 124, 33}},
    {"split k", .size = {60, 61, 403}},
    {"split k", .size = {185, 124, 700}},
    {"tiny", .size = {1, 1, 1}},
    {"tiny", .size = {2, 3, 70}},
    {"precision", .size = {64, 64, 32}, .tests_precision = true},
    {0},
};

// These rows are longer than any of the lab's, and need clusters.
static const struct spec_case softmax_cases[] = {
    {"long rows", .size = {2, 131072}},
    {"long rows", .size = {1, 131075}},
    {"long rows", .size = {1, 262144}},
    {"long rows", .size = {1, 262145}},
    {0},
};

const struct record records[] = {
    {.peer = "peak",
     .rows = {{"fma-fp32", .target = 0.98},
              {"fma-fp64", .target = 0.98},
              {"fma-fp16", .target = 0.98},
              {"tensor-fp16", .target = 0.98},
              {"tensor-bf16", .target = 0.98},
              {"tensor-tf32", .target = 0.98},
              {"tensor-int8", .target = 0.98, .is_integer_probe = true},
              {"tensor-fp8", .target = 0.98},
              {"tensor-fp64", .target = 0.95}}},
    {"kernels/triad.cu", "05-bandwidth", triad_cases,
     .rows = {{"triad", .size = {1 << 28}, .target = 1.01}}},
    {"kernels/sum.cu", "07-reduction", sum_cases,
     .rows = {{"sum", .size = {1 << 28}, .target = 1}}},
    {"kernels/transpose.cu", "06-transpose", transpose_cases,
     .rows = {{"transpose", .size = {16384, 16384}, .target = 1}}},
    {"kernels/sgemm.cu", "11-sgemm-registers", sgemm_cases, .has_real_inputs = true,
     .rows = {{"sgemm-1024", .size = {1024, 1024, 1024}},
              {"sgemm-2048", .size = {2048, 2048, 2048}},
              {"sgemm-4096", .size = {4096, 4096, 4096}, .target = 0.98},
              {"sgemm-8192", .size = {8192, 8192, 8192}, .target = 0.98},
              {"sgemm-4001x4099x3077", .size = {4001, 4099, 3077}, .target = 1},
              {"sgemm-1000x3000x520", .size = {1000, 3000, 520}},
              {"sgemm-sweep", .size = {1, 1, 1}, .is_sweep = true}}},
    {"kernels/gemm_mma.cu", .spec = &gemm_mma_spec, .peer = "cuBLAS", .has_real_inputs = true,
     .rows = {{"gemm-mma-1024", .size = {1024, 1024, 1024, PRECISION_BF16}},
              {"gemm-mma-2048", .size = {2048, 2048, 2048, PRECISION_BF16}},
              {"gemm-mma-4096", .size = {4096, 4096, 4096, PRECISION_BF16}, .target = 0.53},
              {"gemm-mma-4096-fp16", .size = {4096, 4096, 4096, PRECISION_FP16}},
              {"gemm-mma-4000x4104x3080", .size = {4000, 4104, 3080, PRECISION_BF16}},
              {"gemm-mma-1000x3000x520", .size = {1000, 3000, 520, PRECISION_BF16}},
              {"gemm-mma-sweep", .size = {1, 8, 8, PRECISION_BF16}, .is_sweep = true}}},
    {"kernels/gemm_wgmma.cu", .spec = &gemm_wgmma_spec, .peer = "cuBLAS", .has_real_inputs = true,
     .simulated_sms = 4,
     .rows = {{"gemm-wgmma-1024", .size = {1024, 1024, 1024, PRECISION_BF16}, .target = 0.98},
              {"gemm-wgmma-2048", .size = {2048, 2048, 2048, PRECISION_BF16}},
              {"gemm-wgmma-4096", .size = {4096, 4096, 4096, PRECISION_BF16}, .target = 0.98},
              {"gemm-wgmma-4096-fp16", .size = {4096, 4096, 4096, PRECISION_FP16}},
              {"gemm-wgmma-8192", .size = {8192, 8192, 8192, PRECISION_BF16}, .target = 0.98},
              {"gemm-wgmma-4000x4104x3080", .size = {4000, 4104, 3080, PRECISION_BF16},
               .target = 0.98},
              {"gemm-wgmma-1000x3000x520", .size = {1000, 3000, 520, PRECISION_BF16},
               .target = 0.98},
              {"gemm-wgmma-sweep", .size = {1, 8, 8, PRECISION_BF16}, .is_sweep = true}}},
    {"kernels/gemm_wgmma.cu", .variant = "fp8", .spec = &gemm_fp8_spec, .peer = "cuBLASLt",
     .has_real_inputs = true, .simulated_sms = 4,
     .rows = {{"gemm-fp8-4096", .size = {4096, 4096, 4096, PRECISION_E4M3}, .target = 0.97},
              {"gemm-fp8-8192", .size = {8192, 8192, 8192, PRECISION_E4M3}, .target = 0.97},
              {"gemm-fp8-sweep", .size = {1, 8, 16, PRECISION_E4M3}, .is_sweep = true}}},
    {"kernels/softmax.cu", "15-softmax", .also_checked = softmax_cases,
     .rows = {{"softmax-1024", .size = {1 << 18, 1024}, .target = 0.97},
              {"softmax-32768", .size = {1 << 13, 32768}, .target = 0.97},
              {"softmax-131072", .size = {1 << 11, 131072}, .target = 0.9}}},
    {"kernels/scan.cu", "16-histogram-and-scan", .task_name = "scan",
     .rows = {{"scan", .size = {1 << 28}, .target = 1.05}}},
    {"kernels/histogram.cu", "16-histogram-and-scan", .task_name = "histogram",
     .rows = {{"histogram", .size = {1 << 30}, .target = 1.15}}},
    {"kernels/stencil.cu", "17-stencil",
     .rows = {{"stencil", .size = {512, 512, 512}, .target = 0.9}}},
    {"kernels/gemv_int4.cu", "18-decoding", .task_name = "gemv_int4",
     .rows = {{"gemv-int4", .size = {28672, 8192}, .target = 0.85}}},
    {"kernels/attention.cu", .spec = &attention_spec, .peer = "cuDNN", .has_real_inputs = true,
     .rows = {{"attention-4096", .size = {64, 4096}, .target = 0.95},
              {"attention-4096-causal", .size = {64, 4096, true}, .target = 0.95},
              {"attention-16384", .size = {16, 16384}, .target = 0.95},
              {"attention-16384-causal", .size = {16, 16384, true}, .target = 0.95}}},
    {0},
};

void record_take_task(struct record *record, const struct task *task) {
    record->task = task;
    record->spec = task->spec;
    record->unit = task->rubric.unit;
    record->peer = task->peer ? task->peer : "peak";
}

static char **row_names(void) {
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const struct record *record = records; record->rows[0].name; record++)
        for (const struct row *row = record->rows; row->name; row++)
            g_strv_builder_add(names, row->name);
    return g_strv_builder_end(names);
}

static bool chooses(const char *name, const char *row_name, const char *const *all) {
    if (g_strv_contains(all, name))
        return strcmp(name, row_name) == 0;
    return g_str_has_prefix(row_name, name) && row_name[strlen(name)] == '-';
}

bool row_is_chosen(const struct row *row, const char *const *names) {
    g_auto(GStrv) all = row_names();
    bool is_chosen = !names[0];
    for (const char *const *name = names; *name; name++)
        is_chosen |= chooses(*name, row->name, (const char *const *)all);
    return is_chosen;
}

static bool check_row_name(const char *name, const char *const *all, GError **error) {
    for (const char *const *row_name = all; *row_name; row_name++)
        if (chooses(name, *row_name, all))
            return true;
    const char *near = text_nearest(name, all);
    if (near)
        return fail(error, "there is no row \"%s\". Did you mean %s?", name, near);
    g_autofree char *list = g_strjoinv(", ", (char **)all);
    return fail(error, "there is no row \"%s\". The rows are %s", name, list);
}

bool check_row_names(const char *const *names, GError **error) {
    g_auto(GStrv) all = row_names();
    for (const char *const *name = names; *name; name++)
        if (!check_row_name(*name, (const char *const *)all, error))
            return false;
    return true;
}
