#include "grader/class/timing_card.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/text.h"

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
        class->card = g_intern_string(name);
    return name != NULL;
}

// Creates card.txt if the class has no card yet. It uses link(), so that only one of several Slurm
// tasks that start together can create the file.
bool class_claim_card(struct class *class, const char *name, GError **error) {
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
