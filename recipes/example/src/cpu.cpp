#include <stdexcept>

#include "example.h"

std::vector<float> example::saxpy_cpu(float a, const std::vector<float>& x, std::vector<float> y) {
  if (x.size() != y.size()) throw std::runtime_error("x and y differ in length");
  for (std::size_t i = 0; i < x.size(); ++i) y[i] += a * x[i];
  return y;
}
