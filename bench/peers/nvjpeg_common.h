// What the programs that time nvJPEG share.
#pragma once
#include <cuda_runtime.h>
#include <nvjpeg.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <vector>

#define CHECK(call)                                        \
  if (int status = (call)) {                               \
    fprintf(stderr, "%s failed with %d\n", #call, status); \
    exit(1);                                               \
  }

using Bytes = std::vector<unsigned char>;
using Clock = std::chrono::steady_clock;

inline Bytes read_file(const char* path) {
  std::ifstream in(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(in), {}};
}

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}
