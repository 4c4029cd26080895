// The tensor-core labs on cards other than the one that the simulator usually is.
#include "grader/grading/result/score.h"
#include "grader/grading/stages/grader.h"
#include "tests/support/run.h"

// The names of those that it can run, with spaces after.
static const char *tasks_for(const struct lab *lab, const char *card_name) {
    const struct card card = card_named(card_name);
    const char *names = "";
    for (size_t i = 0; i < lab->task_count; i++)
        if (task_runs_on(&lab->tasks[i], &card))
            names = format("%s%s ", names, lab->tasks[i].name);
    return names;
}

TEST(a_card_runs_only_the_tasks_that_it_has_the_instructions_for) {
    struct lab *peak = lab_named("12"), *hopper = lab_named("14");
    CHECK_TEXT(tasks_for(peak, "GTX 1650"), "");
    CHECK_TEXT(tasks_for(peak, "T4"), "wmma_fp16 mma_fp16 mma_int8 ");
    CHECK_TEXT(tasks_for(peak, "RTX 5090"), "wmma_fp16 mma_fp16 mma_tf32 mma_int8 ");
    CHECK_TEXT(tasks_for(hopper, "A100"), "");
    CHECK_TEXT(tasks_for(hopper, "H100 PCIe"), "wgmma_peak hopper_gemm ");
    CHECK_TEXT(tasks_for(hopper, "RTX 5090"), "");
    lab_free(hopper);
    lab_free(peak);
}

TEST(the_references_of_labs_12_and_13_pass_on_a_simulated_t4) {
    struct lab *peak = lab_named("12"), *gemm = lab_named("13");
    const struct task *tasks[] = {&peak->tasks[0], &peak->tasks[1], &peak->tasks[3], gemm->tasks};
    struct submission references[G_N_ELEMENTS(tasks)];
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++)
        references[i] = (struct submission){
            tasks[i],
            .path = (char *)format("%s/%s", tasks[i]->lab->solution_folder, tasks[i]->file)};
    struct grader *grader = grader_open(BACKEND_SIM, 1, NULL);
    REQUIRE(grader);
    grader->default_card = card_named("T4");
    g_autofree struct task_result *results = grade_all(grader, references, G_N_ELEMENTS(tasks));
    for (size_t i = 0; i < G_N_ELEMENTS(tasks); i++) {
        CHECK_INT(results[i].verdict, VERDICT_RIGHT);
        CHECK_TEXT(results[i].findings.count ? results[i].findings.items[0].message : "", "");
        CHECK(!points_were_lost(results[i].score.total));
    }
    grader_close(grader);
    lab_free(gemm);
    lab_free(peak);
}

TEST(the_tensor_roof_goes_with_the_format_and_is_halved_on_a_geforce) {
    const struct card a100 = card_named("A100"), geforce = card_named("RTX 3090");
    const double peak_tflops = card_peak_tensor_flops(&a100, a100.clock_mhz) / 1e12;
    CHECK_NEAR(peak_tflops * card_tensor_speedup(&a100, 4, false), 155.9, 0.05);
    CHECK_NEAR(peak_tflops * card_tensor_speedup(&a100, 2, false), 311.9, 0.05);
    CHECK_NEAR(peak_tflops * card_tensor_speedup(&a100, 1, true), 623.7, 0.05);
    CHECK_NEAR(card_tensor_speedup(&geforce, 2, false), 0.5, 0);
    CHECK_NEAR(card_tensor_speedup(&geforce, 1, true), 2, 0);
}
