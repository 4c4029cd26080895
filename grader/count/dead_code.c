// Finds kernels whose work the compiler has removed, by comparing their PTX with their source.
#include "grader/count/review.h"

#include "common/text.h"
#include "grader/ptx/kernel_names.h"
#include "grader/ptx/syntax.h"

// Returns whether the kernel does more than compute indexes, branch and wait at barriers.
static bool has_work(const struct ptx_kernel *kernel) {
    const GArray *code = ptx_kernel_function(kernel)->instructions;
    for (guint i = 0; i < code->len; i++) {
        const struct ptx_instruction *instruction = &g_array_index(code, struct ptx_instruction, i);
        const char *name = instruction->operand_count > 1 ? instruction->operands[1].name : NULL;
        if (!text_matches("^(ret|exit|bra|bar|barrier|ld\\.param)\\b|"
                          "^(mov|add|sub|mul|mad|shl|shr|and|or|setp)\\b.*\\.([sub]\\d+|pred)$",
                          instruction->opcode) ||
            (name && text_matches("^%(clock|globaltimer)", name)))
            return true;
    }
    return false;
}

// Returns the kernel's body without its comments, or NULL if the source cannot be read.
static char *read_body(const struct ptx_kernel *kernel) {
    g_autofree char *source = text_read(kernel->file, NULL);
    const char *start = source;
    for (int line = 1; start && line < kernel->line; line++)
        start = strchr(start, '\n') ? strchr(start, '\n') + 1 : NULL;
    g_autofree char *code = start ? text_replace("//.*|(?s:/\\*.*?\\*/)", start, "") : NULL;
    const char *body = code ? strchr(code, '{') : NULL;
    int depth = 0;
    for (const char *at = body; at && *at; at++) {
        depth += (*at == '{') - (*at == '}');
        if (depth == 0)
            return g_strndup(body, at - body);
    }
    return NULL;
}

// Returns whether the source has a loop, an element of an array, or five statements. A kernel that
// is only there to be launched has none of those, or says in its name that it warms up.
static bool was_meant_to_work(const struct ptx_kernel *kernel, const char *name) {
    g_autofree char *body = read_body(kernel);
    return body && !text_matches("(?i)warm", name) &&
           text_matches("\\b(for|while)\\b|\\w\\s*\\[|(;[^;]*){5}", body);
}

void review_dead_code(struct findings *findings, const struct launch_log *log,
                      const char *const *library_folders) {
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < log->distinct->len; i++) {
        const struct launch_counts *launch = log->distinct->pdata[i];
        const struct ptx_kernel *kernel = launch->kernel;
        if (!g_hash_table_add(seen, (void *)kernel) || !kernel->file ||
            ptx_is_library(kernel->file, library_folders) || has_work(kernel))
            continue;
        g_autofree char *name = kernel_name(kernel->name);
        if (was_meant_to_work(kernel, name))
            findings_add(findings, FINDING_DEAD_CODE, launch_place(launch),
                         "Nothing is left of the work in `%s`. The compiler removes arithmetic and "
                         "loads whose result never reaches global memory, loop and all, and a "
                         "timer then measures an empty kernel. Store the result in global memory.",
                         name);
    }
}
