#include "grader/ptx/kernel_names.h"

#include <glib.h>
#include <stdlib.h>

// From the C++ runtime. NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

enum { LONGEST_NAME_BYTES = 120 };

// Cuts the parameter list off a demangled name. The list starts at the "(" that matches the last
// ")".
static void cut_parameters(char *name) {
    int depth = 0;
    for (char *at = strrchr(name, ')'); at && at > name; at--) {
        depth += (*at == ')') - (*at == '(');
        if (depth == 0) {
            *at = '\0';
            return;
        }
    }
}

// Removes the inner namespaces and the template arguments from a CUB or Thrust kernel's name, which
// can otherwise be pages long.
static void shorten_library_name(char *name) {
    char *own = strstr(name, "::");
    if (!g_str_has_prefix(name, "cub::") && !g_str_has_prefix(name, "thrust::"))
        return;
    name[strcspn(name, "<")] = '\0';
    const char *last = g_strrstr(name, "::");
    memmove(own, last, strlen(last) + 1);
}

char *kernel_name(const char *mangled) {
    int status = -1;
    char *plain =
        g_str_has_prefix(mangled, "_Z") ? __cxa_demangle(mangled, NULL, NULL, &status) : NULL;
    if (plain)
        cut_parameters(plain);
    g_autofree char *name =
        g_strdup(!plain ? mangled : plain + (g_str_has_prefix(plain, "void ") ? 5 : 0));
    shorten_library_name(name);
    char *shown = g_strdup_printf("%.*s%s", LONGEST_NAME_BYTES, name,
                                  strlen(name) > LONGEST_NAME_BYTES ? "..." : "");
    free(plain);
    return shown;
}

static char *dimensions_text(const uint32_t size[3]) {
    if (size[2] != 1)
        return g_strdup_printf("(%u, %u, %u)", size[0], size[1], size[2]);
    return size[1] != 1 ? g_strdup_printf("(%u, %u)", size[0], size[1])
                        : g_strdup_printf("%u", size[0]);
}

char *launch_title(const char *mangled, const uint32_t grid[3], const uint32_t block[3]) {
    g_autofree char *name = kernel_name(mangled);
    g_autofree char *grid_text = dimensions_text(grid);
    g_autofree char *block_text = dimensions_text(block);
    return g_strdup_printf("%s<<<%s, %s>>>", name, grid_text, block_text);
}
