#include "common/card.h"

#include <math.h>

#include "common/failure.h"
#include "common/ini.h"
#include "common/text.h"

// From the CUDA programming guide and the white papers. Tensor rates are with fp16 accumulation.
// The bf16 rate is left out where those sources differ, and the limits where no kernel can be run.
static const struct architecture {
    int capability;
    int fmas_per_clock[PRECISION_COUNT];
    int bf16_fmas_per_clock;
    int tensor_flops_per_clock, fp64_tensor_flops_per_clock;
    int sm_max_threads, sm_max_blocks, sm_shared_kib, block_max_shared_kib;
} architectures[] = {
    {10, .fmas_per_clock = {0, 8, 0}},
    {13, .fmas_per_clock = {0, 8, 1}},
    {35, .fmas_per_clock = {0, 192, 64}},
    {60, .fmas_per_clock = {128, 64, 32}},
    {61, .fmas_per_clock = {2, 128, 4}},
    {70, {128, 64, 32}, .tensor_flops_per_clock = 1024},
    {75, {128, 64, 2}, 0, 1024, 0, 1024, 16, 64, 64},
    {80, {256, 64, 32}, 128, 2048, 128, 2048, 32, 164, 163},
    {86, {128, 128, 2}, 0, 1024, 0, 1536, 16, 100, 99},
    {89, {128, 128, 2}, 0, 1024, 0, 1536, 24, 100, 99},
    {90, {256, 128, 64}, 256, 4096, 256, 2048, 32, 228, 227},
    {100, {128, 128, 64}, 0, 8192, 128, 2048, 32, 228, 227},
    {120, {128, 128, 2}, 0, 1024, 0, 1536, 24, 100, 99},
};

static const struct architecture *find_architecture(int capability) {
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        if (architectures[i].capability == capability)
            return &architectures[i];
    return NULL;
}

void card_set_rates(struct card *card) {
    static const struct architecture unknown = {0};
    const struct architecture *known = find_architecture(card->capability);
    const struct architecture *rates = known ? known : &unknown;
    memcpy(card->fmas_per_clock, rates->fmas_per_clock, sizeof card->fmas_per_clock);
    card->bf16_fmas_per_clock = rates->bf16_fmas_per_clock;
    card->tensor_flops_per_clock = card->lacks_tensor_cores ? 0 : rates->tensor_flops_per_clock;
    card->fp64_tensor_flops_per_clock = rates->fp64_tensor_flops_per_clock;
}

// The TU116 and TU117 chips have no tensor cores, whatever they are sold as. An RTX 4060 is a
// GeForce, and an RTX 4000 is not.
void card_read_product_name(struct card *card) {
    static const char small_turing[] = "\\b(GTX ?16\\d\\d|MX[45]50|T\\d{3,4})";
    static const char geforce[] = "GeForce|\\bRTX ?\\d0[5-9]0";
    const GRegexCompileFlags flags = G_REGEX_RAW | G_REGEX_CASELESS;
    card->lacks_tensor_cores =
        card->capability == 75 && g_regex_match_simple(small_turing, card->name, flags, 0);
    card->is_geforce = g_regex_match_simple(geforce, card->name, flags, 0);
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

static void reject_capability(const struct card *card, struct ini *ini) {
    g_autoptr(GString) known = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(architectures); i++)
        g_string_append_printf(known, "%s%.1f", i ? ", " : "", architectures[i].capability / 10.0);
    ini_reject(ini, "the rates of capability %.1f are not known, only those of %s",
               card->capability / 10.0, known->str);
}

static void read_architecture(struct card *card, struct ini *ini) {
    card->capability = (int)lround(10 * ini_number(ini, "capability", 1, 99));
    const struct architecture *known = find_architecture(card->capability);
    if (!known) {
        reject_capability(card, ini);
        return;
    }
    card_read_product_name(card);
    card->lacks_tensor_cores = !ini_boolean_or(ini, "tensor_cores", !card->lacks_tensor_cores);
    card->is_geforce = ini_boolean_or(ini, "geforce", card->is_geforce);
    card_set_rates(card);
    card->sm_max_threads = known->sm_max_threads;
    card->sm_max_blocks = known->sm_max_blocks;
    card->sm_shared_bytes = known->sm_shared_kib * 1024;
    card->block_max_shared_bytes = known->block_max_shared_kib * 1024;
}

static void read_card(struct card *card, struct ini *ini) {
    *card = (struct card){0};
    text_copy(card->name, sizeof card->name, ini->section);
    read_architecture(card, ini);
    card->sm_count = (int)ini_number(ini, "sms", 1, 1024);
    card->clock_mhz = ini_number(ini, "clock_mhz", 100, 1e4);
    card->tensor_clock_mhz = ini_number_or(ini, "tensor_clock_mhz", 100, 1e4, 0);
    card->bandwidth_gbs = ini_number(ini, "bandwidth_gbs", 10, 1e6);
    card->bus_bits = (int)ini_number(ini, "bus_bits", 32, 1e5);
    card->memory_bytes = (uint64_t)(ini_number(ini, "memory_gib", 0.25, 1e4) * 0x1p30);
    card->l2_bytes = (uint64_t)(ini_number(ini, "l2_mib", 0, 1e4) * 0x1p20);
}

static const char *skip_brands(const char *name) {
    static const char *const brands[] = {"NVIDIA ", "GeForce ", "Tesla "};
    for (size_t i = 0; i < G_N_ELEMENTS(brands); i++)
        if (g_ascii_strncasecmp(name, brands[i], strlen(brands[i])) == 0)
            name += strlen(brands[i]);
    return name;
}

static bool same_name(const char *a, const char *b) {
    for (a = skip_brands(a), b = skip_brands(b);; a++, b++) {
        a += strspn(a, " -_");
        b += strspn(b, " -_");
        if (!*a || g_ascii_tolower(*a) != g_ascii_tolower(*b))
            return !*a && !*b;
    }
}

static bool section_is_called(const struct ini *ini, const char *name) {
    g_auto(GStrv) aliases =
        g_key_file_get_string_list(ini->keys, ini->section, "aliases", NULL, NULL);
    for (char **alias = aliases; alias && *alias; alias++)
        if (same_name(g_strstrip(*alias), name))
            return true;
    return same_name(ini->section, name);
}

static void list_names(GString *known, const struct ini *ini) {
    g_autofree char *aliases = g_key_file_get_value(ini->keys, ini->section, "aliases", NULL);
    g_string_append(known, ini->section);
    if (aliases)
        g_string_append_printf(known, " (%s)", aliases);
    g_string_append(known, ", ");
}

// Adds the names that it passes over to `known`. Their keys are checked too, since a misspelt
// `aliases` would hide a card.
static bool search_file(struct card *out, GString *known, struct ini *ini, const char *name) {
    g_auto(GStrv) sections = g_key_file_get_groups(ini->keys, NULL);
    for (char **section = sections; *section; section++) {
        ini->section = *section;
        ini_allow_only(ini, (const char *[]){"aliases", "capability", "sms", "clock_mhz",
                                             "bandwidth_gbs", "bus_bits", "memory_gib", "l2_mib",
                                             "tensor_cores", "geforce", "tensor_clock_mhz", NULL});
        if (section_is_called(ini, name)) {
            read_card(out, ini);
            return true;
        }
        list_names(known, ini);
    }
    return false;
}

bool card_find_in(struct card *out, const char *const *paths, const char *name, GError **error) {
    g_autoptr(GString) known = g_string_new("");
    g_autoptr(GString) empty = g_string_new("");
    for (; *paths; paths++) {
        const size_t known_before = known->len;
        struct ini ini = ini_open(*paths);
        const bool found = search_file(out, known, &ini, name);
        if (!ini_close(&ini, error))
            return false;
        if (found)
            return true;
        if (known->len == known_before)
            g_string_append_printf(empty, ", and %s has no line such as [My card]", *paths);
    }
    return fail(error, "no card is called \"%s\"%s. Choose one of %sor add yours (docs/peak.md)",
                name, empty->str, known->str);
}

bool card_find(struct card *out, const char *path, const char *name, GError **error) {
    return card_find_in(out, (const char *[]){path, NULL}, name, error);
}
