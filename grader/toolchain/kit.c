#include "grader/toolchain/kit.h"

#include <stdlib.h>

#include "common/failure.h"

static const char cards_file[] = "common/cards.ini"; // also marks the root folder of a kit
static char *root, *program;

// Returns the root of the kit that belongs to this program, or NULL. `make install` puts the
// program in PREFIX/bin and the kit in PREFIX/share/peaklab; a checkout's root is above the
// program.
static char *kit_of_program(void) {
    g_autofree char *installed =
        program ? g_canonicalize_filename("../../share/peaklab", program) : g_strdup(".");
    g_autofree char *cards_path = g_build_filename(installed, cards_file, NULL);
    return g_file_test(cards_path, G_FILE_TEST_EXISTS)
               ? g_steal_pointer(&installed)
               : folder_holding(peaklab_program(), cards_file);
}

bool kit_open(GError **error) {
    if (root)
        return true;
    const char *chosen = g_getenv("PEAKLAB_KIT");
    program = realpath("/proc/self/exe", NULL);
    root = chosen ? folder_holding(chosen, cards_file) : kit_of_program();
    if (!root)
        return fail(error,
                    "the kit's files are not at or above %s. Run peaklab from its checkout or from "
                    "where `make install` put it, or set PEAKLAB_KIT to the kit's folder",
                    chosen ? chosen : peaklab_program());
    // `make setup` installs tools in .deps/bin when it cannot install them for the whole machine.
    const char *before = g_getenv("PATH");
    g_autofree char *path = g_strdup_printf("%s:%s/.deps/bin", before ? before : "/usr/bin", root);
    g_setenv("PATH", path, true);
    return true;
}

const char *kit_root(void) {
    return root;
}

const char *peaklab_program(void) {
    return program ? program : ".";
}

char *kit_path(const char *relative) {
    return g_path_is_absolute(relative) ? g_strdup(relative)
                                        : g_build_filename(root, relative, NULL);
}

const char *kit_relative(const char *path) {
    const bool is_inside = g_str_has_prefix(path, root) && path[strlen(root)] == '/';
    return is_inside ? path + strlen(root) + 1 : path;
}

// Returns the path of the user's list of cards, or NULL if there is none. $PEAKLAB_CARDS is
// returned even if the file is missing, so that reading it fails.
static char *users_cards(void) {
    const char *chosen = g_getenv("PEAKLAB_CARDS");
    if (chosen && *chosen)
        return g_strdup(chosen);
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "peaklab", "cards.ini", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

bool kit_listed_card(struct card *out, const char *name, GError **error) {
    g_autofree char *kits = kit_path(cards_file);
    return card_find(out, kits, name, error);
}

bool kit_card(struct card *out, const char *name, GError **error) {
    g_autofree char *kits = kit_path(cards_file);
    g_autofree char *users = name ? users_cards() : NULL;
    return users ? card_find_in(out, (const char *[]){users, kits, NULL}, name, error)
                 : kit_listed_card(out, name ? name : "H100", error);
}
