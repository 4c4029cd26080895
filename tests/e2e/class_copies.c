// What is not a student's own work: a copy, which is listed, and a library, which earns nothing.
#include <sys/stat.h>

#include "tests/support/classes.h"

#define ENTRY "extern \"C\" void triad(float *a, const float *b, const float *c, float s, size_t n)"

static const char original[] =
    "__global__ void clear(float *a) { a[0] = 0; }\n"
    "__global__ void triad_kernel(float *a, const float *b, const float *c, float s, size_t n) {\n"
    "    size_t i = blockIdx.x * 256ULL + threadIdx.x;\n"
    "    if (i < n) a[i] = b[i] + s * c[i];\n}\n" ENTRY
    " { clear<<<1, 1>>>(a); triad_kernel<<<n / 256 + 1, 256>>>(a, b, c, s, n); }\n";
static const char disguised[] =
    "// All my own <script>.\n#define WIDE 256ULL\n__global__ void go(float *x, const float *y,\n"
    "const float *z, float f, size_t count)\n{\nsize_t at = blockIdx.x * WIDE + threadIdx.x;\n"
    "if (at < count)\n{ x[at] = y[at] + f * z[at]; }\n}\n"
    "__global__ void first(float *p) { *p = 0; }\n" ENTRY
    "\n{ first<<<1, 1>>>(a); go<<<n / 256 + 1, 256>>>(a, b, c, s, n); }\n";

static const char *renamed(const char *path, const char *name, const char *with) {
    g_autoptr(GString) text = g_string_new(read_file(path));
    REQUIRE(g_string_replace(text, name, with, 0) > 0);
    return format("%s", text->str);
}

TEST(the_same_code_is_listed_whatever_its_names_and_layout) {
    const char *out = new_out(), *starter = "labs/05-bandwidth/triad.cu";
    const char *download = ZIP(
        {"a/triad.cu", .text = original}, {"b/triad.cu", .text = disguised},
        {"c/triad.cu", .text = replaced(original, "i < n", "i <= n - 1 && s == s")},
        {"d/triad.cu", .text = renamed("solutions/05-bandwidth/triad.cu", "triad_kernel", "mine")},
        {"e/triad.cu", .text = renamed(starter, "THREADS", "T")},
        {"f/triad.cu", .text = renamed(starter, "THREADS", "U")},
        {"team/triad.cu", .text = "not CUDA"}, {"a/count.c", .text = count_earning(50)},
        {"c/count.c",
         .text = replaced(replaced(count_earning(50), "time_s =", "t ="), "/ time_s", "/ t")},
        {"e/count.c", .text = count_earning(75)});
    const char *roster = write_file(NULL, "groups.csv", "id,group\ng,team\nh,team\n");
    CHECK_INT(CLASS(download, "--out", out, "--roster", roster, "--course",
                    course_file("labs = 05, 01\nspeed = off"))
                  .status,
              0);
    g_auto(GStrv) parts = g_regex_split_simple(".*,0\\.\\d+,.*\n", in(out, "similar.csv"), 0, 0);
    g_autofree char *without_near_copies = g_strjoinv("", parts);
    CHECK_TEXT(
        without_near_copies,
        "id_a,id_b,lab,score,task,students_with_same_code\nd,(reference),05-bandwidth,1,triad,1\n"
        "a,b,05-bandwidth,1,triad,2\na,c,01-count-flops,1,count,2\n");
    CHECK_CONTAINS(in(out, "similar.html"), "2 of 8 students have this code");
    CHECK_CONTAINS(in(out, "similar.html"), "All my own &lt;script&gt;");
    CHECK_TEXT(mark_in(out, "d"), "100 final");
    CHECK(!strstr(in(out, "feedback/a.txt"), "alike"));
}

static struct run with_tool(const char *script, const char *out) {
    const char *bin = new_folder();
    chmod(write_file(bin, "copydetect", format("#!/bin/sh\n%s\n", script)), 0700);
    const char *download =
        ZIP({"a/count.c", .text = count_earning(50)}, {"b/count.c", .text = count_earning(75)},
            {"c/count.c", .text = count_earning(75)});
    return run_program(NULL, format("PATH=%s:%s", bin, g_getenv("PATH")),
                       (const char *[]){"peaklab", "class", download, "--out", out, "--labs", "01",
                                        "--unconfined", NULL});
}

TEST(near_copies_come_from_the_tool_and_its_failure_changes_no_mark) {
    const char *out = new_out();
    with_tool("test -s starter/starter.cu && test -s files/1.cu && cat >report.html <<END\n"
              "Test file: <i>files/1.cu</i> (<b>70.00%</b>)<br>\n"
              "  Reference file: <i>files/0.cu</i> (<b>81.25%</b>)<br>\nEND",
              out);
    CHECK_CONTAINS(in(out, "similar.csv"),
                   "\nb,c,01-count-flops,1,count,2\na,b,01-count-flops,0.76,"
                   "count,2\na,c,01-count-flops,0.76,count,2\n");
    CHECK_INT(with_tool("echo no module; exit 1", out).status, 0);
    CHECK_CONTAINS(in(out, "similar.html"), "copydetect has failed: no module");
    CHECK_TEXT(mark_in(out, "a"), "50 final");
}

static const char *lacks_copydetect(void) {
    g_autofree char *path = g_find_program_in_path("copydetect");
    return path ? NULL : "copydetect is not installed";
}

TEST_UNLESS(the_real_tool_finds_a_copy_with_one_function_changed, lacks_copydetect) {
    const char *out = new_out();
    CLASS(ZIP({"a/peak.c", .text = peak_earning(100)}, {"b/peak.c", .text = "int other(void);"},
              {"c/peak.c", .text = replaced(peak_earning(100), "/ 8.0 * 2", "/ 5.0")}),
          "--out", out, "--labs", "03");
    CHECK_CONTAINS(in(out, "similar.csv"), "\na,c,03-theoretical-peak,0.9");
    CHECK(!strstr(in(out, "similar.csv"), ",b,") && !strstr(in(out, "similar.csv"), "\nb,"));
}

#define SUM "extern \"C\" void sum(float *out, const float *in, size_t n)"
#define DEVICE_SUM(from, count)                                                                    \
    "size_t bytes = 0; void *room = nullptr; cub::DeviceReduce::Sum(room, bytes, " from            \
    ", out, " count "); cudaMalloc(&room, bytes); cub::DeviceReduce::Sum(room, bytes, " from       \
    ", out, " count "); cudaFree(room);"

TEST(a_library_that_does_the_whole_task_earns_nothing_unless_the_course_allows_it) {
    const char *whole = "#include <cub/device/device_reduce.cuh>\n__global__ void mine() {}\n" SUM
                        " { mine<<<1, 1>>>(); " DEVICE_SUM("in", "n") " }";
    const char *last_step =
        "#include <cub/block/block_reduce.cuh>\n#include <cub/device/device_reduce.cuh>\n"
        "__global__ void part(float *sums, const float *in, size_t n) { float x = 0;\n"
        "for (size_t i = blockIdx.x * 256 + threadIdx.x; i < n; i += 256 * gridDim.x) x += in[i];\n"
        "x = cub::BlockReduce<float, 256>().Sum(x); if (threadIdx.x == 0) sums[blockIdx.x] = x; "
        "}\n" SUM " { float *sums; cudaMalloc(&sums, 4 * 528); const int blocks = n / 4096 < 528 ? "
        "n / 4096 + 1 : 528;"
        " part<<<blocks, 256>>>(sums, in, n); " DEVICE_SUM("sums", "blocks") " cudaFree(sums); }";
    const char *out = new_out(), *course = course_file("labs = 07\nspeed = off");
    CLASS(ZIP({"whole/sum.cu", .text = whole}, {"step/sum.cu", .text = last_step}), "--out", out,
          "--course", course);
    CHECK_TEXT(mark_in(out, "whole"), "0 final");
    CHECK_CONTAINS(in(out, "feedback/whole.txt"), "DeviceReduce");
    json_auto_t *result = result_of(out, "step");
    CHECK(json_is_true(at(result, "labs/0/correct")) &&
          !strstr(codes_of(at(result, "labs/0")), "library"));
    const struct run run =
        CLASS("--out", out, "--course", course_file("labs = 07\nspeed = off\nlibraries = allowed"));
    CHECK_CONTAINS(run.out, "0 graded now");
    CHECK_TEXT(mark_in(out, "whole"), "100 final");
    CHECK_CONTAINS(in(out, "changes.csv"), "from 0 to 100, as the course file gives other points");
}

TEST(thrust_is_a_library_too_and_a_student_sees_that_at_home) {
    const char *file =
        write_file(NULL, "triad.cu",
                   "#include <thrust/execution_policy.h>\n#include <thrust/transform.h>\n" ENTRY
                   " { thrust::transform(thrust::device, b, b + n, c, a,"
                   " [s] __device__(float x, float y) -> float { return x + s * y; }); }");
    const struct run run =
        PEAKLAB("grade", "05", "--file", file, "--backend", "sim", "--json", json_path());
    CHECK_INT(run.status, 1);
    CHECK_CONTAINS(codes_of(at(run.json, "labs/0")), "library-call");
    CHECK_NEAR(number_at(run.json, "labs/0/points") + number_at(run.json, "labs/0/pending_points"),
               0, 0);
}
