// Maps PTX to source lines, from the .loc and .file directives. The .file directives come last, so
// each .loc is stored with its call site, if it was inlined, and becomes a ptx_place at the end.
#include "grader/ptx/parser.h"

struct location {
    struct ptx_place place;
    uint32_t file;
    uint32_t line; // 0 for code that comes from no single line
    bool is_asm;
    const struct location *inlined_at;
    const struct ptx_place *before;
};

void places_start(struct parser *parser) {
    parser->locations = g_ptr_array_new();
    parser->latest_locations = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    parser->files = g_hash_table_new(NULL, NULL);
}

// Parses the rest of a .file directive. The compiler writes non-ASCII bytes as octal escapes.
void parse_file(struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    const uint32_t number = parse_literal(parser, UINT16_MAX);
    if (lexer->kind != TOKEN_STRING)
        lexer_fail_expecting(lexer, "a file name");
    g_autofree char *name = g_strcompress(lexer->text->str);
    g_hash_table_insert(parser->files, GUINT_TO_POINTER(number),
                        g_string_chunk_insert_const(parser->module->strings, name));
    lexer_advance(lexer);
    while (lexer_accept(lexer, ","))
        parse_literal(parser, UINT64_MAX);
}

// Reads "file line column", and returns the three as one key.
static uint64_t parse_position(struct location *location, struct parser *parser) {
    location->file = parse_literal(parser, UINT16_MAX);
    location->line = parse_literal(parser, INT32_MAX);
    const uint16_t column = parse_literal(parser, UINT32_MAX);
    return (uint64_t)location->file << 48 | (uint64_t)column << 32 | location->line;
}

static const struct location *add_location(struct parser *parser, struct location location,
                                           uint64_t key) {
    location.before = parser->place;
    struct location *kept = parser_own(parser, g_memdup2(&location, sizeof location));
    g_ptr_array_add(parser->locations, kept);
    g_hash_table_insert(parser->latest_locations, g_memdup2(&key, sizeof key), kept);
    return kept;
}

static const struct location *parse_call_site(struct parser *parser) {
    struct location site = {0};
    const uint64_t key = parse_position(&site, parser);
    const struct location *known = g_hash_table_lookup(parser->latest_locations, &key);
    return known ? known : add_location(parser, site, key);
}

void parse_location(struct parser *parser) {
    struct lexer *lexer = &parser->lexer;
    struct location location = {0};
    const uint64_t key = parse_position(&location, parser);
    while (lexer_accept(lexer, ",")) {
        if (lexer_accept(lexer, "inlined_at")) {
            location.inlined_at = parse_call_site(parser);
            continue;
        }
        lexer_expect(lexer, "function_name");
        lexer_advance(lexer);
        if (lexer_accept(lexer, "+"))
            parse_literal(parser, UINT64_MAX);
    }
    parser->place = &add_location(parser, location, key)->place;
}

void places_notice_asm(struct parser *parser) {
    GPtrArray *locations = parser->locations;
    if (parser->lexer.has_entered_asm && locations->len > 0)
        ((struct location *)locations->pdata[locations->len - 1])->is_asm = true;
    parser->lexer.has_entered_asm = false;
}

bool ptx_is_library(const char *file, const char *const *folders) {
    g_autofree char *tidy = g_canonicalize_filename(file, "/");
    for (; folders && *folders; folders++)
        if (g_str_has_prefix(file, *folders) ||
            (g_path_is_absolute(file) && g_str_has_prefix(tidy, *folders)))
            return true;
    return false;
}

// Returns the source line to report for a location. Inlined library code and inline PTX get their
// caller's line: inline PTX is nearly always in a wrapper function, and the mistake is in the call.
static struct ptx_place place_of(const struct location *location, const char *file,
                                 bool in_library) {
    if ((in_library || location->is_asm) && location->inlined_at)
        return location->inlined_at->place;
    // The compiler leaves the call site out where inlined code resumes after a branch.
    const bool resumes = in_library && location->before->file && !location->before->in_library;
    if (file && location->line && !resumes)
        return (struct ptx_place){file, (int)location->line, .in_library = in_library};
    struct ptx_place guess = *location->before;
    guess.is_guess = true;
    return guess;
}

void places_finish(struct parser *parser, const char *const *library_folders) {
    g_autoptr(GHashTable) library_files = g_hash_table_new(NULL, NULL);
    GHashTableIter files;
    g_hash_table_iter_init(&files, parser->files);
    for (void *file; g_hash_table_iter_next(&files, NULL, &file);)
        if (ptx_is_library(file, library_folders))
            g_hash_table_add(library_files, file);

    for (guint i = 0; i < parser->locations->len; i++) {
        struct location *location = parser->locations->pdata[i];
        const char *file = g_hash_table_lookup(parser->files, GUINT_TO_POINTER(location->file));
        location->place = place_of(location, file, g_hash_table_contains(library_files, file));
    }
    g_ptr_array_unref(parser->locations);
    g_hash_table_unref(parser->latest_locations);
    g_hash_table_unref(parser->files);
}
