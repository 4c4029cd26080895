// Checksums of packets, and ciphers over a stream of bytes.
#include "../program.cuh"

// Shifts one byte out of a CRC-32 register.
__host__ __device__ inline unsigned crc_byte(unsigned crc) {
    for (int bit = 0; bit < 8; bit++)
        crc = crc >> 1 ^ (crc & 1 ? 0xedb88320 : 0);
    return crc;
}

__host__ __device__ inline unsigned crc32(const uint8_t *packet, int length) {
    unsigned crc = ~0u;
    for (int j = 0; j < length; j++)
        crc = crc_byte(crc ^ packet[j]);
    return ~crc;
}

__host__ __device__ inline unsigned adler32(const uint8_t *packet, int length) {
    unsigned a = 1, b = 0;
    for (int j = 0; j < length; j++) {
        a = (a + packet[j]) % 65521;
        b = (b + a) % 65521;
    }
    return b << 16 | a;
}

__host__ __device__ inline uint2 xtea(uint2 v, const unsigned *key) {
    unsigned sum = 0;
    for (int round = 0; round < 32; round++) {
        v.x += ((v.y << 4 ^ v.y >> 5) + v.y) ^ (sum + key[sum & 3]);
        sum += 0x9e3779b9;
        v.y += ((v.x << 4 ^ v.x >> 5) + v.x) ^ (sum + key[sum >> 11 & 3]);
    }
    return v;
}

// Does one of the four add, xor and rotate steps of a ChaCha quarter round.
__host__ __device__ inline void mix(unsigned &a, unsigned b, unsigned &d, int bits) {
    a += b;
    d ^= a;
    d = d << bits | d >> (32 - bits);
}

// Makes one block of ChaCha20's key stream from a starting state of 16 words.
__host__ __device__ inline void chacha(unsigned *x, const unsigned *state, unsigned counter) {
    for (int j = 0; j < 16; j++)
        x[j] = j == 12 ? counter : state[j];
    for (int round = 0; round < 10; round++)
        for (int j = 0; j < 8; j++) {
            const int a = j % 4, slant = j / 4, b = 4 + (a + slant) % 4;
            const int c = 8 + (a + 2 * slant) % 4, d = 12 + (a + 3 * slant) % 4;
            mix(x[a], x[b], x[d], 16);
            mix(x[c], x[d], x[b], 12);
            mix(x[a], x[b], x[d], 8);
            mix(x[c], x[d], x[b], 7);
        }
    for (int j = 0; j < 16; j++)
        x[j] += j == 12 ? counter : state[j];
}

// A thread owns one packet, and works bit by bit.
__global__ void crc_bitwise(unsigned *out, const uint8_t *in, int length) {
    out[thread_x()] = crc32(in + thread_x() * length, length);
}

// A thread owns one packet, which it reads as words. A block shares one table.
__global__ void crc_table(unsigned *out, const unsigned *in, int words) {
    __shared__ unsigned table[256];
    for (int j = threadIdx.x; j < 256; j += blockDim.x)
        table[j] = crc_byte(j);
    __syncthreads(); // Below, a thread reads entries that others made.
    unsigned crc = ~0u;
    for (int j = 0; j < words; j++) {
        crc ^= in[thread_x() * words + j];
        for (int byte = 0; byte < 4; byte++)
            crc = table[crc & 255] ^ crc >> 8;
    }
    out[thread_x()] = ~crc;
}

// A thread owns one packet.
__global__ void adler_by_thread(unsigned *out, const uint8_t *in, int length) {
    out[thread_x()] = adler32(in + thread_x() * length, length);
}

// A warp owns one packet, which is short enough that its sums cannot overflow.
__global__ void adler_by_warp(unsigned *out, const uint8_t *in, int length) {
    const int packet = thread_x() / 32;
    unsigned a = 0, b = 0;
    for (int j = threadIdx.x % 32; j < length; j += 32) {
        a += in[packet * length + j];
        b += in[packet * length + j] * (length - j);
    }
    a = (reduce<32>(a) + 1) % 65521;
    b = (reduce<32>(b) + length) % 65521;
    if (threadIdx.x % 32 == 0)
        out[packet] = b << 16 | a;
}

// A thread owns one T of the stream, and masks it with a repeating key.
template <class T> __global__ void xor_key(T *out, const T *in, const T *key, int key_length) {
    out[thread_x()] = in[thread_x()] ^ key[thread_x() % key_length];
}

// A thread owns one byte, and looks it up in a substitution table.
__global__ void substitute(uint8_t *out, const uint8_t *in, const uint8_t *table) {
    out[thread_x()] = table[in[thread_x()]];
}

// A thread owns one cipher block of 8 bytes.
__global__ void xtea_encrypt(uint2 *out, const uint2 *in, const unsigned *key) {
    out[thread_x()] = xtea(in[thread_x()], key);
}

// A thread owns one cipher block of 64 bytes.
__global__ void chacha_encrypt(unsigned *out, const unsigned *in, const unsigned *state) {
    unsigned stream[16];
    chacha(stream, state, thread_x());
    for (int j = 0; j < 16; j++)
        out[16 * thread_x() + j] = in[16 * thread_x() + j] ^ stream[j];
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int packets = sized(1 << 17, 64), length = sized(1024, 64), n = packets * length;
    const auto random_word = [](int) { return random_bits(); };
    const input<unsigned> in(n / 4, random_word), key(64, random_word);
    const uint8_t *bytes = (const uint8_t *)&in[0], *key_bytes = (const uint8_t *)&key[0];
    output out(n);

    out.expect<unsigned>(packets, 0, [&](int i) { return crc32(bytes + i * length, length); });
    run(crc_bitwise, cover(packets, sized(256, 64)), out, in, length);
    run(crc_table, cover(packets, sized(128, 64)), out, in, length / 4);
    out.expect<unsigned>(packets, 0, [&](int i) { return adler32(bytes + i * length, length); });
    run(adler_by_thread, cover(packets, 64), out, in, length);
    run(adler_by_warp, cover(packets * 32, 256), out, in, length);
    out.expect<uint8_t>(n, 0, [&](int i) { return bytes[i] ^ key_bytes[i % 24]; });
    run(xor_key<uint8_t>, cover(n, 256), out, in, key, 24);
    run(xor_key<uint64_t>, cover(n / 8, 256), out, in, key, 3);
    out.expect<uint8_t>(n, 0, [&](int i) { return key_bytes[bytes[i]]; });
    run(substitute, cover(n, 1024), out, in, key);
    out.expect<unsigned>(n / 4, 0, [&](int i) {
        const uint2 block = xtea({in[i & ~1], in[i | 1]}, &key[0]);
        return i % 2 ? block.y : block.x;
    });
    run(xtea_encrypt, cover(n / 8, 256), out, in, key);
    out.expect<unsigned>(n / 4, 0, [&](int i) {
        unsigned stream[16];
        chacha(stream, &key[0], i / 16);
        return in[i] ^ stream[i % 16];
    });
    run(chacha_encrypt, cover(n / 64, sized(128, 64)), out, in, key);
}
