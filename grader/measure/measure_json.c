#include "grader/measure/measure_report.h"

static json_t *json_of_work(const struct measured_launch *launch, const struct card *card) {
    json_int_t totals[TAP_TOTAL_COUNT];
    for (int i = 0; i < TAP_TOTAL_COUNT; i++)
        totals[i] = (json_int_t)launch->totals[i];
    const struct work work = measured_work(launch);
    const struct roofline roofs = roofline_of(card, &work, card->clock_mhz);
    return json_pack("{s{sI sI sI sI} sI sI sI so so so so so}", "flops", "fp16", totals[TAP_FP16],
                     "fp32", totals[TAP_FP32], "fp64", totals[TAP_FP64], "tensor",
                     totals[TAP_TENSOR], "global_load_bytes", totals[TAP_LOADED_BYTES],
                     "global_store_bytes", totals[TAP_STORED_BYTES], "unpriced_instructions",
                     totals[TAP_UNPRICED], "gflops",
                     json_of_number(work_flops(&work) / launch->time_s / 1e9), "gbs",
                     json_of_number(work.bytes / launch->time_s / 1e9), "intensity",
                     json_of_number(work_flops(&work) / work.bytes), "compute_share",
                     json_of_number(roofs.compute_s / launch->time_s), "memory_share",
                     json_of_number(roofs.memory_s / launch->time_s));
}

json_t *json_of_measurement(const struct measurement *measurement) {
    json_t *list = json_array();
    for (guint i = 0; i < measurement->launches->len; i++) {
        const struct measured_launch *launch =
            &g_array_index(measurement->launches, struct measured_launch, i);
        json_t *object = json_of_launch_heading(launch->kernel, launch->grid, launch->block);
        json_object_set_new(object, "time_ms", json_of_number(1e3 * launch->time_s));
        json_object_set_new(object, "counted", json_boolean(launch->is_counted));
        if (launch->is_counted)
            json_object_update_new(object, json_of_work(launch, &measurement->card));
        json_array_append_new(list, object);
    }
    return json_pack("{si ss ss so so so}", "format", JSON_FORMAT, "card", measurement->card.name,
                     "toolkit", measurement->toolkit, "exit_status",
                     json_of_exit_status(measurement->exit_status), "launches", list, "findings",
                     json_of_findings(&measurement->findings));
}
