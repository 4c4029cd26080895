// A student's kit has no source of references, specs or the kit's kernels. It has them in
// compiled/.
#ifndef GRADER_TOOLCHAIN_COMPILED_H
#define GRADER_TOOLCHAIN_COMPILED_H

#include <glib.h>
#include <stdbool.h>

#define COMPILED_FOLDER "compiled"
#define COMPILED_KERNELS "kernels" // the group of the kit's own; a reference's is its lab

bool kit_is_for_students(void);
// Fails in a student's kit, saying that `what` cannot be done there.
bool kit_check_has_sources(const char *what, GError **error);

// Where in the kit a source file's build lies: "compiled/05-bandwidth/triad/sm_90".
char *compiled_name(const char *group, const char *source, int capability);
// The path of the nearest such folder whose code a card of this capability can run.
char *compiled_folder(const char *group, const char *source, int capability, GError **error);

#endif
