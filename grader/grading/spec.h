// The types and helpers for a lab's spec.c. For each task, spec.c defines the function, the test
// cases, the work that is needed, and an oracle: a function that computes the right output. The
// grader compiles spec.c with common/number.c when it first needs it, and looks up `lab_tasks`.
// docs/labs.md walks through an example.
#ifndef GRADER_GRADING_SPEC_H
#define GRADER_GRADING_SPEC_H

#include <stdbool.h>
#include <stddef.h>

#include "common/number.h"
#include "common/random.h"

enum { SPEC_MAX_SIZES = 4, SPEC_MAX_ARGUMENTS = 8 };

// A test case: one problem size. A list of cases ends with {0}.
struct spec_case {
    const char *group; // the kind of shape; partial credit and findings go by group
    size_t size[SPEC_MAX_SIZES];
    bool tests_precision; // the inputs are real numbers, so the oracle allows for rounding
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

// One call of the task's function, and the least work that the call needs.
struct spec_call {
    struct spec_argument arguments[SPEC_MAX_ARGUMENTS];
    double flops; // in the output's precision
    double bytes; // each input read once and the output written once
    // Whether the tensor cores must do all the FLOPs, in the format of the first input.
    bool on_tensor_cores;
};

struct spec_answer {
    double value;
    double tolerance; // absolute; 0 asks for exactly this value
};

// A slip: a known mistake whose output can be predicted, so that a finding can name the mistake.
struct spec_output_slip {
    const char *advice;
    // Returns element `index` of the output that the mistake gives, when the inputs are integers.
    double (*value)(const struct spec_call *call, size_t index);
};

struct spec_task {
    const char *name;      // of the function, and of its section in lab.ini
    const char *prototype; // with any #include that it needs

    const struct spec_case *checked; // cases in which every element is compared with the oracle
    struct spec_case counted;        // the case whose simulator counts earn the efficiency points
    // The cases to time, largest first. The first that suits the card is used. Its output is
    // compared bit for bit with the reference's, so every right method must give the same values.
    const struct spec_case *timed;

    struct spec_call (*describe)(const struct spec_case *shape);
    // Returns element `index` of the right output. It reads the inputs with spec_read.
    struct spec_answer (*oracle)(const struct spec_call *call, const struct spec_case *shape,
                                 size_t index);
    const struct spec_output_slip *slips; // optional; ends with {0}
};

// The lab's tasks. The list ends with {0}.
extern const struct spec_task lab_tasks[];

// Returns random integers from -limit to limit. Small ones add and multiply exactly in any order.
static inline struct random_stream spec_integers(uint32_t limit) {
    return (struct random_stream){.limit = limit, .step = 1};
}

// Returns random numbers between -1 and 1 that use `bits` bits of the significand, 30 at most.
static inline struct random_stream spec_reals(int bits) {
    return (struct random_stream){.limit = (1U << bits) - 1, .step = 1.0F / (float)(1U << bits)};
}

static inline struct spec_argument spec_output(const char *name, enum precision precision,
                                               size_t rows, size_t cols) {
    return (struct spec_argument){ARGUMENT_OUTPUT, name, precision, .rows = rows, .cols = cols};
}

// Describes an input buffer. The precision must hold each of the values exactly.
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

// Returns element `index` of the input that is argument number `argument`.
static inline double spec_read(const struct spec_call *call, int argument, size_t index) {
    return random_value(call->arguments[argument].values, index);
}

#endif
