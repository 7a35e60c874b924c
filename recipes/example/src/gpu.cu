#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "example.h"

namespace {

__global__ void saxpy_kernel(float a, const float* x, float* y, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) y[i] += a * x[i];
}

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::shared_ptr<float> to_device(const std::vector<float>& values) {
  float* memory = nullptr;
  check(cudaMalloc(&memory, values.size() * sizeof(float)));
  std::shared_ptr<float> owner(memory, cudaFree);
  check(cudaMemcpy(memory, values.data(), values.size() * sizeof(float), cudaMemcpyHostToDevice));
  return owner;
}

}  // namespace

const char* example::backend() {
  static const std::string name =
      "cuda" + std::to_string(__CUDACC_VER_MAJOR__) + std::to_string(__CUDACC_VER_MINOR__);
  return name.c_str();
}

std::vector<float> example::saxpy_gpu(float a, const std::vector<float>& x, std::vector<float> y) {
  if (x.size() != y.size()) throw std::runtime_error("x and y differ in length");
  const auto device_x = to_device(x), device_y = to_device(y);
  constexpr unsigned threads = 256;
  saxpy_kernel<<<x.size() / threads + 1, threads>>>(a, device_x.get(), device_y.get(), x.size());
  // A launch reports here that there is no code for this GPU's architecture.
  check(cudaGetLastError());
  check(cudaMemcpy(y.data(), device_y.get(), y.size() * sizeof(float), cudaMemcpyDeviceToHost));
  return y;
}
