// The main program of a submission: it calls the task's function whenever the worker asks. The
// linker puts it in place of any `main` that the student keeps in the file.
#include "grader/runtime/standin/compiler.h"

#include <stdio.h>

int __wrap_main(void);

int __wrap_main(void) {
    for (uint64_t returned = 0;;) {
        fflush(NULL);
        struct wire_message message = {WIRE_NEXT_CALL, .value = {returned}};
        standin_ask(&message);
        peaklab_entry(message.value);
        returned = message.value[0];
    }
}
