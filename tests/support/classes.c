#include "tests/support/classes.h"

// Makes each of the first `count` functions return a wrong number at once.
static const char *with_wrong(const char *path, const char *const *functions, int count) {
    const char *text = read_file(path);
    for (int i = 0; i < count && functions[i]; i++) {
        const char *start = strstr(text, format(" %s(", functions[i]));
        REQUIRE(start);
        const char *body = strchr(start, '{') + 1;
        text = format("%.*s return 7;%s", (int)(body - text), text, body);
    }
    return text;
}

const char *count_earning(int points) {
    static const char *const functions[] = {"axpy_flops", "axpy_bytes", "loop_flops",
                                            "normalize_flops", NULL};
    return points == 0 ? "this does not compile"
                       : with_wrong("solutions/01-count-flops/count.c", functions,
                                    (100 - points) * 8 / 100);
}

const char *peak_earning(int points) {
    static const char *const functions[] = {"fma_lanes", "tensor_peak_tflops", "bandwidth_gbs",
                                            NULL};
    return points == 0 ? "nor does this"
                       : with_wrong("solutions/03-theoretical-peak/peak.c", functions,
                                    (100 - points) * 6 / 100);
}

const char *new_out(void) {
    return format("%s/out", new_folder());
}

const char *in(const char *out, const char *name) {
    return read_file(format("%s/%s", out, name));
}

const char *course_file(const char *lines) {
    return write_file(NULL, "course.ini", format("[course]\n%s\n", lines));
}

const char *mark_in(const char *out, const char *id) {
    return format("%s %s", grade_of(out, id, "points"), grade_of(out, id, "status"));
}

const char *copy_of_kit(void) {
    const char *kit = new_folder();
    const char *const argv[] = {"cp", "-r", "common", "grader", "labs", "solutions", kit, NULL};
    REQUIRE(run_program(NULL, NULL, argv).status == 0);
    return kit;
}
