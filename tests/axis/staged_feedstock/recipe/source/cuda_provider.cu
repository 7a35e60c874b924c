#include <cudnn.h>

__global__ void twice(float* values) { values[threadIdx.x] *= 2; }

extern "C" void run(float* values, int count) { twice<<<1, count>>>(values); }

extern "C" int library_version() { return cudnnGetVersion(); }
