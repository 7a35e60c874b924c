# A stand-in for ONNX Runtime: its libraries' names and options, and a few lines in each library.
cmake_minimum_required(VERSION 3.28)
project(stand_in CXX)

add_library(onnxruntime SHARED core.cpp)
target_link_libraries(onnxruntime PRIVATE ${CMAKE_DL_LIBS})
add_library(onnxruntime_providers_shared SHARED shared.cpp)
install(TARGETS onnxruntime onnxruntime_providers_shared)
install(FILES core.h DESTINATION include/onnxruntime)

if(onnxruntime_USE_CUDA)
  set(CMAKE_CUDA_ARCHITECTURES 80)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  add_library(onnxruntime_providers_cuda SHARED cuda_provider.cu)
  find_path(cudnn_headers cudnn.h REQUIRED)
  find_library(cudnn cudnn REQUIRED)
  target_include_directories(onnxruntime_providers_cuda PRIVATE ${cudnn_headers})
  target_link_libraries(onnxruntime_providers_cuda PRIVATE ${cudnn})
  install(TARGETS onnxruntime_providers_cuda)
endif()

if(onnxruntime_USE_TENSORRT)
  add_library(onnxruntime_providers_tensorrt SHARED tensorrt_provider.cpp)
  foreach(name nvinfer nvinfer_plugin nvonnxparser)
    find_library(${name} ${name} PATHS "${onnxruntime_TENSORRT_HOME}/lib" NO_DEFAULT_PATH
                 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
    target_link_libraries(onnxruntime_providers_tensorrt PRIVATE ${${name}})
  endforeach()
  target_include_directories(onnxruntime_providers_tensorrt
                             PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
  target_compile_definitions(onnxruntime PRIVATE USE_TENSORRT)
  install(TARGETS onnxruntime_providers_tensorrt)
endif()
