#include <stdexcept>

#include "example.h"

const char* example::backend() { return "cpu"; }

std::vector<float> example::saxpy_gpu(float, const std::vector<float>&, std::vector<float>) {
  throw std::runtime_error("this is the cpu build of example");
}
