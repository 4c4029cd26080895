// Prices of one-year options and of bonds: by formula, by random paths, and by binomial trees.
#include "../program.cuh"

constexpr float RATE = 0.03f, VOLATILITY = 0.25f, STRIKE = 1.0f;

template <class T> __host__ __device__ T call_price(T spot, T volatility) {
    const T d = (log(spot / STRIKE) + RATE + volatility * volatility / 2) / volatility;
    const T root_half = 0.7071067811865476;
    return (spot * erfc(-d * root_half) -
            STRIKE * exp((T)-RATE) * erfc((volatility - d) * root_half)) /
           2;
}

// Returns the volatility at which a call has this price, by bisection.
__host__ __device__ inline float implied(float spot, float price) {
    float low = 0.01f, high = 2;
    while (high - low > 1e-4f) {
        const float middle = (low + high) / 2;
        if (call_price(spot, middle) > price)
            high = middle;
        else
            low = middle;
    }
    return low;
}

// Returns a normal deviate, by Box and Muller's method on a linear congruential generator.
__host__ __device__ inline float normal(uint64_t &state) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    const float u = ((unsigned)(state >> 40) + 1) * 0x1p-24f,
                v = ((unsigned)(state >> 16) & 0xffffff) * 0x1p-24f;
    return sqrtf(-2 * logf(u)) * cosf(6.2831853f * v);
}

__host__ __device__ inline float growth(float deviate, int steps) {
    return expf((RATE - VOLATILITY * VOLATILITY / 2) / steps + VOLATILITY * deviate / sqrtf(steps));
}

// Returns the payoff of a call on one path's average, or 0 as soon as the path falls to `barrier`.
__host__ __device__ inline float path_payoff(int path, int steps, float barrier) {
    uint64_t state = path * 0x9e3779b97f4a7c15u;
    float spot = 1, sum = 0;
    for (int step = 0; step < steps; step++) {
        spot *= growth(normal(state), steps);
        if (spot <= barrier)
            return 0;
        sum += spot;
    }
    return fmaxf(sum / steps - STRIKE, 0);
}

// One step of a binomial tree.
struct tree {
    float log_up, up_weight, down_weight;

    __host__ __device__ explicit tree(int steps) {
        log_up = VOLATILITY / sqrtf(steps);
        const float up = expf(log_up), gain = expf(RATE / steps),
                    chance = (gain - 1 / up) / (up - 1 / up);
        up_weight = chance / gain;
        down_weight = (1 - chance) / gain;
    }
    // Returns what a put pays at node j of a level.
    __host__ __device__ float payoff(float spot, int level, int j) const {
        return fmaxf(STRIKE - spot * expf(log_up * (2 * j - level)), 0);
    }
};

template <int STEPS> __host__ __device__ float put_price(float spot, bool is_american) {
    const tree step(STEPS);
    float values[STEPS + 1];
    for (int j = 0; j <= STEPS; j++)
        values[j] = step.payoff(spot, STEPS, j);
    for (int level = STEPS - 1; level >= 0; level--)
        for (int j = 0; j <= level; j++) {
            values[j] = step.down_weight * values[j] + step.up_weight * values[j + 1];
            if (is_american)
                values[j] = fmaxf(values[j], step.payoff(spot, level, j));
        }
    return values[0];
}

// A grid strides over the calls, and prices each by Black and Scholes's formula in type T.
template <class T>
__global__ void black_scholes(float *out, const float *spots, const float *volatilities, int n) {
    for (int i = thread_x(); i < n; i += grid_threads())
        out[i] = call_price<T>(spots[i], volatilities[i]);
}

// A thread finds the volatility of one call.
__global__ void implied_volatility(float *out, const float *spots, const float *prices) {
    out[thread_x()] = implied(spots[thread_x()], prices[thread_x()]);
}

// A thread follows one random path, and its block of 256 stores their mean payoff.
__global__ void monte_carlo(float *out, int steps, float barrier) {
    const float total = reduce<256>(path_payoff(thread_x(), steps, barrier));
    if (threadIdx.x == 0)
        out[blockIdx.x] = total / 256;
}

// A thread stores one whole path, made from stored deviates. The strides give the layout of both.
__global__ void store_paths(float *out, const float *deviates, int steps, int path_stride,
                            int step_stride) {
    float spot = 1;
    for (int step = 0; step < steps; step++) {
        const int i = thread_x() * path_stride + step * step_stride;
        spot *= growth(deviates[i], steps);
        out[i] = spot;
    }
}

// A thread rolls a whole tree back in an array of its own.
__global__ void tree_in_thread(float *out, const float *spots) {
    out[thread_x()] = put_price<64>(spots[thread_x()], false);
}

// A block of 256 rolls one tree of 255 steps back between two shared arrays, with early exercise.
__global__ void tree_in_block(float *out, const float *spots) {
    __shared__ float values[2][256];
    const tree step(255);
    const int j = threadIdx.x;
    const float spot = spots[blockIdx.x];
    values[1][j] = step.payoff(spot, 255, j);
    for (int level = 254; level >= 0; level--) {
        __syncthreads(); // this level reads what others wrote in the last
        const float *later = values[(level + 1) % 2];
        if (j <= level)
            values[level % 2][j] =
                fmaxf(step.down_weight * later[j] + step.up_weight * later[j + 1],
                      step.payoff(spot, level, j));
    }
    if (j == 0)
        out[blockIdx.x] = values[0][0];
}

// A thread discounts the coupons of one bond, which has from 1 to 30 years to run.
__global__ void bond_prices(float *out, const float *yields) {
    const int i = thread_x(), years = 1 + i % 30;
    float price = 100 / powf(1 + yields[i], years);
    for (int year = 1; year <= years; year++)
        price += 5 / powf(1 + yields[i], year);
    out[i] = price;
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(1 << 24, 2048), few = sized(1 << 21, 256), steps = sized(64, 8),
              paths = n / steps;
    const input<float> spots(n, [](int) { return 0.9f + 0.2f * random_real(); }),
        volatilities(n, [](int) { return 0.1f + 0.3f * random_real(); });
    const input<float> deviates(
        n, [](int) { return 3.4641f * (random_real() - 0.5f); }); // with a variance of 1
    const input<float> prices(few, [&](int i) { return call_price(spots[i], volatilities[i]); });
    output out(n * sizeof(float));

    out.expect<float>(n, 1e-5,
                      [&](int i) { return call_price<double>(spots[i], volatilities[i]); });
    run(black_scholes<float>, cover(n, 128), out, spots, volatilities, n);
    run(black_scholes<double>, cover(n / 32, 256), out, spots, volatilities, n);
    out.expect<float>(few, 2e-4, [&](int i) { return volatilities[i]; });
    run(implied_volatility, cover(few, 256), out, spots, prices);
    for (const float barrier : {0.0f, 0.9f}) {
        const int count = barrier > 0 ? 2 * few : few;
        out.expect<float>(count / 256, 1e-4, [&](int i) {
            double sum = 0;
            for (int j = 0; j < 256; j++)
                sum += path_payoff(256 * i + j, steps, barrier);
            return sum / 256;
        });
        run(monte_carlo, cover(count, 256), out, steps, barrier);
    }
    for (const int stride : {1, paths}) {
        out.expect<float>(n, 1e-5, [&](int i) {
            double spot = 1;
            for (int j = 0; j <= i / stride % steps; j++)
                spot *= growth(deviates[i - j * stride], steps);
            return spot;
        });
        run(store_paths, cover(paths, stride == 1 ? 128 : 256), out, deviates, steps,
            stride == 1 ? steps : 1, stride);
    }
    const int small_trees = sized(1 << 18, 128), large_trees = sized(8192, 2);
    out.expect<float>(small_trees, 1e-4, [&](int i) { return put_price<64>(spots[i], false); });
    run(tree_in_thread, cover(small_trees, 128), out, spots);
    out.expect<float>(large_trees, 1e-4, [&](int i) { return put_price<255>(spots[i], true); });
    run(tree_in_block, cover(large_trees * 256, 256), out, spots);
    out.expect<float>(few, 1e-4, [&](int i) {
        const double yield = volatilities[i], last = pow(1 + yield, -(1 + i % 30));
        return 100 * last + 5 * (1 - last) / yield;
    });
    run(bond_prices, cover(few, 256), out, volatilities);
}
