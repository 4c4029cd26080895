// Gives the work inside library functions, such as pow, to the lines that call them. Where several
// lines call one function, each gets a share in proportion to the threads that it sent there.
#include "grader/sim/isa/call.h"

#include "grader/sim/run/block.h"

// Moves part / whole of each count, rounded down.
static void move_share(struct counts *to, struct counts *from, uint64_t part, uint64_t whole) {
    uint64_t *target = (uint64_t *)to, *source = (uint64_t *)from;
    for (size_t i = 0; i < sizeof *to / sizeof *target; i++) {
        const uint64_t share =
            source[i] / whole * part +
            (uint64_t)((double)(source[i] % whole) * ((double)part / (double)whole));
        target[i] += share;
        source[i] -= share;
    }
}

// Returns how many threads have called the function from this instruction, unless it calls itself.
static uint64_t calls_from(const struct launch *launch, uint32_t index,
                           const struct function *function) {
    const struct instruction *instruction = &launch->program->code[index];
    if (call_target(instruction) != function->source || instruction->line == function->library_line)
        return 0;
    uint64_t calls = 0;
    for (guint i = 0; i < launch->host_threads->len; i++) {
        const struct host_thread *host_thread = launch->host_threads->pdata[i];
        calls += host_thread->tallies[index].threads - host_thread->tallies[index].guarded_off;
    }
    return calls;
}

// Returns whether the function had any counts to give, and any callers to give them to.
static bool charge_function(struct counts *counts, const struct launch *launch,
                            const struct function *function) {
    if (!function || function->library_line == NO_LINE ||
        counts[function->library_line].thread_instructions == 0)
        return false;
    const struct sim_program *program = launch->program;
    uint64_t total = 0;
    for (uint32_t i = 0; i < program->code_length; i++)
        total += calls_from(launch, i, function);
    uint64_t left = total;
    for (uint32_t i = 0; i < program->code_length && left > 0; i++) {
        const uint64_t calls = calls_from(launch, i, function);
        if (calls > 0)
            move_share(&counts[program->code[i].line], &counts[function->library_line], calls,
                       left);
        left -= calls;
    }
    return total > 0;
}

// Each pass moves the counts up at least one level of calls.
void charge_callers(struct counts *counts, const struct launch *launch) {
    const struct sim_program *program = launch->program;
    bool has_moved = true;
    for (uint32_t pass = 0; pass < program->function_count && has_moved; pass++) {
        has_moved = false;
        for (uint32_t i = 0; i < program->function_count; i++)
            has_moved |= charge_function(counts, launch, program->functions[i]);
    }
}
