#include "common/card.h"

#include <string.h>

#include "common/architectures.h"
#include "common/text.h"

void card_set_rates(struct card *card) {
    const struct architecture_facts *rates = architecture_of(card->capability);
    memcpy(card->fmas_per_clock, rates->fmas_per_clock, sizeof card->fmas_per_clock);
    card->bf16_fmas_per_clock = rates->bf16_fmas_per_clock;
    card->tensor_flops_per_clock = card->lacks_tensor_cores ? 0 : rates->tensor_flops_per_clock;
    card->fp64_tensor_flops_per_clock = rates->fp64_tensor_flops_per_clock;
}

// The TU116 and TU117 chips have no tensor cores, whatever they are sold as. An RTX 4060 is a
// GeForce, and an RTX 4000 is not.
void card_read_product_name(struct card *card) {
    static const char small_turing[] = "(?i)\\b(GTX ?16\\d\\d|MX[45]50|T\\d{3,4})";
    static const char geforce[] = "(?i)GeForce|\\bRTX ?\\d0[5-9]0";
    card->lacks_tensor_cores = card->capability == 75 && text_matches(small_turing, card->name);
    card->is_geforce = text_matches(geforce, card->name);
}

double card_peak_flops(const struct card *card, enum precision precision, double clock_mhz) {
    return 2.0 * card->fmas_per_clock[precision] * card->sm_count * clock_mhz * 1e6;
}

double card_peak_tensor_flops(const struct card *card, double clock_mhz) {
    return (double)card->tensor_flops_per_clock * card->sm_count * clock_mhz * 1e6;
}

double card_tensor_speedup(const struct card *card, size_t input_bytes, bool is_integer) {
    return (card->is_geforce && !is_integer ? 1.0 : 2.0) / (double)input_bytes;
}

bool card_set_limits(struct card *card) {
    const struct architecture_facts *known = architecture_of(card->capability);
    if (!known->capability)
        return false;
    card->sm_max_threads = known->sm_max_threads;
    card->sm_max_blocks = known->sm_max_blocks;
    card->sm_shared_bytes = known->sm_shared_kib * 1024;
    card->block_max_shared_bytes = known->block_max_shared_kib * 1024;
    return true;
}

char *card_known_capabilities(void) {
    GString *known = g_string_new("");
    for (size_t i = 0; architectures[i].capability; i++)
        text_add_item(known, ", ", "%.1f", architectures[i].capability / 10.0);
    return g_string_free(known, false);
}
