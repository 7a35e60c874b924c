# Leaves out the targets that the shared compile does not need, and changes no other's command line.
function(feedstock_leave_out_targets)
  set_target_properties(onnxruntime_pybind11_state PROPERTIES EXCLUDE_FROM_ALL ON)

  # Other targets copy and install the CUDA provider, so an empty one holds the place of the wheel's.
  if("$ENV{FEEDSTOCK_COMPILED_PARTS}" STREQUAL core)
    file(CONFIGURE OUTPUT "${CMAKE_BINARY_DIR}/empty.cc" CONTENT "")
    get_directory_property(targets BUILDSYSTEM_TARGETS)
    list(FILTER targets INCLUDE REGEX "^onnxruntime_providers_cuda")
    foreach(target IN LISTS targets)
      set_target_properties(${target} PROPERTIES
        SOURCES "${CMAKE_BINARY_DIR}/empty.cc" DISABLE_PRECOMPILE_HEADERS ON)
    endforeach()
  endif()
endfunction()

cmake_language(DEFER CALL feedstock_leave_out_targets)
