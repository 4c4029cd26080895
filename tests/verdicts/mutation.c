#include "tests/verdicts/mutation.h"

#include "common/ordering.h"
#include "common/random.h"
#include "common/text.h"
#include "grader/output/csv.h"

enum { CHOICE_SEED = 1, ALL = 100 };

// A rule replaces one match of a regular expression. In a pattern, \K keeps the text before it.
struct rule {
    const char *kind, *name;
    guint most_per_file;
    const char *pattern, *replacement;
};

#define STATEMENT "^ +\\K"
#define VARIABLE "^ +(?:(?:extern|__shared__|__align__\\(\\d+\\)|const) )*\\K"
#define PARENTHESES "(\\((?:[^()]++|(?-1))*\\))"
#define OPERAND_START "(?: [-+*]?= |\\(|, |; |&& |return |^ +(?! |return))\\K"
// This matches an expression up to the next operator that binds less tightly than a comparison.
#define OPERAND "(?:[<>=!]=|[^?:;,()=&|\\n]|" PARENTHESES ")+?"
#define LEAVES "\\s+(?:return|break|continue)\\b"
#define BUILT_IN "\\b(?:threadIdx|blockIdx|blockDim|gridDim)\\."
#define GRID "<<<\\K(?!1,)((?:[^,()]|" PARENTHESES ")+)"

static const struct rule rules[] = {
    {"types", "float-to-int", 2, VARIABLE "float(?= \\w+(?: =|\\[))(?!.*= \\{\\})", "int"},
    {"types", "float-to-half", 1, VARIABLE "float(?= \\w+(?: =|\\[))(?!.*= \\{\\})", "__half"},
    {"types", "double-to-float", 1, VARIABLE "double(?= \\w+(?: =|\\[))", "float"},
    {"types", "store-as-half", 1, "^ +\\w+\\[.*\\] = \\K(?!make_|.*(?:float|int)[24])(.+);",
     "(float)(__half)(\\1);"},
    {"types", "size-to-short", 1, "\\bsize_t(?= \\w+ =)", "short"},
    {"types", "index-to-short", 1, "\\bint(?= \\w+ = [^,;]*blockIdx)", "short"},
    {"bounds", "less-to-at-most", 2, " < ", " <= "},
    {"bounds", "at-most-to-less", 2, " <= ", " < "},
    {"bounds", "at-least-to-more", 1, " >= ", " > "},
    {"bounds", "drop-round-up", 2, " \\+ [\\w *]+ - 1(?=\\) /)", ""},
    {"bounds", "round-down", 2, "\\((\\w+) - 1\\) / (\\w+|" PARENTHESES ") \\+ 1", "\\1 / \\2"},
    {"bounds", "start-late", 1, "\\bfor \\(\\w+ \\w+ = \\K0\\b", "1"},
    {"bounds", "stop-early", 1, "\\bfor \\([^;]*; \\w+ < [^;&]+\\K; (?=\\w+\\+\\+)", " - 1; "},
    {"bounds", "cap-grid", 1, GRID, "capped(\\1)"},
    {"guards", "drop-if", 3, "\\bif \\K" PARENTHESES "(?!" LEAVES ")", "(true)"},
    {"guards", "drop-exit", 1, "\\bif \\K" PARENTHESES "(?=" LEAVES ")", "(false)"},
    {"guards", "drop-choice", 2, OPERAND_START "(?:" OPERAND " && )*" OPERAND "(?= \\? )", "true"},
    {"guards", "drop-left-conjunct", 2, OPERAND_START OPERAND " && ", ""},
    {"guards", "drop-right-conjunct", 2, " && " OPERAND "(?= \\?| &&| \\|\\||[);,])", ""},
    {"barriers", "drop-barrier", ALL, STATEMENT "(?:__syncthreads|__syncwarp|\\w+\\.sync)\\(.*\\);",
     "{}"},
    {"barriers", "drop-wait", ALL, STATEMENT "(?:a?wait|commit|arrive|__pipeline_[wc]).*\\);",
     "{}"},
    {"fences", "drop-fence", ALL, STATEMENT "(?:__threadfence|asm volatile\\(\"[\\w.]*fence).*\\);",
     "{}"},
    {"indices", "x-to-y", 1, BUILT_IN "\\Kx", "y"},
    {"indices", "y-to-x", 1, BUILT_IN "\\Ky", "x"},
    {"indices", "swap-subscripts", 2, "\\[([a-z][^][]*)\\]\\[(?!\\1\\])([a-z][^][]*)\\]",
     "[\\2][\\1]"},
    {"indices", "plus-to-minus", 2, "(?:\\[[^][\\n]*|\\b(?:int|size_t) \\w+ = [^;\\n]*)\\K \\+ ",
     " - "},
    {"indices", "remainder-to-quotient", 1, BUILT_IN "[xy] \\K%", "/"},
    {"atomics", "plain-add", ALL, STATEMENT "atomicAdd\\(([^,]+), (.+)\\);", "*(\\1) += \\2;"},
    {"atomics", "add-to-exchange", ALL, "\\batomicAdd\\b", "atomicExch"},
    {"atomics", "drop-clearing", ALL, STATEMENT "cudaMemset.*\\);", "{}"},
};

// Returns the text that has to go before a file to declare what the rule's replacement uses.
static const char *preamble_of(const struct rule *rule) {
    if (strstr(rule->replacement, "capped"))
        return "static dim3 capped(dim3 grid) { return {min(grid.x, 2048U), grid.y, grid.z}; }\n";
    return strstr(rule->replacement, "__half") ? "#include <cuda_fp16.h>\n" : "";
}

// Returns a mutation's name. `occurrence` counts from 1 among the places where the rule applies on
// lines with this text.
static const char *mutation_name(const char *file, const char *rule, const char *line,
                                 int occurrence) {
    g_autoptr(GString) name = g_string_new("");
    csv_add_text(name, file);
    csv_add_text(name, rule);
    csv_add_text(name, line);
    csv_add_number(name, occurrence);
    return text_keep(name->str);
}

uint64_t mutation_draw(const char *name, uint64_t seed) {
    return random_bits(seed, g_str_hash(name));
}

// Returns a copy of the source with spaces in place of comments and preprocessor lines. Strings
// stay only as far as their first word, which names the instruction of an asm statement.
static char *code_of(const char *source) {
    g_autoptr(GRegex) skipped = g_regex_new("//.*|(?s:/\\*.*?\\*/)|^#(?:.*\\\\\\n)*.*|"
                                            "\"[\\w.]*\\K(?:[^\"\\\\\\n]|\\\\.)*\"",
                                            G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    char *code = g_strdup(source);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(skipped, source, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0, end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        for (int i = start; i < end; i++)
            code[i] = source[i] == '\n' ? '\n' : ' ';
    }
    return code;
}

// Returns the line that holds the character at `offset`, without its comment and outer spaces.
static const char *line_at(const char *source, int offset) {
    while (offset > 0 && source[offset - 1] != '\n')
        offset--;
    g_autofree char *line = g_strndup(source + offset, strcspn(source + offset, "\n"));
    g_autofree char *code = text_replace("//.*", line, "");
    return text_keep(g_strstrip(code));
}

// Returns whether `offset` is inside a function that only the device runs. A function's first line
// is not indented, and its last is a closing brace that is not indented.
static bool is_in_device_code(const char *code, int offset) {
    g_autofree char *before = g_strndup(code, offset);
    const char *last_end = g_strrstr(before, "\n}");
    return text_matches("(?m)^(?!.*__host__)(?=\\S).*__(global|device)__ [^;{]*\\{",
                        last_end ? last_end : before);
}

// Returns the source after the rule has replaced the match.
static GString *replace(const char *source, const struct rule *rule, const GMatchInfo *match) {
    int start = 0, end = 0;
    g_match_info_fetch_pos(match, 0, &start, &end);
    g_autofree char *replacement = g_match_info_expand_references(match, rule->replacement, NULL);
    GString *changed = g_string_new_len(source, start);
    g_string_append_printf(changed, "%s%s", replacement, source + end);
    return changed;
}

static int compare_draws(const void *a, const void *b) {
    return COMPARE(mutation_draw(((const struct mutation *)a)->name, CHOICE_SEED),
                   mutation_draw(((const struct mutation *)b)->name, CHOICE_SEED));
}

// Returns a mutation for each place where the rule applies.
static GArray *apply_rule(const struct rule *rule, const char *file, const char *source) {
    g_autofree char *code = code_of(source);
    g_autoptr(GRegex) regex = g_regex_new(rule->pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_assert(regex);
    g_autoptr(GHashTable) occurrences = g_hash_table_new(NULL, NULL);
    GArray *mutations = g_array_new(false, false, sizeof(struct mutation));
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, code, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        int start = 0;
        g_match_info_fetch_pos(match, 0, &start, NULL);
        const char *line = line_at(source, start);
        const int occurrence = GPOINTER_TO_INT(g_hash_table_lookup(occurrences, line)) + 1;
        g_hash_table_insert(occurrences, (char *)line, GINT_TO_POINTER(occurrence));
        g_autoptr(GString) changed = replace(source, rule, match);
        const struct mutation mutation = {mutation_name(file, rule->name, line, occurrence),
                                          rule->kind, line_at(changed->str, start),
                                          text_keep_format("%s%s", preamble_of(rule), changed->str),
                                          is_in_device_code(code, start)};
        g_array_append_val(mutations, mutation);
    }
    return mutations;
}

GArray *mutations_of(const char *file, const char *source) {
    GArray *chosen = g_array_new(false, false, sizeof(struct mutation));
    for (const struct rule *rule = rules; rule < rules + G_N_ELEMENTS(rules); rule++) {
        g_autoptr(GArray) all = apply_rule(rule, file, source);
        g_array_sort(all, compare_draws);
        g_array_append_vals(chosen, all->data, MIN(all->len, rule->most_per_file));
    }
    return chosen;
}
