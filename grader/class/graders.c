#include "grader/class/graders.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/text.h"

enum { MOST_GPUS = 64 };

#define CARD_FILE "card.txt"

// Returns whether the course allows this card. Matches whole words, so that A10 does not match
// A100.
static bool course_allows(const struct course *course, const char *card) {
    g_autofree char *words = g_regex_escape_string(course->card ? course->card : card, -1);
    g_autofree char *pattern = g_strdup_printf("(?<![a-z0-9])%s(?![a-z0-9])", words);
    return g_regex_match_simple(pattern, card, G_REGEX_RAW | G_REGEX_CASELESS, 0);
}

bool class_read_card(struct class *class) {
    g_autofree char *name = text_read(class_path(class, CARD_FILE), NULL);
    if (name && course_allows(class->course, g_strstrip(name)))
        class->card = text_keep_exact(name);
    return name != NULL;
}

// Returns whether the class may be timed on this card. The first card that is accepted is saved in
// card.txt, and other cards are refused from then on. It uses link(), so that only one of several
// Slurm tasks that start together can create the file.
static bool claim_card(struct class *class, const char *name, GError **error) {
    if (!course_allows(class->course, name))
        return fail(error, "the course is timed on the %s, and this GPU is the %s",
                    class->course->card, name);
    const bool was_elsewhere = !class->card && class_read_card(class) && !class->card;
    if (!class->card) {
        g_autofree char *unique = g_uuid_string_random();
        const char *draft = class_path(class, text_keep_format(".%s", unique));
        const char *path = class_path(class, CARD_FILE);
        if (was_elsewhere)
            unlink(path);
        const bool ok = write_safely(draft, name, strlen(name), error) &&
                        (link(draft, path) == 0 || errno == EEXIST || rename(draft, path) == 0 ||
                         fail(error, "cannot make %s: %s", path, g_strerror(errno)));
        unlink(draft);
        if (!ok)
            return false;
        class_read_card(class);
    }
    return g_strcmp0(class->card, name) == 0 ||
           fail(error,
                "this class has been timed on the %s, and this GPU is the %s. To time everyone "
                "again on it, set `card` in the course file",
                class->card, name);
}

static void clear_member(void *element) {
    grader_close(((struct gpu_grader *)element)->grader);
}

static void enlist(GArray *graders, struct grader *grader, const char *device) {
    const struct gpu_grader member = {grader, device ? text_keep(device) : NULL};
    g_array_append_val(graders, member);
}

// Returns the devices listed in `visible`, or every device number if `visible` is NULL.
static char **device_names(const char *visible) {
    if (visible)
        return g_strsplit(visible, ",", MOST_GPUS);
    char **names = g_new0(char *, MOST_GPUS + 1);
    for (int i = 0; i < MOST_GPUS; i++)
        names[i] = g_strdup_printf("%d", i);
    return names;
}

// Adds a grader for each GPU that the class may be timed on. Like CUDA, stops at the first device
// name that gives no new GPU. Fails if there are GPUs but the class may use none of them.
static bool enlist_gpus(GArray *graders, struct class *class, GError **error) {
    g_autofree char *visible = g_strdup(g_getenv(GPU_VARIABLE));
    g_auto(GStrv) names = device_names(visible);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GError *refusal = NULL;
    for (char **name = names; *name; name++) {
        g_setenv(GPU_VARIABLE, *name, true);
        struct gpu_facts facts;
        if (!gpu_query(&facts, NULL) || !g_hash_table_add(seen, g_strdup(facts.uuid)))
            break;
        struct grader *grader = grader_open(BACKEND_GPU, class->file->seed, NULL);
        if (grader && claim_card(class, grader->gpu.card.name, refusal ? NULL : &refusal))
            enlist(graders, grader, *name);
        else if (grader)
            grader_close(grader);
    }
    if (visible)
        g_setenv(GPU_VARIABLE, visible, true);
    else
        g_unsetenv(GPU_VARIABLE);
    if (graders->len > 0)
        g_clear_error(&refusal);
    if (refusal)
        g_propagate_prefixed_error(error, refusal, "only --backend sim can grade here: ");
    return !refusal;
}

GArray *class_graders_open(struct class *class, enum backend backend, const char *const *secrets,
                           GError **error) {
    g_autoptr(GArray) graders = g_array_new(false, false, sizeof(struct gpu_grader));
    g_array_set_clear_func(graders, clear_member);
    backend = course_wants_speed(class->course) ? backend : BACKEND_SIM;
    if (backend != BACKEND_SIM && !enlist_gpus(graders, class, error))
        return NULL;
    if (graders->len == 0) { // open one grader anyway; it finds out why there is no GPU
        struct grader *grader = grader_open(backend, class->file->seed, error);
        if (!grader)
            return NULL;
        enlist(graders, grader, NULL);
        if (grader->conditions.on_gpu && !claim_card(class, grader->gpu.card.name, error))
            return NULL;
    }
    for (guint i = 0; i < graders->len; i++)
        for (const char *const *secret = secrets; *secret; secret++)
            toolchain_hide(g_array_index(graders, struct gpu_grader, i).grader->toolchain, *secret);
    const struct grader *first = g_array_index(graders, struct gpu_grader, 0).grader;
    for (guint i = 0; i < class->course->labs->len; i++)
        if (!lab_load_spec(class->course->labs->pdata[i], first->toolchain, error))
            return NULL;
    return g_steal_pointer(&graders);
}
