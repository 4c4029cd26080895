#include "grader/prediction/saved_timings.h"

#include <stdlib.h>

#include "common/failure.h"
#include "common/files.h"
#include "common/ini.h"
#include "common/text.h"

#define CONSTANT(name, least, most)                                                                \
    { #name, offsetof(struct machine, name), least, most }

// The ranges are wide enough for any card. Only a cost that nothing is divided by may be 0, and a
// share of a listed peak may be a little over 1.
const struct saved_constant saved_constants[] = {
    CONSTANT(l1_latency, 1, 1e3),
    CONSTANT(shared_latency, 1, 1e3),
    CONSTANT(constant_latency, 1, 1e3),
    CONSTANT(special_latency, 1, 1e3),
    CONSTANT(shared_pass_cycles, 0.1, 100),
    CONSTANT(shuffle_cycles, 0.1, 100),
    CONSTANT(constant_cycles, 0.1, 100),
    CONSTANT(match_cycles, 0.1, 1e3),
    CONSTANT(reduce_cycles, 0.1, 100),
    CONSTANT(l1_lines_per_cycle, 0.1, 100),
    CONSTANT(swap_cycles, 0.1, 100),
    CONSTANT(swap_latency, 1, 1e3),
    CONSTANT(mma_share, 0.05, 1.1),
    CONSTANT(sm_read_bytes_per_cycle, 1, 1e3),
    CONSTANT(sm_write_bytes_per_cycle, 1, 1e3),
    CONSTANT(l2_latency, 10, 1e4),
    CONSTANT(l2_read_bytes_per_cycle, 10, 1e6),
    CONSTANT(l2_read_lines_per_cycle, 0.1, 1e6),
    CONSTANT(l2_write_lines_per_cycle, 0.1, 1e6),
    CONSTANT(l2_write_sectors_per_cycle, 0.1, 1e6),
    CONSTANT(l2_partial_sectors_per_cycle, 0.1, 1e6),
    CONSTANT(atomic_sectors_per_cycle, 0.1, 1e6),
    CONSTANT(same_address_cycles, 0.01, 1e3),
    CONSTANT(same_line_cycles, 0.01, 1e3),
    CONSTANT(dram_latency, 10, 1e4),
    CONSTANT(latency_spread, 0, 1),
    CONSTANT(dram_tail_share, 0, 1),
    CONSTANT(dram_tail_latency, 0, 1e4),
    CONSTANT(dram_read_share, 0.05, 1.1),
    CONSTANT(dram_write_share, 0.05, 1.1),
    CONSTANT(dram_turn_share, 0, 10),
    CONSTANT(dram_atom_bytes, 32, 64),
    CONSTANT(dram_row_bytes, 0, 1e4),
    CONSTANT(block_start_cycles, 1, 1e4),
    CONSTANT(block_turn_cycles, 1, 1e4),
    CONSTANT(warp_start_cycles, 0, 1e3),
    {0},
};

double saved_value(const struct machine *machine, const struct saved_constant *constant) {
    return *(const double *)((const char *)machine + constant->offset);
}

char *saved_timings_path(void) {
    const char *chosen = g_getenv("PEAKLAB_TIMINGS");
    if (chosen && *chosen)
        return g_strdup(chosen);
    return g_build_filename(g_get_user_config_dir(), "peaklab", "timings.ini", NULL);
}

static void read_section(struct machine *machine, struct ini *ini) {
    const char *names[G_N_ELEMENTS(saved_constants)] = {NULL};
    for (size_t i = 0; saved_constants[i].name; i++) {
        const struct saved_constant *constant = &saved_constants[i];
        double *value = (double *)((char *)machine + constant->offset);
        *value = ini_number_or(ini, constant->name, constant->least, constant->most, *value);
        names[i] = constant->name;
    }
    ini_allow_only(ini, names);
}

bool machine_add_saved(struct machine *machine, GError **error) {
    g_autofree char *path = saved_timings_path();
    struct ini ini = ini_open_typed(g_file_test(path, G_FILE_TEST_EXISTS) ? path : NULL);
    struct machine changed = *machine;
    g_auto(GStrv) sections = g_key_file_get_groups(ini.keys, NULL);
    for (char **section = sections; *section; section++) {
        ini.section = *section;
        if (card_names_match(*section, machine->card.name))
            read_section(&changed, &ini);
    }
    if (!ini_close(&ini, error))
        return false;
    *machine = changed;
    return true;
}

// Returns the text of a card's section, or NULL if a value is out of its range or is NaN.
static char *section_text(const struct machine *measured, GError **error) {
    g_autoptr(GString) text = g_string_new("");
    g_string_printf(text, "[%s]\n", measured->card.name);
    for (const struct saved_constant *constant = saved_constants; constant->name; constant++) {
        const double value = saved_value(measured, constant);
        if (value == NOT_MEASURED)
            continue;
        if (!(value >= constant->least && value <= constant->most))
            return FAIL_WITH(NULL, error,
                             "`%s` was measured as %g, but only %g to %g can be true, so nothing "
                             "was saved. Try again when no other program uses the GPU",
                             constant->name, value, constant->least, constant->most);
        char digits[G_ASCII_DTOSTR_BUF_SIZE];
        g_string_append_printf(text, "%s = %s\n", constant->name,
                               g_ascii_formatd(digits, sizeof digits, "%.5g", value));
    }
    return g_strdup(text->str);
}

// Returns a file's text without the heading and the settings of one card. Every comment is kept.
static char *without_card(const char *text, const char *name) {
    GString *kept = g_string_new("");
    g_autofree char *plain = text_replace("\\r\\n?", text, "\n");
    g_auto(GStrv) lines = g_strsplit(plain, "\n", -1);
    bool is_in_card = false;
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) heading = text_match_groups("^\\s*\\[(.*?)\\]", *line);
        if (heading)
            is_in_card = card_names_match(heading[1], name);
        if (!is_in_card || text_matches("^\\s*[#;]", *line))
            g_string_append_printf(kept, "%s\n", *line);
    }
    return g_strchomp(g_string_free(kept, false));
}

bool saved_timings_write(const struct machine *measured, GError **error) {
    g_autofree char *section = section_text(measured, error);
    if (!section)
        return false;
    g_autofree char *path = saved_timings_path();
    g_autofree char *old = g_file_test(path, G_FILE_TEST_EXISTS)
                               ? text_read(path, error)
                               : g_strdup("# Measured by `peaklab peak --timings`.");
    if (!old)
        return false;
    g_autofree char *others = without_card(old, measured->card.name);
    g_autofree char *text = g_strconcat(others, *others ? "\n\n" : "", section, NULL);
    g_autofree char *target = realpath(path, NULL); // so that a symlink stays one
    return write_safely(target ? target : path, text, strlen(text), error);
}
