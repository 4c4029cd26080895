// Rays from the origin and points, tested against spheres, boxes, triangles and polygons.
#include "../program.cuh"

constexpr float MISS = 100;

__host__ __device__ inline float3 operator-(float3 a, float3 b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
}

__host__ __device__ inline float dot(float3 a, float3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

__host__ __device__ inline float3 cross(float3 a, float3 b) {
    return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// Each solid returns the distance along a unit ray to its surface, or MISS.
struct sphere {
    float3 centre;
    float radius;

    __host__ __device__ float hit(float3 ray) const {
        const float along = dot(ray, centre);
        const float gap = along * along - dot(centre, centre) + radius * radius;
        return gap < 0 ? MISS : along - sqrtf(gap);
    }
};

struct box {
    float3 low, high;

    __host__ __device__ float hit(float3 ray) const {
        const float3 r = {1 / ray.x, 1 / ray.y, 1 / ray.z};
        const float3 a = {low.x * r.x, low.y * r.y, low.z * r.z};
        const float3 b = {high.x * r.x, high.y * r.y, high.z * r.z};
        const float enter = fmaxf(fmaxf(fminf(a.x, b.x), fminf(a.y, b.y)), fminf(a.z, b.z));
        const float leave = fminf(fminf(fmaxf(a.x, b.x), fmaxf(a.y, b.y)), fmaxf(a.z, b.z));
        return enter <= leave ? enter : MISS;
    }
};

struct triangle {
    float3 a, b, c;

    __host__ __device__ float hit(float3 ray) const {
        const float3 ab = b - a, ac = c - a, p = cross(ray, ac);
        const float scale = -1 / dot(ab, p), u = dot(a, p) * scale;
        if (u < 0 || u > 1)
            return MISS;
        const float3 q = cross(a, ab);
        const float v = dot(ray, q) * scale;
        return v < 0 || u + v > 1 ? MISS : dot(ac, q) * scale;
    }
};

// Returns the unit ray through pixel i of a square image.
__host__ __device__ inline float3 camera_ray(int i, int side) {
    const float x = (i % side + 0.5f) / side - 0.5f, y = (i / side + 0.5f) / side - 0.5f;
    const float length = sqrtf(x * x + y * y + 1);
    return {x / length, y / length, 1 / length};
}

template <class Solid>
__host__ __device__ float nearest(const Solid *solids, int count, float3 ray) {
    float best = MISS;
    for (int j = 0; j < count; j++)
        best = fminf(best, solids[j].hit(ray));
    return best;
}

// Returns how far a ray marches before it meets a lattice of spheres.
__host__ __device__ inline float march(float3 ray) {
    float t = 0;
    for (int step = 0; step < 96 && t < 20; step++) {
        const float3 p = {t * ray.x, t * ray.y, t * ray.z};
        const float3 q = p - float3{floorf(p.x) + 0.5f, floorf(p.y) + 0.5f, floorf(p.z) + 0.5f};
        const float distance = sqrtf(dot(q, q)) - 0.25f;
        if (distance < 1e-3f)
            break;
        t += distance;
    }
    return t;
}

// Returns whether a line from the point crosses the polygon an odd number of times.
__host__ __device__ inline bool contains(const float2 *corners, int count, float2 p) {
    bool is_inside = false;
    for (int i = 0, j = count - 1; i < count; j = i++) {
        const float2 a = corners[i], b = corners[j];
        if ((a.y > p.y) != (b.y > p.y) && p.x < (b.x - a.x) * (p.y - a.y) / (b.y - a.y) + a.x)
            is_inside = !is_inside;
    }
    return is_inside;
}

// A thread owns one ray, and reads every solid from global memory.
template <class Solid> __global__ void cast(float *out, const Solid *solids, int count, int side) {
    out[thread_x()] = nearest(solids, count, camera_ray(thread_x(), side));
}

// A thread owns one ray, and a block of 128 stages 128 solids at a time.
template <class Solid>
__global__ void cast_tiled(float *out, const Solid *solids, int count, int side) {
    __shared__ Solid tile[128];
    const float3 ray = camera_ray(thread_x(), side);
    float best = MISS;
    for (int first = 0; first < count; first += 128) {
        tile[threadIdx.x] = solids[first + threadIdx.x];
        __syncthreads(); // Below, a thread reads solids that others loaded.
        best = fminf(best, nearest(tile, 128, ray));
        __syncthreads(); // The next round overwrites the tile.
    }
    out[thread_x()] = best;
}

// A thread owns one pixel.
__global__ void ray_march(float *out, int side) {
    const int i = thread_y() * side + thread_x();
    out[i] = march(camera_ray(i, side));
}

// A thread owns one point.
__global__ void in_polygon(uint8_t *out, const float2 *points, const float2 *corners, int count) {
    out[thread_x()] = contains(corners, count, points[thread_x()]);
}

// A thread owns one triangle.
__global__ void areas(float *out, const triangle *triangles) {
    const triangle t = triangles[thread_x()];
    const float3 normal = cross(t.b - t.a, t.c - t.a);
    out[thread_x()] = sqrtf(dot(normal, normal)) / 2;
}

static float3 random_near(float3 p, float reach) {
    return {p.x + reach * random_real(), p.y + reach * random_real(), p.z + reach * random_real()};
}

template <class Solid> void run_casts(output &out, const input<Solid> &solids, int side) {
    const int count = sized(512, 128);
    out.expect<float>(side * side, 1e-3, [&](int i) {
        return nearest(solids.host.data(), count, camera_ray(i, side));
    });
    run(cast<Solid>, cover(side * side, 256), out, solids, count, side);
    run(cast_tiled<Solid>, cover(side * side, 128), out, solids, count, side);
}

int main(int argc, char **argv) {
    read_arguments(argc, argv);
    const int side = sized(1024, 16), n = sized(6 << 20, 256), count = 64;
    const float3 scene = {-4, -4, 6};
    const input<sphere> spheres(512, [&](int) { return sphere{random_near(scene, 8), 0.2f}; });
    const input<box> boxes(512, [&](int) {
        const float3 low = random_near(scene, 8);
        return box{low, random_near(low, 0.6f)};
    });
    const input<triangle> triangles(n, [&](int) {
        const float3 a = random_near(scene, 8);
        return triangle{a, random_near(a, 1), random_near(a, 1)};
    });
    const input<float2> points(n, [](int) { return float2{random_real(), random_real()}; });
    const input<float2> corners(count, [&](int i) {
        const float angle = 6.2831853f * i / count, radius = 0.3f + 0.2f * random_real();
        return float2{0.5f + radius * cosf(angle), 0.5f + radius * sinf(angle)};
    });
    output out(n * sizeof(float));

    run_casts(out, spheres, side);
    run_casts(out, boxes, side);
    run_casts(out, triangles, side);
    const int fine = sized(2048, 16);
    out.expect<float>(fine * fine, 1e-2, [&](int i) { return march(camera_ray(i, fine)); });
    run(ray_march, cover(dim3(fine, fine), dim3(16, 16)), out, fine);
    out.expect<uint8_t>(n, 0,
                        [&](int i) { return contains(corners.host.data(), count, points[i]); });
    run(in_polygon, cover(n, 256), out, points, corners, count);
    out.expect<float>(n, 1e-5, [&](int i) {
        const float3 u = triangles[i].b - triangles[i].a, v = triangles[i].c - triangles[i].a;
        const float3 normal = cross(u, v);
        return sqrt(dot(normal, normal)) / 2;
    });
    run(areas, cover(n, 256), out, triangles);
}
