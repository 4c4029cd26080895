// Feeds a call server whatever a host half might send, with the simulator behind it. The input is a
// list of calls, packed so that a small change to it gives a call that is nearly right.
#include "grader/runtime/call_server.h"
#include "grader/sim/sim.h"
#include "grader/toolchain/program.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes);

enum { ARENA_BYTES = 1 << 16, MEMORY_BYTES = 1 << 20, BUDGET = 2000, REMEMBERED = 8 };

static const char ptx[] = ".version 8.0\n.target sm_75\n.address_size 64\n"
                          ".global .align 4 .b8 v[16];\n"
                          ".visible .entry k(.param .u64 p, .param .u32 x) {\n"
                          "  .reg .b64 a; .reg .b32 r;\n"
                          "  ld.param.u64 a, [p]; ld.param.u32 r, [x]; st.global.u32 [a], r; ret;\n"
                          "}\n";

struct input {
    const uint8_t *next, *end;
    uint64_t replies[REMEMBERED]; // the latest first values: addresses, mostly
    size_t reply_count;
};

static uint8_t take_byte(struct input *input) {
    return input->next < input->end ? *input->next++ : 0;
}

// A small number, an address near one that the server gave, a power of two, or any 64 bits.
static uint64_t take_value(struct input *input) {
    const uint8_t choice = take_byte(input);
    if (choice < 128)
        return choice;
    if (choice < 192)
        return input->replies[choice % REMEMBERED] +
               (uint64_t)(choice & 32 ? (int8_t)take_byte(input) : 0);
    if (choice < 255)
        return UINT64_C(1) << (choice - 191);
    uint64_t value = 0;
    for (int i = 0; i < 8; i++)
        value = value << 8 | take_byte(input);
    return value;
}

// A layout that is nearly right has to hold an address, which a payload's bytes would not find.
static void aim_layout(void *payload, const struct wire_message *message) {
    if (message->code == WIRE_ENCODE_TENSOR_MAP && message->payload_bytes >= sizeof(uint64_t))
        memcpy(payload, &message->value[0], sizeof(uint64_t));
}

static void make_call(struct call_server *server, struct input *input, GByteArray *answer) {
    struct wire_message message = {.code = take_byte(input) % (WIRE_CALL_COUNT + 1)};
    const int value_count = take_byte(input) % (WIRE_VALUES + 1);
    for (int i = 0; i < value_count; i++)
        message.value[i] = take_value(input);
    const uint8_t wanted_bytes = take_byte(input);
    message.payload_bytes = MIN(wanted_bytes, input->end - input->next);
    g_autofree void *payload = g_memdup2(input->next, message.payload_bytes);
    input->next += message.payload_bytes;
    aim_layout(payload, &message);

    server_answer(server, &message, payload, answer);
    g_assert(message.payload_bytes == answer->len && answer->len <= WIRE_PAYLOAD_LIMIT_BYTES);
    if (message.value[0] > 0)
        input->replies[input->reply_count++ % REMEMBERED] = message.value[0];
}

static struct device *open_device(void) {
    struct sim_options options = {
        .card = {"fuzz", .capability = 90, .sm_count = 2, .clock_mhz = 1000, .bandwidth_gbs = 100,
                 .memory_bytes = UINT64_C(1) << 32, .sm_max_threads = 1024, .sm_max_blocks = 16,
                 .sm_shared_bytes = 65536, .block_max_shared_bytes = 65536},
        .threads = 1,
        .memory_limit_bytes = MEMORY_BYTES,
    };
    struct device *device = sim_open(&options);
    sim_set_budget(device, BUDGET);
    return device;
}

static const struct program *the_program(void) {
    static struct device_code unit;
    static struct program program = {.unit_count = 1, .units = &unit};
    if (!unit.ptx) {
        unit.ptx = ptx_parse(ptx, strlen(ptx), NULL, NULL);
        program.resources = resources_parse("");
        g_assert(unit.ptx);
    }
    return &program;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes) {
    struct input input = {data, .end = data + size_bytes};
    static struct findings findings;
    findings.count = 0;
    struct device *device = open_device();
    const bool graded = take_byte(&input) & 1;
    struct call_server *server = server_open(&(struct server_options){
        device, the_program(), &findings, .graded = graded, .arena_bytes = ARENA_BYTES});
    g_assert(!server_is_over(server));

    g_autoptr(GByteArray) answer = g_byte_array_new();
    while (input.next < input.end)
        make_call(server, &input, answer);
    g_assert(!server_is_over(server) || findings.count > 0);
    if (!server_is_over(server))
        server_run_queue(server);
    server_close(server);
    device->ops->close(device);
    return 0;
}
