# Programs that ./arete gpu-check and ./arete bench build when they need them.
if(ARETE_HAS_CUDA AND TARGET CUDA::cusparse AND TARGET CUDA::cublas)
  add_executable(gpu_check EXCLUDE_FROM_ALL gpu_check.c solver_timings.c card_peers.c)
  target_include_directories(gpu_check PRIVATE "${PROJECT_SOURCE_DIR}/Kernels")
  target_link_libraries(gpu_check PRIVATE arete_kernels arete_warnings CUDA::cusparse CUDA::cublas)
endif()

if(ARETE_BUILD_PEERS)
  find_library(TBB_LIBRARY tbb REQUIRED)
  foreach(system CPP OMP TBB)
    add_host_device(${system} ${system}
      "${PROJECT_SOURCE_DIR}/Kernels/Intersection/BroadPhase/box_kernels.cu"
      "${PROJECT_SOURCE_DIR}/Kernels/Parallel/Device/radix_sort.cu" thrust_runtime.cxx)
    set_target_properties(arete_on_${system} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_executable(thrust_boxes_${system} EXCLUDE_FROM_ALL thrust_boxes.c)
    target_link_libraries(thrust_boxes_${system} PRIVATE arete_on_${system} arete_warnings ${TBB_LIBRARY})
  endforeach()
endif()
