// nvJPEG's encoder, from RGB on the device to a file in memory: nvjpeg_encode STREAMS FILE...
// Prints each file's images a second, and writes the result beside it, with `.nvjpeg.jpg` added to
// its name. It uses quality 85, 4:2:0, and the standard Huffman tables, which are its fastest.
#include <deque>
#include <future>
#include <string>

#include "nvjpeg_common.h"

constexpr double SECONDS = 0.25;

struct Worker {
  nvjpegHandle_t handle;
  cudaStream_t stream;
  nvjpegEncoderState_t state;
  nvjpegEncoderParams_t settings;
  nvjpegImage_t image{};
  int width[4], height[4];
  unsigned char* result;
  size_t room, length;

  Worker(nvjpegHandle_t handle, const Bytes& file) : handle(handle) {
    int components;
    nvjpegChromaSubsampling_t sampling;
    nvjpegJpegState_t decoder;
    CHECK(nvjpegGetImageInfo(handle, file.data(), file.size(), &components, &sampling, width, height));
    image.pitch[0] = 3 * width[0];
    room = size_t(width[0]) * height[0];
    CHECK(cudaMalloc(&image.channel[0], 3 * room));
    CHECK(cudaMallocHost(&result, room));
    CHECK(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    CHECK(nvjpegJpegStateCreate(handle, &decoder));
    CHECK(nvjpegDecode(handle, decoder, file.data(), file.size(), NVJPEG_OUTPUT_RGBI, &image, stream));
    CHECK(nvjpegEncoderStateCreate(handle, &state, stream));
    CHECK(nvjpegEncoderParamsCreate(handle, &settings, stream));
    CHECK(nvjpegEncoderParamsSetQuality(settings, 85, stream));
    CHECK(nvjpegEncoderParamsSetSamplingFactors(settings, NVJPEG_CSS_420, stream));
    encode();
    nvjpegJpegStateDestroy(decoder);
  }

  ~Worker() {
    nvjpegEncoderParamsDestroy(settings);
    nvjpegEncoderStateDestroy(state);
    cudaFreeHost(result);
    cudaFree(image.channel[0]);
    cudaStreamDestroy(stream);
  }

  void encode() {
    length = room;
    CHECK(nvjpegEncodeImage(handle, state, settings, &image, NVJPEG_INPUT_RGBI, width[0], height[0], stream));
    CHECK(nvjpegEncodeRetrieveBitstream(handle, state, result, &length, stream));
    CHECK(cudaStreamSynchronize(stream));
  }

  double rate() {
    int done = 0;
    auto start = Clock::now();
    for (; seconds_since(start) < SECONDS; done++) encode();
    return done / seconds_since(start);
  }
};

int main(int count, char** arguments) {
  nvjpegHandle_t handle;
  CHECK(nvjpegCreateSimple(&handle));
  for (int i = 2; i < count; i++) {
    Bytes file = read_file(arguments[i]);
    std::deque<Worker> workers;
    for (int stream = 0; stream < atoi(arguments[1]); stream++) workers.emplace_back(handle, file);

    std::vector<std::future<double>> rates;
    for (auto& worker : workers) rates.push_back(std::async(std::launch::async, &Worker::rate, &worker));
    double total = 0;
    for (auto& rate : rates) total += rate.get();
    printf("%.0f\n", total);
    std::ofstream out(std::string(arguments[i]) + ".nvjpeg.jpg", std::ios::binary);
    out.write(reinterpret_cast<char*>(workers[0].result), workers[0].length);
  }
}
