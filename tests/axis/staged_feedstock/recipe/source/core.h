#pragma once

// The version that TensorRT's library reports; 0 in a build without it, and -1 if it does not load.
extern "C" int tensorrt_version();
