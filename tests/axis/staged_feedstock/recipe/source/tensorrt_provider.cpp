#include <NvInfer.h>
#include <NvInferPlugin.h>
#include <NvOnnxParser.h>

extern "C" bool load_plugins(void* logger) { return initLibNvInferPlugins(logger, ""); }

extern "C" int library_version() { return getNvOnnxParserVersion() ? getInferLibVersion() : -1; }
