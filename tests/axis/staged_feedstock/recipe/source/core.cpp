#include "core.h"

#include <dlfcn.h>

int tensorrt_version() {
#ifdef USE_TENSORRT
  void* provider = dlopen("libonnxruntime_providers_tensorrt.so", RTLD_NOW);
  return provider ? reinterpret_cast<int (*)()>(dlsym(provider, "library_version"))() : -1;
#else
  return 0;
#endif
}
