#pragma once

#include <vector>

namespace example {

// "cpu", or the CUDA release that the GPU kernel was compiled with, as "cuda130".
const char* backend();

// a * x + y, for x and y of one length.
std::vector<float> saxpy_cpu(float a, const std::vector<float>& x, std::vector<float> y);

// The same on a GPU. Throws std::runtime_error rather than fall back to the CPU.
std::vector<float> saxpy_gpu(float a, const std::vector<float>& x, std::vector<float> y);

}  // namespace example
