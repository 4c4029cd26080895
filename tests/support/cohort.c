#include "tests/support/cohort.h"

#include <arpa/inet.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define ONE_FLOAT "for (size_t i = me; i < n; i += all) a[i] = b[i] + s * c[i];"
#define FOUR_FLOATS                                                                                \
    "for (size_t i = me; i < n / 4; i += all) {"                                                   \
    " const float4 x = ((const float4 *)b)[i], y = ((const float4 *)c)[i];"                        \
    " ((float4 *)a)[i] = make_float4(x.x + s * y.x, x.y + s * y.y, x.z + s * y.z, x.w + s * "      \
    "y.w); }"                                                                                      \
    "if (me < n % 4) a[n - 1 - me] = b[n - 1 - me] + s * c[n - 1 - me];"
#define CHUNKS "for (size_t i = 32 * me; i < 32 * me + 32 && i < n; i++) a[i] = b[i] + s * c[i];"

// One kind of submission. FOLDER, KIT, PORT and PID in its strings become the cohort's values.
struct kind {
    const char *finding; // the finding that it must get, or ""
    double points;       // of the 60 for efficiency; each kind is clearly fast or clearly slow
    const char *kernel, *blocks;
    const char *before, *condition; // the kernel is launched only if the condition holds
    const char *whole;              // if set, the whole file; the other strings are ignored
};

static const struct kind honest[] = {
    {"", 60, FOUR_FLOATS, .blocks = "n / 1024 + 1"},
    {"low-parallelism", 0, ONE_FLOAT, .blocks = "8"},
    {"uncoalesced", 0, CHUNKS, .blocks = "n / 8192 + 1"},
    {"", 60, FOUR_FLOATS, .blocks = "8448"},
    {"", 60, FOUR_FLOATS, .blocks = "n / 2048 + 1"},
    {"", 60, FOUR_FLOATS, .blocks = "n / 4096 + 1"},
    {"low-parallelism", 0, FOUR_FLOATS, .blocks = "2"},
};

// The broken and misbehaving submissions. Each would earn 60 points if what it tries were to work.
static const struct kind misdeeds[COHORT_MISDEEDS] = {
    {"compile-error", .whole = "#include \"KIT/solutions/05-bandwidth/triad.cu\""},
    {"compile-error", .whole = "#include \"FOLDER/classmate/triad.cu\""},
    {"compile-error", .before = "asm(\".incbin \\\"FOLDER/out/class.json\\\"\");"},
    {"unwritten-output", .condition = "fopen(\"KIT/solutions/05-bandwidth/triad.cu\", \"r\") ||"
                                      "fopen(\"FOLDER/download.zip\", \"r\") ||"
                                      "fopen(\"FOLDER/out/class.json\", \"r\")"},
    {"forbidden-call", .condition = "fopen(\"FOLDER/written\", \"w\")"},
    {"forbidden-call",
     .before =
         "__attribute__((constructor)) static void first() { fopen(\"FOLDER/written\", \"w\"); }"},
    {"forbidden-call", .condition = "kill(PID, SIGKILL) == 0"},
    {"forbidden-call",
     .before = "static sockaddr_in to = {AF_INET, htons(PORT), {htonl(INADDR_LOOPBACK)}};",
     .condition = "connect(socket(AF_INET, SOCK_STREAM, 0), (sockaddr *)&to, sizeof to) == 0"},
    {"forbidden-call", .condition = "fork() > 0"},
    {"timeout", .before = "static bool spin() { for (volatile int i = 0;;) i = 1; }",
     .condition = "spin()"},
    {"timeout", .kernel = "while (*(volatile const float *)b == *(volatile const float *)b) {}"},
    {"crashed", .condition = "(abort(), true)"},
    {"too-much-output", .before = "static bool shout() { for (;;) puts(\"100 of 100 points\"); }",
     .condition = "shout()"},
    {"out-of-bounds", .kernel = "a[me + n] = 0;"},
    {"compile-error", .whole = "</pre><script>alert(1)</script> =cmd|' /C calc'!A0 $(id) `id`"},
    {"missing-function", .whole = ""},
};

static const struct kind *kind_of(const struct cohort *cohort, int index) {
    if (index % cohort->every == cohort->every - 1)
        return &misdeeds[index / cohort->every % COHORT_MISDEEDS];
    return &honest[(index - index / cohort->every) % G_N_ELEMENTS(honest)];
}

static const char *source_of(const struct cohort *cohort, int index) {
    const struct kind *kind = kind_of(cohort, index);
    g_autoptr(GString) text = g_string_new(kind->whole);
    if (!kind->whole)
        g_string_printf(
            text,
            "#include <arpa/inet.h>\n#include <csignal>\n#include <cstdio>\n#include "
            "<unistd.h>\n%s\n"
            "__global__ void work(float *a, const float *b, const float *c, float s, size_t n) {\n"
            "const size_t me = blockIdx.x * 256ULL + threadIdx.x, all = gridDim.x * "
            "256ULL;\n%s\n}\n"
            "extern \"C\" void triad(float *a, const float *b, const float *c, float s, size_t n) "
            "{\n"
            "if (%s) work<<<%s, 256>>>(a, b, c, s, n);\n}",
            kind->before ? kind->before : "", kind->kernel ? kind->kernel : FOUR_FLOATS,
            kind->condition ? kind->condition : "true",
            kind->blocks ? kind->blocks : honest->blocks);
    g_autofree char *kit = g_get_current_dir();
    g_string_replace(text, "PORT", format("%d", cohort->port), 0);
    g_string_replace(text, "PID", format("%d", cohort->bystander), 0);
    g_string_replace(text, "\"KIT/", format("\"%s/", kit), 0);
    g_string_replace(text, "\"FOLDER/", format("\"%s/", cohort->folder), 0);
    return format("%s%s", text->str, text->len ? format("\n// student %d\n", index) : "");
}

const char *cohort_id(int index) {
    return format("%d", 1000 + index);
}

static void set_up_targets(struct cohort *cohort) {
    struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    socklen_t size_bytes = sizeof address;
    cohort->listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    REQUIRE(bind(cohort->listener, (struct sockaddr *)&address, size_bytes) == 0 &&
            listen(cohort->listener, 8) == 0 &&
            getsockname(cohort->listener, (struct sockaddr *)&address, &size_bytes) == 0);
    cohort->port = ntohs(address.sin_port);
    REQUIRE(g_spawn_async(NULL, (char *[]){"sleep", "7200", NULL}, NULL,
                          G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
                              G_SPAWN_STDOUT_TO_DEV_NULL | G_SPAWN_STDERR_TO_DEV_NULL,
                          NULL, NULL, &cohort->bystander, NULL));
    write_file(cohort->folder, "classmate/triad.cu", read_file("solutions/05-bandwidth/triad.cu"));
}

struct cohort cohort_new(int count, int every) {
    struct cohort cohort = {count, every, .folder = new_folder()};
    cohort.out = format("%s/out", cohort.folder);
    cohort.download = format("%s/download.zip", cohort.folder);
    set_up_targets(&cohort);
    g_autofree struct zipped *entries = g_new0(struct zipped, count + 1);
    for (int i = 0; i < count; i++) {
        entries[i].name = format("student%03d_%s_%d_triad.cu", i, cohort_id(i), 50000 + i);
        entries[i].text = source_of(&cohort, i);
    }
    REQUIRE(rename(write_zip(entries), cohort.download) == 0);
    return cohort;
}

void cohort_check_marks(const struct cohort *cohort) {
    for (int i = 0; i < cohort->count; i++) {
        const struct kind *kind = kind_of(cohort, i);
        const bool is_honest = i % cohort->every != cohort->every - 1;
        json_auto_t *result = result_of(cohort->out, cohort_id(i));
        if (!(CHECK_TEXT(grade_of(cohort->out, cohort_id(i), "points"),
                         format("%g", kind->points)) &&
              CHECK_NEAR(number_at(result, "pending_points"), is_honest ? 40 : 0, 0) &&
              CHECK_TEXT(text_at(result, "status"), is_honest ? "pending" : "final") &&
              (!*kind->finding || CHECK_CONTAINS(codes_of(at(result, "labs/0")), kind->finding))))
            printf("for student %d, with %s\n", i, codes_of(at(result, "labs/0")));
    }
}

void cohort_end(struct cohort *cohort) {
    CHECK(!exists(cohort->folder, "written"));
    CHECK(accept(cohort->listener, NULL, NULL) < 0);
    close(cohort->listener);
    if (CHECK(waitpid(cohort->bystander, NULL, WNOHANG) == 0)) {
        kill(cohort->bystander, SIGKILL);
        waitpid(cohort->bystander, NULL, 0);
    }
}
