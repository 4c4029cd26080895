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

static void scale_l2(struct machine *machine) {
    const double scale =
        machine->l2_bytes_per_sm_cycle * machine->card.sm_count / machine->l2_read_bytes_per_cycle;
    double *const rates[] = {
        &machine->l2_read_bytes_per_cycle,    &machine->l2_shared_bytes_per_cycle,
        &machine->l2_read_lines_per_cycle,    &machine->l2_write_lines_per_cycle,
        &machine->l2_write_sectors_per_cycle, &machine->l2_partial_sectors_per_cycle,
        &machine->atomic_sectors_per_cycle};
    for (size_t i = 0; i < G_N_ELEMENTS(rates) && scale > 0; i++)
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
    scale_l2(out);
    return ini_close(&ini, error);
}

double machine_move_seconds(const struct machine *machine, double read_bytes,
                            double written_bytes) {
    const double dram_bytes = read_bytes / machine->dram_read_share +
                              written_bytes / machine->dram_write_share +
                              MIN(read_bytes, written_bytes) * machine->dram_turn_share;
    return 1e-6 * machine->next_launch_us + dram_bytes / (1e9 * machine->card.bandwidth_gbs);
}
