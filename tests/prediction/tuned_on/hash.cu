// Integer work: hashes, random numbers, modulo and counts of bits. Each method turns a key into 32
// bits.
#include "../program.cuh"

// Multiplies and shifts in the type Word.
template <class Word> struct mix {
    __host__ __device__ unsigned operator()(unsigned key, int rounds, unsigned) const {
        Word h = key;
        for (int i = 0; i < rounds; i++) {
            h *= (Word)0x9e3779b97f4a7c15u;
            h ^= h >> (4 * sizeof(Word) - 1);
        }
        return h;
    }
};

// Adds, rotates and xors four words, as a stream cipher does.
struct rotations {
    __host__ __device__ unsigned operator()(unsigned key, int rounds, unsigned seed) const {
        unsigned s[4] = {key, seed, ~key, 1};
        for (int i = 0; i < rounds; i++) {
            for (int j = 0; j < 4; j++) {
                s[j] += s[(j + 1) % 4];
                const unsigned mixed = s[(j + 3) % 4] ^ s[j];
                s[(j + 3) % 4] = mixed << (5 + 3 * j) | mixed >> (27 - 3 * j);
            }
        }
        return s[0] ^ s[2];
    }
};

// Throws darts at a quarter circle with a xorshift generator, and counts the hits.
struct darts {
    __host__ __device__ unsigned operator()(unsigned key, int rounds, unsigned) const {
        unsigned hits = 0;
        for (int i = 0; i < rounds; i++) {
            key ^= key << 13;
            key ^= key >> 17;
            key ^= key << 5;
            const float x = key >> 21, y = key & 2047;
            hits += x * x + y * y < 2048.0f * 2048;
        }
        return hits;
    }
};

// Squares in the type Word, modulo a constant, or for a MODULUS of 0 a number known only at run
// time.
template <class Word, unsigned MODULUS> struct squares {
    __host__ __device__ unsigned operator()(unsigned key, int rounds, unsigned modulus) const {
        Word value = key;
        for (int i = 0; i < rounds; i++)
            value = (value * value + i) % (MODULUS ? MODULUS : modulus);
        return value;
    }
};

// Runs Euclid's algorithm, whose length differs from lane to lane.
struct divisors {
    __host__ __device__ unsigned operator()(unsigned key, int rounds, unsigned other) const {
        unsigned sum = 0;
        for (int i = 0; i < rounds; i++) {
            unsigned a = key, b = other + i;
            while (b != 0) {
                const unsigned rest = a % b;
                a = b;
                b = rest;
            }
            sum += a;
        }
        return sum;
    }
};

// Adds up Hamming distances to a sequence of codes.
struct hamming {
    __host__ __device__ unsigned operator()(unsigned key, int rounds, unsigned code) const {
        unsigned sum = 0;
        for (int i = 0; i < rounds; i++) {
#ifdef __CUDA_ARCH__
            sum += __popc(key ^ (code * i));
#else
            sum += __builtin_popcount(key ^ (code * i));
#endif
        }
        return sum;
    }
};

// A thread applies the method to one key.
template <class Method>
__global__ void each_key(unsigned *out, const unsigned *keys, int rounds, unsigned parameter) {
    out[thread_x()] = Method{}(keys[thread_x()], rounds, parameter);
}

enum space { GLOBAL, SHARED, CONSTANT };

__constant__ unsigned constant_table[256];

// A thread of a block of 256 steps a checksum through a table, as a CRC does.
template <space SPACE>
__global__ void look_up(unsigned *out, const unsigned *keys, const unsigned *table, int rounds) {
    __shared__ unsigned shared_table[256];
    if (SPACE == SHARED) {
        shared_table[threadIdx.x] = table[threadIdx.x];
        __syncthreads(); // below, a thread reads cells that others filled
    }
    unsigned sum = keys[thread_x()];
    for (int i = 0; i < rounds; i++)
        sum = sum >> 8 ^ (SPACE == GLOBAL   ? table
                          : SPACE == SHARED ? shared_table
                                            : constant_table)[sum % 256];
    out[thread_x()] = sum;
}

template <class Method>
void run_method(output &out, const input<unsigned> &keys, int n, int rounds, int threads = 256) {
    constexpr unsigned PRIME = 1000000007;
    out.expect<unsigned>(n, 0, [&](int i) { return Method{}(keys[i], rounds, PRIME); });
    run(each_key<Method>, cover(n, threads), out, keys, rounds, PRIME);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int most = sized(1 << 25, 1024), n = sized(1 << 21, 512), rounds = sized(256, 11);
    const auto draw = [](int) { return random_bits(); };
    const input<unsigned> keys(most, draw), table(256, draw);
    output out(most * sizeof(unsigned));
    CHECK(cudaMemcpyToSymbol(constant_table, table.host.data(), sizeof(constant_table)));

    run_method<mix<unsigned>>(out, keys, most, 2);
    run_method<mix<unsigned>>(out, keys, sized(4096, 64), sized(32768, 11), 32); // one long chain
    run_method<mix<uint64_t>>(out, keys, n, rounds);
    run_method<rotations>(out, keys, n, rounds);
    run_method<darts>(out, keys, n, rounds, 128);
    run_method<squares<unsigned, 65521>>(out, keys, n, rounds);
    run_method<squares<unsigned, 0>>(out, keys, n, rounds);
    run_method<squares<uint64_t, 0>>(out, keys, n, rounds);
    run_method<divisors>(out, keys, n, rounds / 8);
    run_method<hamming>(out, keys, n, rounds, 512);

    const int steps = sized(64, 7);
    out.expect<unsigned>(n, 0, [&](int i) {
        unsigned sum = keys[i];
        for (int step = 0; step < steps; step++)
            sum = sum >> 8 ^ table[sum % 256];
        return sum;
    });
    for (auto kernel : {look_up<GLOBAL>, look_up<SHARED>, look_up<CONSTANT>})
        run(kernel, cover(n, 256), out, keys, table, steps);
}
