#include "grader/toolchain/outside_labs.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/failure.h"
#include "common/text.h"
#include "grader/toolchain/compiled.h"
#include "grader/toolchain/kit.h"

// A folder, or NULL, and the setting that named it.
struct choice {
    const char *folder, *named_by;
};

static struct choice chosen;

static const char *link_path(void) {
    return text_keep_format("%s/peaklab/labs", g_get_user_config_dir());
}

// Returns an absolute path with no symlinks, or NULL if the folder is the kit itself.
static const char *resolve(const char *folder) {
    g_autofree char *real = realpath(folder, NULL), *kit = realpath(kit_root(), NULL);
    g_autofree char *absolute = g_canonicalize_filename(folder, NULL);
    return g_strcmp0(real, kit) == 0 ? NULL : text_keep_exact(real ? real : absolute);
}

static struct choice usual_choice(void) {
    const char *variable = g_getenv("PEAKLAB_LABS");
    if (variable)
        return (struct choice){*variable ? resolve(variable) : NULL, "PEAKLAB_LABS"};
    g_autofree char *target = g_file_read_link(link_path(), NULL);
    if (g_file_test(link_path(), G_FILE_TEST_EXISTS))
        return (struct choice){resolve(link_path()), link_path()};
    return (struct choice){target ? text_keep_exact(target) : NULL, link_path()};
}

static struct choice current_choice(void) {
    if (kit_is_for_students())
        return (struct choice){0};
    return chosen.named_by ? chosen : usual_choice();
}

const char *outside_labs_folder(void) {
    return current_choice().folder;
}

const char *outside_labs_usual_folder(void) {
    return usual_choice().folder;
}

void outside_labs_choose(const char *folder, const char *named_by) {
    chosen = (struct choice){resolve(folder), text_keep(named_by)};
}

bool outside_labs_check(GError **error) {
    const struct choice choice = current_choice();
    if (!choice.folder)
        return true;
    if (!g_file_test(choice.folder, G_FILE_TEST_IS_DIR))
        return fail(error, "%s names %s for your own labs, but there is no such folder",
                    choice.named_by, choice.folder);
    g_autofree char *labs = g_build_filename(choice.folder, "labs", NULL);
    return (g_file_test(labs, G_FILE_TEST_IS_DIR) && access(labs, R_OK | X_OK) == 0) ||
           fail(error,
                "%s names %s for your own labs, but it has no labs/ that you can read. Name the "
                "folder that holds labs/ and solutions/",
                choice.named_by, choice.folder);
}

bool outside_labs_remember(const char *folder, GError **error) {
    g_autofree char *parent = g_path_get_dirname(link_path());
    if (!make_folder(parent, error))
        return false;
    if (g_file_test(link_path(), G_FILE_TEST_IS_SYMLINK))
        unlink(link_path());
    return symlink(folder, link_path()) == 0 ||
           fail(error, "cannot make the link %s: %s", link_path(), g_strerror(errno));
}
