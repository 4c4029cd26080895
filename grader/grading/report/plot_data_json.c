#include "grader/grading/report/plot_data_json.h"

static json_t *json_of_roofs(const struct plot_roofs *roofs) {
    if (!roofs->card[0])
        return json_null();
    return json_pack("{ss ss so so so so so}", "card", roofs->card, "sizes", roofs->sizes, "unit",
                     json_of_text(roofs->unit), "clock_mhz", json_of_number(roofs->clock_mhz),
                     "gflops", json_of_number(roofs->peak_gflops), "gbs",
                     json_of_number(roofs->bandwidth_gbs), "intensity",
                     json_of_number(roofs->intensity));
}

static json_t *json_of_line(const struct plot_line *line) {
    json_t *object = json_pack("{si}", "line", line->line);
    for (int i = 0; i < LINE_COLUMNS; i++)
        if (line->amounts[i] > 0)
            json_object_set_new(object, line_columns[i].key, json_of_number(line->amounts[i]));
    return object;
}

static json_t *json_of_counted(const struct plot_counts *counts) {
    if (counts->line_count == 0)
        return json_null();
    json_t *lines = json_array();
    for (size_t i = 0; i < counts->line_count; i++)
        json_array_append_new(lines, json_of_line(&counts->lines[i]));
    return json_pack("{ss so so so so}", "sizes", counts->sizes, "needed_flops",
                     json_of_number(counts->needed_flops), "needed_bytes",
                     json_of_number(counts->needed_bytes), "sectors",
                     json_of_number(counts->sectors), "lines", lines);
}

static json_t *json_of_request(const struct plot_request *request) {
    const struct wasteful_request *seen = &request->seen;
    json_t *offsets = json_array();
    for (int lane = 0; lane < WARP_SIZE; lane++)
        json_array_append_new(offsets, seen->lanes >> lane & 1
                                           ? json_integer((json_int_t)seen->offsets[lane])
                                           : json_null());
    return json_pack("{si ss sb si si so}", "line", request->line, "space",
                     request->kind == WASTE_SECTORS ? "global" : "shared", "store", seen->is_store,
                     "lane_bytes", seen->lane_bytes, "group_lanes", seen->group_lanes, "offsets",
                     offsets);
}

static json_t *json_of_map(const struct cell_map *map) {
    if (map->rows == 0)
        return json_null();
    json_t *cells = json_array();
    for (int row = 0; row < MAP_SIDE && map->cells[row][0]; row++)
        json_array_append_new(cells, json_string(map->cells[row]));
    return json_pack("{ss ss sI sI sI sI sI sI so}", "name", map->name, "sizes", map->sizes, "rows",
                     (json_int_t)map->rows, "cols", (json_int_t)map->cols, "cell_rows",
                     (json_int_t)map->cell_rows, "cell_cols", (json_int_t)map->cell_cols, "wrong",
                     (json_int_t)map->wrong, "unwritten", (json_int_t)map->unwritten, "cells",
                     cells);
}

json_t *json_of_plot_data(const struct plot_data *plot_data) {
    json_t *requests = json_array();
    for (size_t i = 0; i < plot_data->request_count; i++)
        json_array_append_new(requests, json_of_request(&plot_data->requests[i]));
    return json_pack("{so so so so}", "roofs", json_of_roofs(&plot_data->roofs), "counted",
                     json_of_counted(&plot_data->counts), "requests", requests, "map",
                     json_of_map(&plot_data->map));
}
