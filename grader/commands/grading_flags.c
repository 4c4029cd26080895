#include "grader/commands/grading_flags.h"

#include "common/failure.h"
#include "grader/commands/target.h"
#include "grader/toolchain/kit.h"

bool backend_from_flags(enum backend *out, const struct arguments *arguments, GError **error) {
    const char *name = argument_text(arguments, "backend");
    if (!name)
        return true;
    *out = strcmp(name, "gpu") == 0 ? BACKEND_GPU : BACKEND_SIM;
    return *out == BACKEND_GPU || strcmp(name, "sim") == 0 ||
           fail(error, "--backend is gpu or sim, not \"%s\"", name);
}

struct grader *grader_from_flags(const struct arguments *arguments, enum backend usual,
                                 const GPtrArray *labs, GError **error) {
    enum backend backend = usual;
    uint64_t seed = g_random_int();
    if (!backend_from_flags(&backend, arguments, error) ||
        !argument_number(&seed, arguments, "seed", 0, INT64_MAX, error))
        return NULL;
    struct grader *grader = grader_open(backend, seed, error);
    for (guint i = 0; grader && i < labs->len; i++)
        if (!lab_load_spec(labs->pdata[i], grader->toolchain, error))
            g_clear_pointer(&grader, grader_close);
    return grader;
}

bool read_shown_card(struct grader *grader, const struct arguments *arguments, GError **error) {
    const char *name = argument_text(arguments, "card");
    return !name || (kit_card(&grader->shown_card, name, error) &&
                     target_check_card(&grader->shown_card, grader->toolchain, error));
}

struct grader *grader_for_course(const struct arguments *arguments, const struct course *course,
                                 GError **error) {
    if (course->has_seed && argument_text(arguments, "seed"))
        return FAIL_WITH(NULL, error, "the course file sets the seed, so --seed cannot");
    const bool is_off = argument_text(arguments, "course") && !course_wants_speed(course);
    struct grader *grader =
        grader_from_flags(arguments, is_off ? BACKEND_SIM : BACKEND_BEST, course->labs, error);
    if (grader && argument_text(arguments, "course"))
        toolchain_hide(grader->toolchain, argument_text(arguments, "course"));
    if (grader)
        grader->course_card = course->marking_card;
    if (grader && course->has_seed)
        grader->conditions.seed = course->seed;
    return grader;
}
