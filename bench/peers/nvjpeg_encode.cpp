// nvJPEG's encoder, from RGB on the device to a file in memory: nvjpeg_encode STREAMS FILE...
// Prints each file's images a second, and writes the result beside it, with `.nvjpeg.jpg` added to
// its name. It uses quality 85, 4:2:0, and the standard Huffman tables, which are its fastest.
#include <future>
#include <string>

#include "nvjpeg_common.h"

constexpr double SECONDS = 0.25;

// Decoded once, and then read by every stream.
struct Photo {
  nvjpegImage_t image{};
  int width[4], height[4];

  Photo(nvjpegHandle_t handle, nvjpegJpegState_t decoder, const Bytes& file) {
    int components;
    nvjpegChromaSubsampling_t sampling;
    CHECK(nvjpegGetImageInfo(handle, file.data(), file.size(), &components, &sampling, width, height));
    image.pitch[0] = 3 * width[0];
    CHECK(cudaMalloc(&image.channel[0], image.pitch[0] * height[0]));
    CHECK(nvjpegDecode(handle, decoder, file.data(), file.size(), NVJPEG_OUTPUT_RGBI, &image, nullptr));
    CHECK(cudaDeviceSynchronize());
  }

  ~Photo() { cudaFree(image.channel[0]); }
};

struct Worker {
  nvjpegHandle_t handle;
  cudaStream_t stream;
  nvjpegEncoderState_t state;
  nvjpegEncoderParams_t settings;
  Bytes result;
  size_t length;

  Worker(nvjpegHandle_t handle) : handle(handle) {
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(nvjpegEncoderStateCreate(handle, &state, stream));
    CHECK(nvjpegEncoderParamsCreate(handle, &settings, stream));
    CHECK(nvjpegEncoderParamsSetQuality(settings, 85, stream));
    CHECK(nvjpegEncoderParamsSetSamplingFactors(settings, NVJPEG_CSS_420, stream));
  }

  void encode(const Photo& photo) {
    int width = photo.width[0], height = photo.height[0];
    result.resize(length = width * height);
    CHECK(nvjpegEncodeImage(handle, state, settings, &photo.image, NVJPEG_INPUT_RGBI, width, height, stream));
    CHECK(nvjpegEncodeRetrieveBitstream(handle, state, result.data(), &length, stream));
    CHECK(cudaStreamSynchronize(stream));
  }

  double rate(const Photo* photo) {
    int done = 0;
    auto start = Clock::now();
    for (; seconds_since(start) < SECONDS; done++) encode(*photo);
    return done / seconds_since(start);
  }
};

int main(int count, char** arguments) {
  nvjpegHandle_t handle;
  nvjpegJpegState_t decoder;
  CHECK(nvjpegCreateSimple(&handle));
  CHECK(nvjpegJpegStateCreate(handle, &decoder));
  std::vector<Worker> workers;
  for (int stream = 0; stream < atoi(arguments[1]); stream++) workers.emplace_back(handle);
  for (int i = 2; i < count; i++) {
    Photo photo(handle, decoder, read_file(arguments[i]));
    for (auto& worker : workers) worker.encode(photo);

    std::vector<std::future<double>> rates;
    for (auto& worker : workers) rates.push_back(std::async(std::launch::async, &Worker::rate, &worker, &photo));
    double total = 0;
    for (auto& rate : rates) total += rate.get();
    printf("%.0f\n", total);
    std::ofstream out(std::string(arguments[i]) + ".nvjpeg.jpg", std::ios::binary);
    out.write(reinterpret_cast<char*>(workers[0].result.data()), workers[0].length);
  }
}
