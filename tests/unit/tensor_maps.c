// The rules are those that cuda.h gives for cuTensorMapEncodeTiled.
#include "grader/runtime/call_server.h"
#include "tests/support/test.h"

enum { START = 0x10000, SIZE_BYTES = 1 << 20 };

static const struct tensor_layout matrix = {
    START,        {64, 100, 1},
    {128, 12800}, {64, 8, 1},
    {1, 1, 1},    2,
    TENSOR_BF16,  .swizzle = SWIZZLE_128B,
};

// The map is the start of the layout, so a test can see what the device was given.
static enum device_status encode(uint8_t map[TENSOR_MAP_BYTES], G_GNUC_UNUSED struct device *device,
                                 const struct tensor_layout *layout) {
    memcpy(map, layout, TENSOR_MAP_BYTES);
    return DEVICE_OK;
}

// The finding's message, or "".
static const char *refusal(const struct tensor_layout *layout, int capability) {
    static struct findings findings;
    findings.count = 0;
    struct device device = {&(struct device_ops){.encode_tensor_map = encode},
                            .card = {"card", .capability = capability}};
    struct call_server *server =
        server_open(&(struct server_options){&device, &(struct program){0}, .findings = &findings});
    server_lend(server, START, SIZE_BYTES, "`a`");
    struct wire_message message = {WIRE_ENCODE_TENSOR_MAP, .payload_bytes = sizeof *layout};
    g_autoptr(GByteArray) map = g_byte_array_new();
    server_answer(server, &message, layout, map);
    CHECK(!server_is_over(server));
    server_close(server);

    CHECK_INT(message.code, findings.count ? DEVICE_INVALID_VALUE : DEVICE_OK);
    CHECK_INT(map->len, findings.count ? 0 : TENSOR_MAP_BYTES);
    CHECK(findings.count ? findings.items[0].code == FINDING_CALL_FAILED
                         : memcmp(map->data, layout, map->len) == 0);
    return findings.count ? findings.items[0].message : "";
}

#define CHECK_RULE(change, words)                                                                  \
    do {                                                                                           \
        struct tensor_layout layout = matrix;                                                      \
        change;                                                                                    \
        CHECK_CONTAINS(refusal(&layout, 90), words);                                               \
    } while (0)

TEST(a_layout_within_the_rules_reaches_the_device) {
    CHECK_TEXT(refusal(&matrix, 90), "");
    struct tensor_layout largest = matrix;
    largest.size[1] = UINT64_C(1) << 32;
    largest.stride_bytes[0] = (UINT64_C(1) << 40) - 16;
    largest.box[1] = 256;
    largest.step[1] = 8;
    largest.fills_with_nan = 1;
    CHECK_TEXT(refusal(&largest, 90), "");
}

TEST(a_tensor_map_needs_hopper_and_the_programs_own_memory) {
    CHECK_CONTAINS(refusal(&matrix, 89), "need sm_90");
    CHECK_RULE(layout.address = START + SIZE_BYTES, "not in device memory");
}

TEST(each_broken_rule_is_named) {
    CHECK_RULE(layout.type = TENSOR_TYPE_COUNT, "the type");
    CHECK_RULE((layout.type = TENSOR_U16, layout.fills_with_nan = 1), "floating-point");
    CHECK_RULE(layout.rank = 0, "tensorRank is 0");
    CHECK_RULE(layout.rank = 6, "tensorRank is 6");
    CHECK_RULE(layout.interleave = INTERLEAVE_16B, "from 3 to 5");
    CHECK_RULE((layout.interleave = INTERLEAVE_32B, layout.rank = 3), "32-byte swizzle");
    CHECK_RULE(layout.address += 8, "multiple of 16");
    CHECK_RULE(layout.size[1] = 0, "globalDim[1]");
    CHECK_RULE(layout.size[0] = (UINT64_C(1) << 32) + 1, "globalDim[0]");
    CHECK_RULE(layout.stride_bytes[0] = 136, "globalStrides[0]");
    CHECK_RULE(layout.stride_bytes[0] = UINT64_C(1) << 40, "globalStrides[0]");
    CHECK_RULE(layout.box[1] = 257, "boxDim[1]");
    CHECK_RULE(layout.step[1] = 9, "elementStrides[1]");
    CHECK_RULE(layout.box[0] = 12, "24 bytes");
    CHECK_RULE(layout.swizzle = SWIZZLE_64B, "spans only 64");
}
