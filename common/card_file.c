// Finds a card in a cards file, such as common/cards.ini.
#include "common/card.h"

#include <math.h>

#include "common/failure.h"
#include "common/ini.h"
#include "common/text.h"

static void read_architecture(struct card *card, struct ini *ini) {
    card->capability = (int)lround(10 * ini_number(ini, "capability", 1, 99));
    if (!card_set_limits(card)) {
        g_autofree char *known = card_known_capabilities();
        ini_reject(ini, "the rates of capability %.1f are not known, only those of %s",
                   card->capability / 10.0, known);
        return;
    }
    card_read_product_name(card);
    card->lacks_tensor_cores = !ini_boolean_or(ini, "tensor_cores", !card->lacks_tensor_cores);
    card->is_geforce = ini_boolean_or(ini, "geforce", card->is_geforce);
    card_set_rates(card);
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

bool card_names_match(const char *a, const char *b) {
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
        if (card_names_match(g_strstrip(*alias), name))
            return true;
    return card_names_match(ini->section, name);
}

// Looks for a card in one file, and adds the names of the cards that it skips to `known`. Their
// keys are checked too, since a misspelt `aliases` would hide a card.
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
        g_autofree char *aliases = g_key_file_get_value(ini->keys, *section, "aliases", NULL);
        if (aliases)
            g_string_append_printf(known, "%s (%s), ", *section, aliases);
        else
            g_string_append_printf(known, "%s, ", *section);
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
