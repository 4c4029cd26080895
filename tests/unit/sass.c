// The parser of SASS, and its control flow.
#include "grader/sass/flow.h"

#include "grader/count/loop_mix.h"
#include "tests/support/test.h"

static const char listing[] = ".text.twice:\n"
                              "  //## File \"ptx\", line 26\n"
                              "  /*0000*/ S2R R4, SR_CTAID.X ; /* 0x0000000000047919 */\n"
                              "                                /* 0x000e620000002500 */\n"
                              ".L_x_0:\n"
                              "  //## File \"ptx\", line 31\n"
                              "  /*0010*/ IADD3 R5, RZ, -R3, RZ ; /* 0x80000003ff057210 */\n"
                              "                                   /* 0x010fca0007ffe0ff */\n"
                              "  /*0020*/ @!P0 BRA `(.L_x_0) ;\n"
                              "  /*0030*/ EXIT ;\n"
                              ".L_x_1:\n"
                              "  /*0040*/ BRA `(.L_x_1);\n";

TEST(an_instruction_has_its_line_its_schedule_and_its_target) {
    struct sass_module *module = sass_parse(listing);
    const GArray *code = g_hash_table_lookup(module->kernels, "twice");
    REQUIRE(code && code->len == 5);
    const struct sass_instruction *at = (const void *)code->data;
    CHECK_TEXT(at[0].opcode, "S2R");
    CHECK_INT(at[0].text_line, 26);
    CHECK_INT(at[0].stall_cycles, 1);
    CHECK_INT(at[0].write_scoreboard, 1);
    CHECK_INT(at[1].text_line, 31);
    CHECK_INT(at[1].stall_cycles, 5);
    CHECK_INT(at[1].awaited_scoreboards, 1 << 4);
    CHECK_INT(at[1].write_scoreboard, SASS_NO_SCOREBOARD);
    CHECK(at[2].is_guarded && sass_is(&at[2], "EXIT BRA") && !sass_is(&at[2], "BR BRAX"));
    CHECK_INT(at[2].target, 1);
    sass_free(module);
}

TEST(a_loop_leads_to_itself_and_on_and_code_after_the_exit_is_left_out) {
    struct sass_module *module = sass_parse(listing);
    g_autoptr(GArray) flow = flow_of(g_hash_table_lookup(module->kernels, "twice"));
    REQUIRE(flow->len == 3);
    const struct basic_block *loop = &g_array_index(flow, struct basic_block, 1);
    CHECK(loop->first == 1 && loop->end == 3 && loop->successor_count == 2);
    CHECK_INT(MIN(loop->successors[0], loop->successors[1]), 1);
    CHECK_INT(MAX(loop->successors[0], loop->successors[1]), 2);
    sass_free(module);
}

TEST(lines_in_any_order_give_a_graph_that_stays_inside_the_code) {
    g_auto(GStrv) lines = g_strsplit(listing, "\n", -1);
    g_autoptr(GRand) rand = g_rand_new_with_seed(16);
    for (int round = 0; round < 500; round++) {
        g_autoptr(GString) text = g_string_new(".text.twice:\n  /*0000*/ NOP ;\n");
        for (int i = 0; i < 20; i++)
            g_string_append_printf(text, "%s\n",
                                   lines[g_rand_int_range(rand, 1, (int)g_strv_length(lines))]);
        struct sass_module *module = sass_parse(text->str);
        const GArray *code = g_hash_table_lookup(module->kernels, "twice");
        g_autoptr(GArray) flow = flow_of(code);
        for (guint i = 0; i < flow->len; i++) {
            const struct basic_block *block = &g_array_index(flow, struct basic_block, i);
            REQUIRE(block->first < block->end && block->end <= code->len);
            for (uint32_t j = 0; j < block->successor_count; j++)
                REQUIRE(block->successors[j] <= flow->len);
        }
        sass_free(module);
    }
}

TEST(the_mix_is_of_the_longest_loop_that_holds_no_other_but_a_wait) {
    struct sass_module *module =
        sass_parse(".text.k:\n.L_outer:\n /*0*/ MOV ;\n.L_main:\n /*0*/ LDS.128 ;\n"
                   ".L_wait:\n /*0*/ SYNCS ;\n /*0*/ @P1 BRA `(.L_wait) ;\n"
                   " /*0*/ FFMA ;\n /*0*/ FFMA ;\n /*0*/ FFMA.FTZ ;\n /*0*/ @P0 BRA `(.L_main) ;\n"
                   ".L_rest:\n /*0*/ LDS ;\n /*0*/ FADD ;\n /*0*/ FADD ;\n /*0*/ FADD ;\n /*0*/ "
                   "@P0 BRA `(.L_rest) ;\n"
                   " /*0*/ @P0 BRA `(.L_outer) ;\n /*0*/ EXIT ;\n"
                   ".text.flat:\n /*0*/ EXIT ;\n");
    g_autofree char *mix = describe_loop_mix(g_hash_table_lookup(module->kernels, "k"));
    CHECK_TEXT(
        mix,
        "The longest inner loop, at .L_main, has 7 instructions: 3 FFMA, 2 BRA, 1 LDS, 1 SYNCS.");
    CHECK(!describe_loop_mix(g_hash_table_lookup(module->kernels, "flat")));
    sass_free(module);
}
