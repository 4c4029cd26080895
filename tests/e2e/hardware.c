#include "tests/e2e/hardware.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "grader/findings/finding.h"
#include "grader/gpu/gpu.h"

// CUDA 12 has other codes for a launch of a bad shape, and for one of something that is no kernel.
static const char *in_words_of_cuda_13(const char *out) {
    if (the_toolchain()->major_version >= 13)
        return out;
    GString *text = g_string_new(out);
    g_string_replace(text, "cudaErrorInvalidConfiguration", "cudaErrorInvalidValue", 0);
    g_string_replace(text, "error 9 = cudaErrorInvalidValue",
                     "error 9 = cudaErrorInvalidConfiguration", 0);
    g_string_replace(text, "cudaErrorInvalidDeviceFunction", "cudaErrorInvalidResourceHandle", 0);
    return g_string_free(text, false);
}

struct run simulated(const char *program) {
    static GHashTable *runs;
    runs = runs ? runs : g_hash_table_new(g_str_hash, g_str_equal);
    if (!g_hash_table_contains(runs, program)) {
        struct run run = PEAKLAB("count", format(HARDWARE "%s.cu", program), "--card", "H100",
                                 "--json", json_path());
        if (!run.json)
            fputs(run.err, stderr);
        REQUIRE(run.json);
        run.out = in_words_of_cuda_13(run.out);
        g_hash_table_insert(runs, g_strdup(program), g_memdup2(&run, sizeof run));
    }
    return *(const struct run *)g_hash_table_lookup(runs, program);
}

static bool is_about_speed(const char *name) {
    for (int code = 0; code < FINDING_CODE_COUNT; code++)
        if (strcmp(finding_name(code), name) == 0)
            return finding_severity(code) == SEVERITY_SLOW;
    return false;
}

const char *faults_found(struct run run) {
    const char *faults = "";
    json_t *finding;
    size_t i;
    json_array_foreach (at(run.json, "findings"), i, finding) {
        if (!is_about_speed(text_at(finding, "code")))
            faults = format("%s%s %s:%g\n", faults, text_at(finding, "code"),
                            text_at(finding, "file"), number_at(finding, "line"));
    }
    return faults;
}

GStrv lines_of(const char *text) {
    g_autofree char *trimmed = g_strchomp(g_strdup(text));
    return g_strsplit(trimmed, "\n", -1);
}

void check_agreement_has(const char *line) {
    test_check(strstr(read_file("docs/agreement.md"), format("\n%s\n", line)),
               format("lacks the line %s", line), "docs/agreement.md", 1);
}

const char *record_again(const char *part) {
    const char *folder = new_folder();
    const struct run run = run_program(NULL, format("RECORDED=%s", folder),
                                       (const char *[]){HARDWARE "record.sh", part, NULL});
    if (run.status != 0)
        fputs(run.err, stderr);
    REQUIRE(run.status == 0);
    return folder;
}

void check_same_recording(const char *folder, const char *file) {
    CHECK_TEXT(read_file(format("%s/%s", folder, file)),
               read_file(format(HARDWARE "recorded/%s", file)));
}

// Other cards have other limits and counts, and CUDA 12 has other error codes.
const char *lacks_recording_gpu(void) {
    struct gpu_facts facts;
    if (lacks_gpu())
        return lacks_gpu();
    if (!gpu_query(&facts, NULL) || facts.card.capability != 90)
        return "the recordings are of compute capability 9.0";
    return g_str_has_prefix(the_toolchain()->version, "13.0.") ? NULL
                                                               : "the recordings are of CUDA 13.0";
}

static const char *lacks_tool(const char *name) {
    g_autofree char *path = g_find_program_in_path(name);
    if (lacks_recording_gpu())
        return lacks_recording_gpu();
    return path ? NULL : format("there is no %s", name);
}

const char *lacks_profiler(void) {
    g_autofree char *settings = NULL;
    if (geteuid() != 0 &&
        g_file_get_contents("/proc/driver/nvidia/params", &settings, NULL, NULL) &&
        strstr(settings, "RmProfilingAdminOnly: 1"))
        return "only root may read this GPU's counters";
    return lacks_tool("ncu");
}

const char *lacks_sanitizer(void) {
    return lacks_tool("compute-sanitizer");
}
