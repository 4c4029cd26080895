// Times a tiled matrix product on the simulator, with every check on, against the plain C loop.
// Usage: bench-simulator MATMUL.ptx [N]
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/random.h"
#include "common/statistics.h"
#include "common/text.h"
#include "grader/sim/sim.h"

enum { TILE = 16, ROUNDS = 5, TARGET_RATIO = 20 };

struct product {
    int n;
    size_t bytes;
    float *a, *b, *c;
    const struct ptx_module *ptx;
    struct card card;
};

static void require(bool holds, const char *what) {
    if (holds)
        return;
    g_printerr("bench-simulator: %s\n", what);
    exit(2);
}

static double seconds_since(gint64 start_us) {
    return (double)(g_get_monotonic_time() - start_us) * 1e-6;
}

static double time_plain_loop(const struct product *product) {
    const int n = product->n;
    const gint64 start_us = g_get_monotonic_time();
    for (int row = 0; row < n; row++) {
        for (int col = 0; col < n; col++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += product->a[row * n + k] * product->b[k * n + col];
            product->c[row * n + col] = sum;
        }
    }
    return seconds_since(start_us);
}

static device_address uploaded(struct device *device, const float *values, size_t bytes) {
    device_address address;
    require(!device->ops->allocate(&address, device, bytes, MEMORY_DEVICE, "a matrix") &&
                (!values || !device->ops->upload(device, address, values, bytes)),
            device->problem);
    return address;
}

// The time includes decoding the kernel. The result must be that of the plain loop.
static double time_simulator(const struct product *product, int threads) {
    struct device *device = sim_open(
        &(struct sim_options){product->card, threads, .memory_limit_bytes = 4 * product->bytes});
    const uint64_t params[] = {uploaded(device, NULL, product->bytes),
                               uploaded(device, product->a, product->bytes),
                               uploaded(device, product->b, product->bytes), product->n};
    struct device_launch launch = {.grid = {product->n / TILE, product->n / TILE, 1},
                                   .block = {TILE, TILE, 1},
                                   .params = params,
                                   .params_bytes = sizeof params};
    void *module;
    const gint64 start_us = g_get_monotonic_time();
    require(!device->ops->load(&module, device, &(struct device_code){.ptx = product->ptx}) &&
                !device->ops->find_kernel(&launch.kernel, device, module, "matmul") &&
                !device->ops->launch(device, &launch),
            device->problem);
    const double time_s = seconds_since(start_us);
    g_autofree void *result = g_malloc(product->bytes);
    device->ops->download(result, device, params[0], product->bytes);
    require(memcmp(result, product->c, product->bytes) == 0, "the product is wrong");
    device->ops->close(device);
    return time_s;
}

// Returns the median ratio. The two take turns, so that a busy machine slows both.
static double compare(const struct product *product, int threads) {
    double plain_s[ROUNDS], simulated_s[ROUNDS], ratios[ROUNDS];
    for (int i = 0; i < ROUNDS; i++) {
        plain_s[i] = time_plain_loop(product);
        simulated_s[i] = time_simulator(product, threads);
        ratios[i] = simulated_s[i] / plain_s[i];
    }
    const struct estimate ratio = estimate_median(ratios, ROUNDS);
    printf("%7d  %10.3f  %9.3f  %5.1f  (%.1f to %.1f)\n", threads,
           estimate_median(plain_s, ROUNDS).median, estimate_median(simulated_s, ROUNDS).median,
           ratio.median, ratio.low, ratio.high);
    return ratio.median;
}

// Small integers, so that the sums are exact whether or not they are fused.
static float *random_matrix(size_t count, uint64_t key) {
    float *values = g_new(float, count);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)random_value((struct random_stream){key, 8, .step = 1}, i);
    return values;
}

int main(int argc, char **argv) {
    const long n = argc > 2 ? strtol(argv[2], NULL, 10) : 512;
    require(argc > 1 && n >= TILE && n <= 4096 && n % TILE == 0,
            "give the PTX of matmul.cu, and a multiple of 16 up to 4096");
    g_autofree char *text = text_read(argv[1], NULL);
    struct ptx_module *ptx = text ? ptx_parse(text, strlen(text), NULL, NULL) : NULL;
    g_autofree float *a = random_matrix(n * n, 1), *b = random_matrix(n * n, 2);
    g_autofree float *c = g_malloc(n * n * sizeof *c);
    struct product product = {(int)n, n * n * sizeof(float), a, b, c, .ptx = ptx};
    require(ptx && card_find(&product.card, "common/cards.ini", "H100", NULL),
            "cannot read the PTX or common/cards.ini");

    printf("%ld^3 product, medians of %d\nthreads  plain C, s  simulated  ratio\n", n, ROUNDS);
    double ratio = compare(&product, 1);
    if (g_get_num_processors() > 1)
        ratio = compare(&product, (int)g_get_num_processors());
    ptx_free(ptx);
    return ratio <= TARGET_RATIO ? 0 : 1;
}
