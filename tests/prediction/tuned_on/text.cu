// Processing of ASCII text: changing case, encoding, searching, and comparing short strings.
#include "../program.cuh"

constexpr int WORD = 32;    // letters in each string that is compared with the query
constexpr int STATES = 32;  // of the automaton, whose table has 32 letters
constexpr int RECORD = 256; // bytes that one run of the automaton reads

__host__ __device__ inline int upper(int letter) {
    return letter >= 'a' && letter <= 'z' ? letter - 32 : letter;
}

__host__ __device__ inline int base64_digit(int value) {
    if (value < 26)
        return 'A' + value;
    if (value < 52)
        return 'a' + value - 26;
    if (value < 62)
        return '0' + value - 52;
    return value == 62 ? '+' : '/';
}

__host__ __device__ inline int final_state(const uint8_t *record, const uint8_t *next) {
    int state = 0;
    for (int i = 0; i < RECORD; i++)
        state = next[32 * state + record[i] % 32];
    return state;
}

// Returns the Levenshtein distance between two strings of `length` letters, which is at most WORD.
__host__ __device__ inline int edit_distance(const uint8_t *word, const uint8_t *query,
                                             int length) {
    int row[WORD + 1];
    for (int j = 0; j <= length; j++)
        row[j] = j;
    for (int i = 0; i < length; i++) {
        int diagonal = row[0]++;
        for (int j = 1; j <= length; j++) {
            const int replaced = diagonal + (word[i] != query[j - 1]);
            diagonal = row[j];
            row[j] = min(replaced, min(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

// A thread changes the case of one byte.
__global__ void to_upper(uint8_t *out, const uint8_t *text) {
    out[thread_x()] = upper(text[thread_x()]);
}

// Changes the case of four ASCII bytes. The sums carry into a byte's top bit from 'a' and past 'z'.
__device__ unsigned upper_four(unsigned word) {
    return word ^ ((word + 0x1f1f1f1f) & ~(word + 0x05050505) & 0x80808080) >> 2;
}

// A thread changes the case of 16 bytes.
__global__ void to_upper_wide(uint4 *out, const uint4 *text) {
    const uint4 v = text[thread_x()];
    out[thread_x()] = {upper_four(v.x), upper_four(v.y), upper_four(v.z), upper_four(v.w)};
}

// A thread encodes three bytes as four digits, and stores them one by one.
__global__ void base64(uint8_t *out, const uint8_t *text) {
    const int i = thread_x(), bits = text[3 * i] << 16 | text[3 * i + 1] << 8 | text[3 * i + 2];
    for (int j = 0; j < 4; j++)
        out[4 * i + j] = base64_digit(bits >> (18 - 6 * j) & 63);
}

// A thread encodes groups that are a grid's width apart, with the alphabet in shared memory.
__global__ void base64_by_table(uchar4 *out, const uint8_t *text, int groups) {
    __shared__ uint8_t digits[64];
    if (threadIdx.x < 64)
        digits[threadIdx.x] = base64_digit(threadIdx.x);
    __syncthreads(); // below, a thread reads digits that others made
    for (int i = thread_x(); i < groups; i += grid_threads()) {
        const int bits = text[3 * i] << 16 | text[3 * i + 1] << 8 | text[3 * i + 2];
        out[i] = make_uchar4(digits[bits >> 18], digits[bits >> 12 & 63], digits[bits >> 6 & 63],
                             digits[bits & 63]);
    }
}

// A thread tries the pattern at one place, and stops at the first difference.
__global__ void count_matches(int *out, const uint8_t *text, const uint8_t *pattern, int length,
                              int n) {
    const int i = thread_x();
    if (i + length > n)
        return;
    for (int j = 0; j < length; j++)
        if (text[i + j] != pattern[j])
            return;
    atomicAdd(out, 1);
}

// A thread counts the words that start in its own run of bytes.
__global__ void count_words(int *out, const uint8_t *text, int run_bytes) {
    const int first = thread_x() * run_bytes;
    bool was_space = first == 0 || text[first - 1] == ' ';
    int words = 0;
    for (int i = first; i < first + run_bytes; i++) {
        words += was_space && text[i] != ' ';
        was_space = text[i] == ' ';
    }
    atomicAdd(out, words);
}

// A thread runs the automaton over one record, from global memory.
__global__ void automaton(int *out, const uint8_t *text, const uint8_t *next) {
    out[thread_x()] = final_state(text + thread_x() * RECORD, next);
}

// A thread runs the automaton over one record, 16 bytes at a time, with the table in shared memory.
__global__ void automaton_wide(int *out, const uint4 *text, const uint8_t *next) {
    __shared__ uint8_t table[32 * STATES];
    for (int i = threadIdx.x; i < 32 * STATES; i += blockDim.x)
        table[i] = next[i];
    __syncthreads(); // below, a thread reads entries that others loaded
    int state = 0;
    for (int i = 0; i < RECORD / 16; i++) {
        const uint4 v = text[thread_x() * (RECORD / 16) + i];
        const unsigned words[] = {v.x, v.y, v.z, v.w};
        for (int j = 0; j < 16; j++)
            state = table[32 * state + (words[j / 4] >> j % 4 * 8) % 32];
    }
    out[thread_x()] = state;
}

// A thread compares one string with the query. The length is a variable, so the row is in local
// memory.
__global__ void distances(int *out, const uint8_t *text, const uint8_t *query, int length) {
    out[thread_x()] = edit_distance(text + thread_x() * WORD, query, length);
}

// A thread compares one string with the query. The length is a constant, so the loops can unroll.
__global__ void distances_fixed(int *out, const uint8_t *text, const uint8_t *query) {
    out[thread_x()] = edit_distance(text + thread_x() * WORD, query, WORD);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int n = sized(96 << 20, 48 << 10), strings = sized(1 << 19, 128);
    // Four letters are drawn at once. One in eight or so is a space.
    const input<unsigned> words(n / 4, [](int) {
        const unsigned bits = random_bits(),
                       spaces = bits >> 4 & bits >> 5 & bits >> 6 & 0x01010101;
        return ((0x61616161 + (bits & 0x0f0f0f0f)) & ~(spaces * 0xff)) | spaces * ' ';
    });
    const input<uint8_t> query(WORD, [](int) { return 'a' + random_bits() % 16; });
    const input<uint8_t> next(32 * STATES, [](int) { return random_bits() % STATES; });
    const uint8_t *text = (const uint8_t *)words.host.data();
    output out(2 * n);

    out.expect<uint8_t>(n, 0, [&](int i) { return upper(text[i]); });
    run(to_upper, cover(n, 1024), out, words);
    run(to_upper_wide, cover(n / 16, 256), out, words);
    out.expect<uint8_t>(n / 3 * 4, 0, [&](int i) {
        const uint8_t *group = text + i / 4 * 3;
        return base64_digit((group[0] << 16 | group[1] << 8 | group[2]) >> (18 - i % 4 * 6) & 63);
    });
    run(base64, cover(n / 3, 256), out, words);
    run(base64_by_table, {dim3(sized(4096, 4)), dim3(256)}, out, words, n / 3);
    const int length = sized(6, 2);
    out.expect<int>(1, 0, [&](int) {
        int matches = 0;
        for (int i = 0; i + length <= n; i++)
            matches += memcmp(text + i, &query[0], length) == 0;
        return matches;
    });
    run(count_matches, cover(n, 256), out, words, query, length, n);
    out.expect<int>(1, 0, [&](int) {
        int starts = 0;
        for (int i = 0; i < n; i++)
            starts += text[i] != ' ' && (i == 0 || text[i - 1] == ' ');
        return starts;
    });
    run(count_words, cover(n / 96, 128), out, words, 96);
    out.expect<int>(n / RECORD, 0, [&](int i) { return final_state(text + i * RECORD, &next[0]); });
    run(automaton, cover(n / RECORD, 64), out, words, next);
    run(automaton_wide, cover(n / RECORD, 192), out, words, next);
    out.expect<int>(strings, 0,
                    [&](int i) { return edit_distance(text + i * WORD, &query[0], WORD); });
    run(distances, cover(strings, 128), out, words, query, WORD);
    run(distances_fixed, cover(strings, 128), out, words, query);
}
