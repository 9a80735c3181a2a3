find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_LIBRARY)
  message(WARNING "cmocka was not found, so the kernel tests are skipped. Install libcmocka-dev.")
  add_test(NAME kernel.needs_cmocka COMMAND "${CMAKE_COMMAND}" -E echo "cmocka is missing")
  set_tests_properties(kernel.needs_cmocka PROPERTIES LABELS kernel SKIP_REGULAR_EXPRESSION missing)
  return()
endif()

find_package(OpenMP REQUIRED COMPONENTS C)
add_library(arete_test_support STATIC scenes.c kernel_runs.c random_inputs.c
  ../Benchmarks/reorder.c ../Benchmarks/triplets.c)
target_include_directories(arete_test_support PUBLIC
  "${PROJECT_SOURCE_DIR}/Kernels" "${PROJECT_SOURCE_DIR}/Kernels/include")
target_link_libraries(arete_test_support PUBLIC OpenMP::OpenMP_C arete_warnings ${CMOCKA_LIBRARY})

function(add_test_program program file kernels)
  add_executable(${program} ${file})
  target_link_libraries(${program} PRIVATE arete_test_support ${kernels})
  if(program MATCHES "every_kernel|ranks")
    target_link_options(${program} PRIVATE LINKER:--wrap=posix_memalign,--wrap=mmap)
  endif()
endfunction()

# Without AVX-512 the kernels fall back, and its tests would only repeat the others.
set(only_with_avx512 sh -c [[grep -qs avx512vl /proc/cpuinfo && exec "$0" || exit 77]])

file(GLOB files CONFIGURE_DEPENDS test_*.c)
foreach(file ${files})
  get_filename_component(program ${file} NAME_WE)
  string(REPLACE "test_" "kernel." name ${program})
  add_test_program(${program} ${file} arete_kernels)
  set(sets avx512 avx2 baseline)
  if(name MATCHES ranks)
    set(sets avx2)
  endif()
  foreach(isa ${sets})
    add_test(NAME ${name}.${isa} COMMAND ${only_with_${isa}} $<TARGET_FILE:${program}>)
    set_tests_properties(${name}.${isa} PROPERTIES SKIP_RETURN_CODE 77
      LABELS kernel TIMEOUT 600 ENVIRONMENT "ARETE_ISA=${isa};OMP_WAIT_POLICY=passive;CUDA_VISIBLE_DEVICES=-1")
  endforeach()
endforeach()
set_tests_properties(kernel.every_kernel.avx2 PROPERTIES COST 100)

if(NOT CUDAToolkit_FOUND)
  add_test(NAME cuda-host.needs_toolkit COMMAND "${CMAKE_COMMAND}" -E echo "Thrust is missing")
  set_tests_properties(cuda-host.needs_toolkit PROPERTIES LABELS cuda-host SKIP_REGULAR_EXPRESSION missing)
  return()
endif()

# The same tests, with Auto on the CUDA backend's own code.
add_host_device(shuffled CPP ${ARETE_DEVICE_SOURCES} ../Device/shuffled_runtime.cxx)
target_compile_definitions(arete_on_shuffled PUBLIC ARETE_SHUFFLED)
foreach(file ${files} ../Device/test_device.c)
  get_filename_component(program ${file} NAME_WE)
  string(REPLACE "test_" "cuda-host." name ${program})
  add_test_program(${program}_on_host ${file} arete_on_shuffled)
  add_test(NAME ${name} COMMAND ${program}_on_host)
  set_tests_properties(${name} PROPERTIES LABELS cuda-host TIMEOUT 600 ENVIRONMENT OMP_WAIT_POLICY=passive)
endforeach()

add_executable(gpu_check_on_host ../Device/gpu_check.c ../Device/solver_timings.c ../Device/host_peers.c)
target_link_libraries(gpu_check_on_host PRIVATE arete_on_shuffled arete_warnings)
add_test(NAME cuda-host.gpu_check COMMAND gpu_check_on_host 24)
set_tests_properties(cuda-host.gpu_check PROPERTIES LABELS cuda-host ENVIRONMENT OMP_WAIT_POLICY=passive)
