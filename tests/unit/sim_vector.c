// The loops over a whole warp must give the same bits as the rows that work a lane at a time, which
// the end-to-end tests compare with a real GPU.
#include <string.h>

#include "common/random.h"
#include "grader/sim/isa/operation.h"
#include "grader/sim/module.h"
#include "tests/support/simulate.h"

// Random bits, or in each part of the value a pattern near the edge of some format.
static uint64_t edgy_bits(uint64_t seed, uint64_t index) {
    static const uint16_t edges[] = {0,      0,      0,      1,      31,     32,     64,
                                     0x03ff, 0x0400, 0x3c00, 0x3f80, 0x7bff, 0x7c00, 0x7f80,
                                     0x7ff0, 0x7fff, 0x8000, 0xfff0, 0xffff, 0x3380, 0x477f};
    const uint64_t key = random_bits(seed, index);
    uint64_t bits = 0;
    for (int i = 0; i < 4; i++)
        bits = bits << 16 | edges[random_bits(key, i) % G_N_ELEMENTS(edges)];
    return key % 3 ? bits : key;
}

static void compare_lanes(const struct instruction *instruction, uint64_t seed) {
    struct reg in[3] = {0}, result = {0};
    uint64_t inputs[WARP_SIZE][MOST_INPUTS] = {0};
    for (int i = 0; i < instruction->in_count; i++) {
        const struct operand operand = instruction->in[i];
        EACH_LANE (lane, ALL_LANES) {
            reg_set(&in[i], operand.form, lane, edgy_bits(seed, 3 * lane + i));
            inputs[lane][i] = type_extend(reg_get(&in[i], operand.form, lane), operand.type);
        }
    }
    instruction->vector(&result, &in[0], &in[1], &in[2]);
    const struct operand out = instruction->out[0];
    const uint64_t mask = low_mask(out.type == TYPE_PRED ? 1 : bit_width(out.type));
    EACH_LANE (lane, ALL_LANES) {
        uint64_t wanted[MOST_RESULTS];
        arithmetic_compute(wanted, instruction, inputs[lane]);
        if ((reg_get(&result, out.form, lane) ^ wanted[0]) & mask)
            test_stop(format("%s agrees on %#llx, %#llx, %#llx", instruction->opcode,
                             (unsigned long long)inputs[lane][0],
                             (unsigned long long)inputs[lane][1],
                             (unsigned long long)inputs[lane][2]),
                      __FILE__, __LINE__);
    }
}

// Writes the opcode with every list of up to four registers. Only the one that fits gets the loop.
static char *all_spellings(const char *opcode) {
    static const char *const registers[] = {"%r1", "%rd1", "%p1"};
    if (g_str_has_prefix(opcode, ":pack"))
        return g_strdup("mov.b32 %r1, {%h1, %h2};");
    GString *text = g_string_new("");
    for (int count = 2, lists = 9; count <= 4; count++, lists *= 3) {
        for (int list = 0; list < lists; list++) {
            g_string_append(text, opcode[0] == ':' ? replaced(opcode, ":copy", "mov") : opcode);
            for (int i = 0, rest = list; i < count; i++, rest /= 3)
                g_string_append_printf(text, " %s%c", registers[rest % 3],
                                       i + 1 < count ? ',' : ';');
        }
    }
    return g_string_free(text, false);
}

struct decoded {
    struct ptx_module *ptx;
    struct heap heap;
    struct module *module;
    struct sim_program *program;
};

static struct decoded decode(const char *body) {
    struct decoded decoded = {parse_body_text(NULL, body),
                              .heap = heap_new(1 << 10, SIM_MEMORY_ZEROED)};
    decoded.module = module_load(decoded.ptx, &decoded.heap);
    decoded.program =
        decode_program(decoded.module, module_kernel(decoded.module, "test")->source, SIZE_MAX);
    return decoded;
}

static void decoded_clear(struct decoded *decoded) {
    free_program(decoded->program);
    module_free(decoded->module);
    heap_clear(&decoded->heap);
    ptx_free(decoded->ptx);
}

static void check_row(const struct vector_row *row) {
    g_autofree char *body = all_spellings(row->opcode);
    struct decoded decoded = decode(body);
    const struct sim_program *program = decoded.program;
    const struct instruction *found = NULL;
    for (uint32_t i = 0; i < program->code_length; i++)
        if (program->code[i].vector && program->code[i].place->line == 1)
            found = &program->code[i];
    CHECK_TEXT(found ? row->opcode : "no spelling", row->opcode);
    for (uint64_t seed = 0; found && seed < 300; seed++)
        compare_lanes(found, seed);
    decoded_clear(&decoded);
}

// Whatever types and modifiers an opcode is given, it is refused or it runs. The sanitizers judge.
static void write_row(GString *body, const struct operation *row, uint64_t seed) {
    static const char *const extras[] = {"",     "",     ".rn",           ".rzi",
                                         ".ftz", ".sat", ".rn.satfinite", ".approx.ftz"};
    g_string_append_printf(body, "%s%s", row->name,
                           extras[random_bits(seed, 0) % G_N_ELEMENTS(extras)]);
    if (row->modes)
        g_string_append_printf(body, ".%.*s", (int)strcspn(row->modes, " "), row->modes);
    const uint32_t sets[] = {row->types, row->source_types};
    for (int i = 0; i < 2 && sets[i] > 1; i++) {
        int type = (int)(random_bits(seed, 1 + i) % TYPE_COUNT);
        while (!(sets[i] >> type & 1))
            type = (type + 1) % TYPE_COUNT;
        g_string_append_printf(body, ".%s", type_facts[type].name);
    }
    for (const char *letter = row->operands; *letter && !strchr("qc", *letter); letter++)
        g_string_append_printf(body, "%s %s", letter == row->operands ? "" : ",",
                               *letter == 'p' ? "%p1" : "%rd1");
    g_string_append(body, ";");
}

TEST(any_mix_of_types_and_modifiers_is_refused_or_computed) {
    const struct operation *const tables[] = {integer_operations, bit_operations, real_operations,
                                              comparisons, conversions};
    g_autoptr(GString) body = g_string_new("");
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++)
        for (const struct operation *row = tables[i]; row->name; row++)
            for (int j = 0; row->name[0] != ':' && j < (row->source_types ? 600 : 40); j++)
                write_row(body, row, body->len);
    struct decoded decoded = decode(body->str);
    uint32_t computed = 0;
    for (uint32_t i = 0; i < decoded.program->code_length; i++) {
        const struct instruction *instruction = &decoded.program->code[i];
        for (uint64_t seed = 0; instruction->operation && seed < 8; seed++, computed++) {
            uint64_t inputs[MOST_INPUTS] = {0}, results[MOST_RESULTS];
            for (int j = 0; j < instruction->in_count; j++)
                inputs[j] = type_extend(edgy_bits(seed, 4 * i + j), instruction->in[j].type);
            arithmetic_compute(results, instruction, inputs);
        }
    }
    CHECK(computed > 10000);
    decoded_clear(&decoded);
}

TEST(each_loop_gives_the_bits_of_its_row) {
    for (const struct vector_row *row = vector_rows; row->opcode; row++)
        check_row(row);
}
