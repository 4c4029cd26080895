#include "common/roofline.h"

#include <math.h>

static void consider_unit(struct roofline *out, const char *unit, double flops, double peak_flops) {
    if (peak_flops > 0 && flops / peak_flops > out->compute_s) {
        out->compute_s = flops / peak_flops;
        out->compute_unit = unit;
        out->compute_peak_flops = peak_flops;
    }
}

struct roofline roofline_of(const struct card *card, const struct work *work, double clock_mhz) {
    struct roofline out = {0};
    for (int precision = 0; precision < PRECISION_COUNT; precision++)
        consider_unit(&out, precision_name(precision), work->flops[precision],
                      card_peak_flops(card, precision, clock_mhz));
    const double speedup = work->tensor_speedup > 0 ? work->tensor_speedup : 1;
    consider_unit(&out, "tensor", work->tensor_flops,
                  speedup * card_peak_tensor_flops(card, clock_mhz));
    if (card->bandwidth_gbs > 0)
        out.memory_s = work->bytes / (card->bandwidth_gbs * 1e9);
    return out;
}

double roofline_seconds(const struct roofline *roofline) {
    return fmax(roofline->compute_s, roofline->memory_s);
}

double work_flops(const struct work *work) {
    double flops = work->tensor_flops;
    for (int precision = 0; precision < PRECISION_COUNT; precision++)
        flops += work->flops[precision];
    return flops;
}
