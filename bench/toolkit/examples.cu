// The examples' kernels as a CUDA programmer would write them: unchecked, with `__restrict__`.
#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <vector>

#define IN(type) const type *__restrict__
#define OUT(type) type *__restrict__
#define ITEM(count) const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= count) return

constexpr unsigned LEN = 1 << 25, SIDE = 2048, BODIES = 1 << 15, LAUNCHES = 10, ROUNDS = 9;
constexpr unsigned THREADS = 256, SUM_CHUNK = 8192, BYTE_CHUNK = 32768, TILE = 16;

__global__ void add(unsigned count, IN(float) a, IN(float) b, OUT(float) sum) {
    ITEM(count);
    sum[i] = a[i] + b[i];
}

struct Account { int payments; unsigned pad; double balance; uint64_t number; };

__global__ void pay_interest(unsigned count, double rate, double minimum, OUT(Account) accounts) {
    ITEM(count);
    Account account = accounts[i];
    if (account.balance >= minimum) {
        account.balance += account.balance * rate;
        account.payments += 1;
    }
    accounts[i] = account;
}

__global__ void sum_chunks(unsigned count, IN(float) values, OUT(float) sums) {
    __shared__ float warps[THREADS / 32];
    const unsigned start = blockIdx.x * SUM_CHUNK, len = min(SUM_CHUNK, count - start);
    float sum = 0;
    for (unsigned i = threadIdx.x; i < len; i += THREADS) sum += values[start + i];
    for (int by = 16; by > 0; by /= 2) sum += __shfl_down_sync(~0u, sum, by);
    if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x == 0) {
        float total = 0;
        for (float part : warps) total += part;
        sums[blockIdx.x] = total;
    }
}

__global__ void histogram(unsigned count, IN(uint8_t) bytes, OUT(unsigned) counts) {
    __shared__ unsigned bins[256];
    const unsigned start = blockIdx.x * BYTE_CHUNK, len = min(BYTE_CHUNK, count - start);
    bins[threadIdx.x] = 0;
    __syncthreads();
    for (unsigned i = threadIdx.x; i < len; i += THREADS) atomicAdd(&bins[bytes[start + i]], 1);
    __syncthreads();
    atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

__global__ void multiply(unsigned side, IN(float) a, IN(float) b, OUT(float) product) {
    __shared__ float a_tile[TILE][TILE], b_tile[TILE][TILE];
    const unsigned x = threadIdx.x, y = threadIdx.y;
    const unsigned column = blockIdx.x * TILE + x, row = blockIdx.y * TILE + y;
    float sum = 0;
    for (unsigned start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        __syncthreads();
        for (unsigned k = 0; k < TILE; k++) sum += a_tile[y][k] * b_tile[k][x];
        __syncthreads();
    }
    product[row * side + column] = sum;
}

__global__ void step_bodies(unsigned count, float seconds, IN(float4) bodies, OUT(float3) velocities, OUT(float4) moved) {
    ITEM(count);
    const float4 body = bodies[i];
    float ax = 0, ay = 0, az = 0;
    for (unsigned k = 0; k < count; k++) {
        const float4 other = bodies[k];
        const float x = other.x - body.x, y = other.y - body.y, z = other.z - body.z;
        const float squared = fmaf(z, z, fmaf(y, y, fmaf(x, x, 0.01f)));
        const float pull = other.w / (squared * sqrtf(squared));
        ax += x * pull, ay += y * pull, az += z * pull;
    }
    float3 v = velocities[i];
    velocities[i] = v = {v.x + ax * seconds, v.y + ay * seconds, v.z + az * seconds};
    moved[i] = {body.x + v.x * seconds, body.y + v.y * seconds, body.z + v.z * seconds, body.w};
}

__global__ void iterate(unsigned count, unsigned steps, OUT(float) values) {
    ITEM(count);
    float value = values[i];
    for (unsigned k = 0; k < steps; k++) value = 3.9f * value * (1.0f - value);
    values[i] = value;
}

__global__ void look_up(unsigned count, IN(unsigned) keys, IN(float) table, OUT(float) found) {
    ITEM(count);
    found[i] = table[keys[i]];
}

unsigned noise(unsigned i) {
    const unsigned mixed = i * 2654435761u;
    return (mixed ^ mixed >> 15) * 2246822519u;
}

// Words on the device, as any type of pointer.
struct Buffer {
    void *start;
    unsigned words;
    template <class T> operator T *() const { return static_cast<T *>(start); }
};

Buffer zeros(unsigned words) {
    Buffer buffer{nullptr, words};
    cudaMalloc(&buffer.start, 4ul * words);
    cudaMemset(buffer.start, 0, 4ul * words);
    return buffer;
}

template <class Element> Buffer filled(Element element) {
    std::vector<decltype(element(0))> values(LEN);
    for (unsigned i = 0; i < LEN; i++) values[i] = element(i);
    Buffer buffer = zeros(LEN);
    cudaMemcpy(buffer.start, values.data(), 4ul * LEN, cudaMemcpyHostToDevice);
    return buffer;
}

Buffer copy(Buffer from) {
    Buffer to = zeros(from.words);
    cudaMemcpy(to.start, from.start, 4ul * from.words, cudaMemcpyDeviceToDevice);
    return to;
}

template <class Launch> void measure(const char *name, Buffer out, Launch launch) {
    std::vector<double> rounds;
    for (unsigned round = 0; round < ROUNDS; round++) {
        cudaDeviceSynchronize();
        const auto start = std::chrono::steady_clock::now();
        for (unsigned k = 0; k < LAUNCHES; k++) launch(out);
        cudaDeviceSynchronize();
        rounds.push_back(std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count() / LAUNCHES);
    }
    std::sort(rounds.begin(), rounds.end());
    std::vector<unsigned> words(out.words);
    cudaMemcpy(words.data(), out.start, 4ul * out.words, cudaMemcpyDeviceToHost);
    unsigned checksum = 0;
    for (unsigned word : words) checksum = checksum * 31 + word;
    printf("%s %f %u\n", name, rounds[ROUNDS / 2], checksum);
}

int main() {
    const Buffer words = filled(noise), keys = filled([](unsigned i) { return noise(i) >> 20; });
    const Buffer a = filled([](unsigned i) { return (noise(i) >> 8) / 16777216.0f; }), b = copy(a);
    const Buffer velocities = zeros(3 * BODIES);
    const unsigned all = LEN / THREADS, accounts = LEN / 6;
    measure("01_add", zeros(LEN), [&](Buffer out) { add<<<all, THREADS>>>(LEN, a, b, out); });
    measure("02_struct", copy(a), [&](Buffer out) { pay_interest<<<accounts / THREADS + 1, THREADS>>>(accounts, 0.01, 1e-5, out); });
    measure("03_reduce", zeros(LEN / SUM_CHUNK), [&](Buffer out) { sum_chunks<<<out.words, THREADS>>>(LEN, a, out); });
    measure("04_histogram", zeros(256), [&](Buffer out) { histogram<<<4 * LEN / BYTE_CHUNK, THREADS>>>(4 * LEN, words, out); });
    measure("05_matmul", zeros(SIDE * SIDE), [&](Buffer out) { multiply<<<dim3(SIDE / TILE, SIDE / TILE), dim3(TILE, TILE)>>>(SIDE, a, b, out); });
    measure("06_nbody", zeros(4 * BODIES), [&](Buffer out) { step_bodies<<<BODIES / THREADS, THREADS>>>(BODIES, 0.001f, a, velocities, out); });
    measure("07_streams", copy(a), [&](Buffer out) { iterate<<<all, THREADS>>>(LEN, 100, out); });
    measure("08_debugging", zeros(LEN), [&](Buffer out) { look_up<<<all, THREADS>>>(LEN, keys, a, out); });
    return cudaGetLastError() != cudaSuccess;
}
