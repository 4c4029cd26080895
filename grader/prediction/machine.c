#include "grader/prediction/machine.h"

#include "common/ini.h"
#include "grader/toolchain/kit.h"

enum { MEASURED_CAPABILITY = 90 };

bool machine_is_measured(const struct card *card) {
    return card->capability == MEASURED_CAPABILITY;
}

static void read_section(struct machine *machine, struct ini *ini, const char *section) {
    ini->section = section;
#define READ(name) machine->name = ini_number_or(ini, #name, 0, 1e6, machine->name);
    MACHINE_CONSTANTS(READ)
#undef READ
}

void machine_scale_l2(struct machine *machine, double scale) {
    double *const rates[] = {
        &machine->l2_read_bytes_per_cycle,    &machine->l2_shared_bytes_per_cycle,
        &machine->l2_read_lines_per_cycle,    &machine->l2_write_lines_per_cycle,
        &machine->l2_write_sectors_per_cycle, &machine->l2_partial_sectors_per_cycle,
        &machine->atomic_sectors_per_cycle};
    for (size_t i = 0; i < G_N_ELEMENTS(rates); i++)
        *rates[i] *= scale;
}

// The section of an architecture, and then that of a card, give only what is known to differ.
bool machine_read(struct machine *out, const struct card *card, GError **error) {
    *out = (struct machine){.card = *card};
    g_autofree char *path = kit_path("common/timings.ini");
    struct ini ini = ini_open(path);
    g_autofree char *architecture =
        g_strdup_printf("%d.%d", card->capability / 10, card->capability % 10);
    read_section(out, &ini, "9.0");
    read_section(out, &ini, architecture);
    g_auto(GStrv) sections = g_key_file_get_groups(ini.keys, NULL);
    for (char **section = sections; *section; section++)
        if (card_names_match(*section, card->name))
            read_section(out, &ini, *section);
    if (out->l2_bytes_per_sm_cycle > 0)
        machine_scale_l2(out, out->l2_bytes_per_sm_cycle * card->sm_count /
                                  out->l2_read_bytes_per_cycle);
    return ini_close(&ini, error);
}

char *machine_describe(const struct machine *machine) {
    const struct card *card = &machine->card;
    GString *text = g_string_new(card->name);
    g_string_append_printf(text, " %d %d %g %g %g %g %g", card->capability, card->sm_count,
                           card->clock_mhz, card->tensor_clock_mhz, card->bandwidth_gbs,
                           (double)card->l2_bytes, (double)card->memory_bytes);
#define APPEND(name) g_string_append_printf(text, " %g", machine->name);
    MACHINE_CONSTANTS(APPEND)
#undef APPEND
    return g_string_free(text, false);
}

double machine_move_seconds(const struct machine *machine, double read_bytes,
                            double written_bytes) {
    const double dram_bytes = read_bytes / machine->dram_read_share +
                              written_bytes / machine->dram_write_share +
                              MIN(read_bytes, written_bytes) * machine->dram_turn_share;
    return 1e-6 * machine->next_launch_us + dram_bytes / (1e9 * machine->card.bandwidth_gbs);
}
