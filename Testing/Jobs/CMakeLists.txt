# Real jobs, for ./arete gpu-check, ./arete bench and the tests of the device.
find_package(OpenMP REQUIRED COMPONENTS C)
add_library(arete_jobs STATIC EXCLUDE_FROM_ALL job_inputs.c jobs.c sampler.c)
target_include_directories(arete_jobs PUBLIC
  . "${PROJECT_SOURCE_DIR}/Kernels" "${PROJECT_SOURCE_DIR}/Kernels/include")
target_compile_definitions(arete_jobs PRIVATE DEFAULT_DATA="${PROJECT_SOURCE_DIR}/../shared/data")
target_link_libraries(arete_jobs PUBLIC OpenMP::OpenMP_C arete_warnings ${CMAKE_DL_LIBS})

add_executable(serial_share EXCLUDE_FROM_ALL serial_share.c)
target_link_libraries(serial_share PRIVATE arete_jobs arete_kernels)
