// nvJPEG's hardware decoders, from a file in memory to RGB on the device: nvjpeg_decode FILE...
// Prints each file's images a second. Two threads with batches of 56 keep every decoder busy.
#include <thread>

#include "nvjpeg_common.h"

constexpr int THREADS = 2, BATCH = 56, ROUNDS = 3;

struct Worker {
  nvjpegHandle_t handle;
  nvjpegJpegState_t state;
  cudaStream_t stream;
  std::vector<const unsigned char*> files;
  std::vector<size_t> lengths;
  std::vector<nvjpegImage_t> images;

  Worker(nvjpegHandle_t handle, const Bytes& file)
      : handle(handle), files(BATCH, file.data()), lengths(BATCH, file.size()), images(BATCH) {
    int components, width[4], height[4];
    nvjpegChromaSubsampling_t sampling;
    CHECK(nvjpegGetImageInfo(handle, file.data(), file.size(), &components, &sampling, width, height));
    for (auto& image : images) {
      image.pitch[0] = 3 * width[0];
      CHECK(cudaMalloc(&image.channel[0], image.pitch[0] * height[0]));
    }
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(nvjpegJpegStateCreate(handle, &state));
    CHECK(nvjpegDecodeBatchedInitialize(handle, state, BATCH, 1, NVJPEG_OUTPUT_RGBI));
    decode(1);
  }

  ~Worker() {
    for (auto& image : images) cudaFree(image.channel[0]);
    nvjpegJpegStateDestroy(state);
    cudaStreamDestroy(stream);
  }

  void decode(int rounds) {
    while (rounds--) {
      CHECK(nvjpegDecodeBatched(handle, state, files.data(), lengths.data(), images.data(), stream));
      CHECK(cudaStreamSynchronize(stream));
    }
  }
};

int main(int count, char** paths) {
  nvjpegHandle_t handle;
  CHECK(nvjpegCreateEx(NVJPEG_BACKEND_HARDWARE, nullptr, nullptr, 0, &handle));
  for (int i = 1; i < count; i++) {
    Bytes file = read_file(paths[i]);
    Worker first(handle, file), second(handle, file);

    auto start = Clock::now();
    std::thread other([&] { second.decode(ROUNDS); });
    first.decode(ROUNDS);
    other.join();
    printf("%.0f\n", THREADS * BATCH * ROUNDS / seconds_since(start));
  }
}
