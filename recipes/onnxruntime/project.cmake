# Included at the end of upstream's project() call.

# The TensorRT provider defines these for every target. With them in every variant, the
# core's command lines stay the same.
add_compile_definitions(ONNX_ML=1 ONNX_NAMESPACE=onnx)

if(FETCHCONTENT_FULLY_DISCONNECTED)
  # Boost's headers are on the include path already; upstream only wants the target's name.
  add_library(Boost::mp11 INTERFACE IMPORTED GLOBAL)
endif()

# Most of the core's compile time goes into parsing the same headers again.
function(feedstock_precompile target)
  if(NOT TARGET ${target})
    return()
  endif()
  foreach(header IN LISTS ARGN)
    target_precompile_headers(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:<${header}$<ANGLE-R>>")
  endforeach()
endfunction()

function(feedstock_precompile_core)
  set(kernel core/framework/op_kernel.h core/framework/tensorprotoutils.h core/common/safeint.h)
  feedstock_precompile(onnxruntime_providers ${kernel}
    core/providers/common.h core/platform/threadpool.h core/util/math_cpuonly.h)
  feedstock_precompile(onnxruntime_optimizer ${kernel}
    core/graph/graph_utils.h core/optimizer/graph_transformer.h core/optimizer/initializer.h)
  feedstock_precompile(onnxruntime_framework ${kernel} core/framework/session_state.h)
  feedstock_precompile(onnxruntime_session ${kernel} core/framework/session_state.h)
  feedstock_precompile(onnxruntime_graph core/graph/graph.h core/framework/tensorprotoutils.h)
  feedstock_precompile(onnxruntime_pybind11_state pybind11/pybind11.h ${kernel}
    core/framework/session_state.h core/session/inference_session.h)
  feedstock_precompile(onnx onnx/defs/schema.h onnx/defs/function.h)
endfunction()

if(FEEDSTOCK_TUNING)
  cmake_language(DEFER CALL feedstock_precompile_core)
endif()
