// What a lab's spec.c defines: for each task, its function, its cases, its work and its oracle.
// The grader compiles spec.c when it first needs it, with common/number.c, and looks up
// `lab_tasks`. docs/labs.md walks through one.
#ifndef GRADER_GRADING_SPEC_H
#define GRADER_GRADING_SPEC_H

#include <stdbool.h>
#include <stddef.h>

#include "common/number.h"
#include "common/random.h"

enum { SPEC_MAX_SIZES = 4, SPEC_MAX_ARGUMENTS = 8 };

// One problem size. A list of them ends with {0}.
struct spec_case {
    const char *group; // what kind of shape it is; partial credit and findings go by group
    size_t size[SPEC_MAX_SIZES];
    bool tests_precision; // its inputs are real numbers, so its oracle allows for rounding
};

enum argument_kind {
    ARGUMENT_NONE,
    ARGUMENT_OUTPUT, // a task has exactly one
    ARGUMENT_INPUT,
    ARGUMENT_REAL,
    ARGUMENT_INT,
    ARGUMENT_SIZE,
};

struct spec_argument {
    enum argument_kind kind;
    const char *name;
    enum precision precision;    // of a buffer's elements, or of a real
    size_t rows, cols;           // of a buffer; a vector is one row
    struct random_stream values; // of an input; the grader sets the key
    double value;                // of a real, an int or a size
};

// One call of the task's function, and the least work that it takes.
struct spec_call {
    struct spec_argument arguments[SPEC_MAX_ARGUMENTS];
    double flops; // in the output's precision
    double bytes; // each input read once and the output written once
    // The FLOPs all have to be done by the tensor cores, in the format of the first input.
    bool on_tensor_cores;
};

struct spec_answer {
    double value;
    double tolerance; // absolute; 0 asks for exactly this value
};

// A mistake whose output can be predicted, so that a finding can name it.
struct spec_output_slip {
    const char *advice;
    // Element `index` of the output that it leads to, in a case of whole numbers.
    double (*value)(const struct spec_call *call, size_t index);
};

struct spec_task {
    const char *name;      // of the function, and of its section in lab.ini
    const char *prototype; // with any #include that it needs

    const struct spec_case *checked; // every element is compared with the oracle
    struct spec_case counted; // the simulator's counts of this one earn the efficiency points
    // Largest first: the first that suits the card is timed. The output is compared bit for bit
    // with the reference's, so every right method must give exactly the same values.
    const struct spec_case *timed;

    struct spec_call (*describe)(const struct spec_case *shape);
    // Element `index` of the output. It reads inputs with spec_read.
    struct spec_answer (*oracle)(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index);
    const struct spec_output_slip *slips; // optional; ends with {0}
};

// Ends with {0}.
extern const struct spec_task lab_tasks[];

// Whole numbers from -limit to limit. Sums and products of small ones are exact in any order.
static inline struct random_stream spec_integers(uint32_t limit) {
    return (struct random_stream){.limit = limit, .step = 1};
}

// Numbers between -1 and 1 that use `bits` bits of the significand, 30 at most.
static inline struct random_stream spec_reals(int bits) {
    return (struct random_stream){.limit = (1U << bits) - 1, .step = 1.0F / (float)(1U << bits)};
}

static inline struct spec_argument spec_output(const char *name, enum precision precision,
                                               size_t rows, size_t cols) {
    return (struct spec_argument){ARGUMENT_OUTPUT, name, precision, .rows = rows, .cols = cols};
}

// The precision must hold each of the values exactly.
static inline struct spec_argument spec_input(const char *name, enum precision precision,
                                              size_t rows, size_t cols,
                                              struct random_stream values) {
    return (struct spec_argument){ARGUMENT_INPUT, name, precision, rows, cols, .values = values};
}

static inline struct spec_argument spec_real(const char *name, enum precision precision,
                                             double value) {
    return (struct spec_argument){ARGUMENT_REAL, name, precision, .value = value};
}

static inline struct spec_argument spec_int(const char *name, size_t value) {
    return (struct spec_argument){ARGUMENT_INT, name, .value = (double)value};
}

static inline struct spec_argument spec_size(const char *name, size_t value) {
    return (struct spec_argument){ARGUMENT_SIZE, name, .value = (double)value};
}

// Element `index` of the input that is argument number `argument`.
static inline double spec_read(const struct spec_call *call, int argument, size_t index) {
    return random_value(call->arguments[argument].values, index);
}

#endif
