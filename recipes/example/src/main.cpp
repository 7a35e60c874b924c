// example-saxpy cpu|gpu: computes 2 * [1, 2, 3] + [10, 20, 30], and fails on a wrong result.
#include <iostream>
#include <string>

#include "example.h"

int main(int argc, char** argv) try {
  const bool on_gpu = argc > 1 && std::string(argv[1]) == "gpu";
  const auto result = (on_gpu ? example::saxpy_gpu : example::saxpy_cpu)(2, {1, 2, 3}, {10, 20, 30});
  for (const float value : result) std::cout << value << ' ';
  std::cout << "on the " << (on_gpu ? "gpu" : "cpu") << " (" << example::backend() << " build)\n";
  return result == std::vector<float>{12, 24, 36} ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
