// Names what can limit a launch's speed.
#ifndef GRADER_PREDICTION_LIMIT_H
#define GRADER_PREDICTION_LIMIT_H

// The resources come first: each is busy for some share of a launch. The kinds of waiting follow,
// which limit a launch in which no resource is busy enough to.
enum limit {
    LIMIT_ISSUE,
    LIMIT_REGISTER_BANKS,
    LIMIT_FP32,
    LIMIT_FP64,
    LIMIT_FP16,
    LIMIT_INTEGER,
    LIMIT_INTEGER_MULTIPLY,
    LIMIT_SPECIAL,
    LIMIT_TENSOR,
    LIMIT_LOAD_STORE, // shared memory, L1 and shuffles
    LIMIT_CONSTANT,
    LIMIT_L2,
    LIMIT_DRAM,
    LIMIT_ATOMICS,
    LIMIT_BLOCK_STARTS,
    RESOURCE_COUNT,

    LIMIT_MEMORY_LATENCY = RESOURCE_COUNT,
    LIMIT_DEPENDENCIES,
    LIMIT_BARRIERS,
    LIMIT_IDLE_SMS,
    LIMIT_LAUNCH,
    LIMIT_COUNT
};

// The word for each limit in JSON, such as "dram". NULL ends the list.
extern const char *const limit_names[LIMIT_COUNT + 1];
// Returns a limit in words, such as "DRAM bandwidth".
const char *limit_title(enum limit limit);

#endif
