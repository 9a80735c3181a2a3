# Adds arete_on_NAME: the kernels, with CUDA sources compiled as C++ for one of Thrust's host systems.
# It is for tests and benchmarks, and is never installed.
function(add_host_device name system)
  add_library(arete_on_${name} STATIC ${ARETE_HOST_OBJECTS} ${ARGN})
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CXX)
  set_target_properties(arete_on_${name} PROPERTIES CXX_STANDARD 20 POSITION_INDEPENDENT_CODE ON)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE nested)
  target_include_directories(arete_on_${name} SYSTEM PRIVATE ${nested} ${CUDAToolkit_INCLUDE_DIRS})
  target_include_directories(arete_on_${name} PRIVATE "${PROJECT_SOURCE_DIR}/Testing/Device")
  target_include_directories(arete_on_${name} PUBLIC
    "${PROJECT_SOURCE_DIR}/Kernels" "${PROJECT_SOURCE_DIR}/Kernels/include")
  target_compile_definitions(arete_on_${name} PRIVATE THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_${system})
  if(ARETE_SANITIZE)
    # Thrust binds a reference to a null pointer to choose a system.
    target_compile_options(arete_on_${name} PRIVATE -fno-sanitize=null)
  endif()
  find_package(OpenMP REQUIRED COMPONENTS C CXX)
  target_link_libraries(arete_on_${name} PUBLIC OpenMP::OpenMP_CXX m PRIVATE arete_warnings)
  if(ARETE_USE_CHOLMOD AND CHOLMOD_LIBRARY)
    target_link_libraries(arete_on_${name} PUBLIC ${CHOLMOD_LIBRARY})
  endif()
endfunction()
