#include <string.h>

#include "common/random.h"
#include "grader/ptx/syntax.h"
#include "tests/support/test.h"

static const char sample[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".global .align 4 .b8 table[16] = {1, 2, 0xff};\n"
    ".global .u64 pointers[2] = {generic(table)+4, later};\n"
    ".const .f32 half = 0.5;\n"
    ".visible .entry first(.param .u8 a, .param .u64 .ptr .align 1 b,\n"
    "                      .param .align 16 .b8 c[20]) .maxntid 16, 8, 1 .minnctapersm 2 {\n"
    "  .reg .b32 %r<2000000000>; .reg .pred p;\n"
    "  .loc 1 7 0\n"
    "  mov.u32 %r1999999999, 2 + 3 * (1 << 2); /* comment */\n"
    "  .loc 1 8 3\n"
    "  .loc 1 2 5, function_name $L__name, inlined_at 1 8 3\n"
    "  .loc 2 900 1, function_name $L__name+4, inlined_at 1 2 5\n"
    "  { .reg.b32 %r1; again: @!p bra again; ld.shared::cta.v2.b32 {%r1, _}, [%r7+-8]; }\n"
    "  .loc 1 0 0\n"
    "  { again: shfl.sync.up.b32 %r1|p, %r1, 1, 0, -1; bra again; }\n"
    "}\n"
    ".func later() { ret; }\n"
    ".file 1 \"/home/a b/caf\\303\\251.cu\"\n.file 2 \"/opt/x/../cuda/include/h.h\"\n"
    ".section .debug_str { $L__name: .b8 95,0 }\n";

static struct ptx_module *parse_sample(void) {
    static const char *const folders[] = {"/opt/cuda/", NULL};
    struct ptx_module *module = ptx_parse(sample, strlen(sample), folders, NULL);
    REQUIRE(module);
    return module;
}

static const struct ptx_instruction *instructions_of(const struct ptx_module *module) {
    const struct ptx_function *function = module->kernels->pdata[0];
    REQUIRE(function->instructions->len == 5);
    return &g_array_index(function->instructions, struct ptx_instruction, 0);
}

TEST(a_kernel_has_its_parameters_laid_out_by_alignment) {
    struct ptx_module *module = parse_sample();
    const struct ptx_kernel *kernel = ptx_find_kernel(module, "first");
    REQUIRE(kernel && kernel == ptx_kernel_at(module, 0) && kernel->param_count == 3);
    CHECK_INT(kernel->params[1].offset_bytes, 8);
    CHECK_INT(kernel->params[2].offset_bytes, 16);
    CHECK_INT(kernel->params_bytes, 36);
    CHECK_INT(kernel->max_threads, 128);
    CHECK_TEXT(kernel->file, "/home/a b/café.cu");
    CHECK_INT(kernel->line, 7);
    CHECK(!ptx_kernel_at(module, 1) && !ptx_find_kernel(module, "later"));
    ptx_free(module);
}

TEST(names_belong_to_the_innermost_braces) {
    struct ptx_module *module = parse_sample();
    const struct ptx_instruction *code = instructions_of(module);
    CHECK_INT(code[0].operands[1].value, 14);
    CHECK(code[1].guard->negated);
    CHECK_INT(code[1].operands[0].index, 1);
    CHECK_INT(code[4].operands[0].index, 3);
    CHECK_TEXT(code[2].opcode, "ld.shared::cta.v2.b32");
    CHECK_INT(code[2].operands[1].value, -8);
    CHECK(code[2].operands[0].items[0].index != code[3].operands[1].index);
    CHECK_INT(code[3].operands[0].items[0].index, code[3].operands[1].index);
    ptx_free(module);
}

TEST(library_code_is_put_down_to_the_innermost_line_of_the_user) {
    struct ptx_module *module = parse_sample();
    const struct ptx_instruction *code = instructions_of(module);
    CHECK_INT(code[1].place->line, 2);
    CHECK(!code[1].place->in_library && !code[1].place->is_guess);
    CHECK_INT(code[3].place->line, 2);
    CHECK(code[3].place->is_guess);
    ptx_free(module);
}

TEST(initial_values_hold_numbers_and_addresses) {
    struct ptx_module *module = parse_sample();
    const struct ptx_variable *table = module->variables->pdata[0];
    const struct ptx_variable *pointers = module->variables->pdata[1];
    const struct ptx_variable *half = module->variables->pdata[2];
    CHECK(table->size_bytes == 16 && table->initial_bytes == 3 && table->initial[2] == 0xff);
    REQUIRE(pointers->relocation_count == 2);
    CHECK(pointers->relocations[0].target.variable == table);
    CHECK_INT(pointers->relocations[0].target.value, 4);
    CHECK_INT(pointers->relocations[1].target.kind, PTX_FUNCTION);
    CHECK(memcmp(half->initial, "\0\0\0\x3f", 4) == 0);
    ptx_free(module);
}

TEST(malformed_text_is_an_error_that_names_the_cause) {
    g_autofree char *deep = g_strnfill(5000, '{');
    g_autofree char *nested = g_strconcat(".entry k() ", deep, NULL);
    const char *const cases[][2] = {
        {"\n\n.entry k() { mov.u32 a, 1 }", "line 3 of the PTX: expected `;`, not `}`"},
        {".entry k() {", "before the end"},
        {".entry k() {} .entry k() {}", "defined twice"},
        {".entry k(.param .b8 p[40000]) {}", "more than 32764 bytes"},
        {".global .b8 x[1] = {1, 2};", "more initial values"},
        {".global .b64 x[99999999][99999999];", "whole number up to"},
        {".global .align 3 .b8 x;", "power of two"},
        {".global .b8 x[1/0];", "divided by zero"},
        {"/* open", "never closed"},
        {nested, "nested more than"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        REQUIRE(!ptx_parse(cases[i][0], strlen(cases[i][0]), NULL, &error));
        CHECK_CONTAINS(error->message, cases[i][1]);
    }
}

TEST(damaged_text_gives_a_module_or_an_error) {
    for (uint64_t running = 0; running < 2000; running++) {
        const size_t size = running % 2 ? sizeof sample - 1 : 1 + running / 2 % (sizeof sample - 1);
        g_autofree char *text = g_memdup2(sample, size);
        text[random_bits(running, 0) % size] = (char)random_bits(running, 1);
        g_autoptr(GError) error = NULL;
        struct ptx_module *module = ptx_parse(text, size, NULL, &error);
        REQUIRE(!module != !error);
        ptx_free(module);
    }
}

TEST(inline_ptx_counts_at_the_line_that_called_its_wrapper) {
    static const char text[] = ".version 8.0\n.target sm_90\n.address_size 64\n.entry first() {\n"
                               "  .loc 1 30 5\n"
                               "  .loc 1 4 5, function_name $L__name, inlined_at 1 30 5\n"
                               "  // begin inline asm\n  exit;\n  // end inline asm\n"
                               "  .loc 1 5 5, function_name $L__name, inlined_at 1 30 5\n"
                               "  // callseq 0: no other comment marks inline PTX\n  exit;\n"
                               "  .loc 1 31 5\n"
                               "  // begin inline asm\n  exit;\n  // end inline asm\n"
                               "}\n.file 1 \"own.cu\"\n";
    struct ptx_module *module = ptx_parse(text, strlen(text), NULL, NULL);
    REQUIRE(module);
    const struct ptx_function *function = module->kernels->pdata[0];
    REQUIRE(function->instructions->len == 3);
    const int lines[] = {30, 5, 31};
    for (guint i = 0; i < 3; i++)
        CHECK_INT(g_array_index(function->instructions, struct ptx_instruction, i).place->line,
                  lines[i]);
    ptx_free(module);
}
