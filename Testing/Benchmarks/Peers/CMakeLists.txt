enable_language(CXX)
find_package(MPI REQUIRED COMPONENTS C)
find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_path(CHOLMOD_INCLUDE_DIR cholmod.h PATH_SUFFIXES suitesparse REQUIRED)
find_library(CHOLMOD_LIBRARY cholmod REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)
find_library(TBB_LIBRARY tbb REQUIRED)

add_executable(peer_teem teem_ridges.c)
target_link_libraries(peer_teem PRIVATE ${TEEM_LIBRARY} m)

add_executable(peer_hypre hypre_elasticity.c)
add_executable(peer_hypre_system hypre_system.c)
foreach(peer peer_hypre peer_hypre_system)
  target_include_directories(${peer} SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  target_link_libraries(${peer} PRIVATE ${HYPRE_LIBRARY} MPI::MPI_C m)
endforeach()

add_executable(peer_cholmod cholmod_system.c)
target_include_directories(peer_cholmod SYSTEM PRIVATE ${CHOLMOD_INCLUDE_DIR})
target_link_libraries(peer_cholmod PRIVATE ${CHOLMOD_LIBRARY})

add_executable(sparse_kernels ../sparse_kernels.c ../reorder.c ../triplets.c)
target_include_directories(sparse_kernels PRIVATE "${PROJECT_SOURCE_DIR}/Kernels")
target_compile_options(sparse_kernels PRIVATE -fno-tree-vectorize)
target_link_libraries(sparse_kernels PRIVATE arete_kernels)

find_library(LAPACK_LIBRARY libopenblas.so.0 REQUIRED)
add_executable(dense_lu ../dense_lu.c)
target_include_directories(dense_lu PRIVATE "${PROJECT_SOURCE_DIR}/Kernels")
target_link_libraries(dense_lu PRIVATE arete_kernels ${LAPACK_LIBRARY})

add_executable(peer_cgal cgal_boxes.cxx)
add_executable(peer_cgal_meshes cgal_meshes.cxx)
add_executable(peer_cgal_triangle_pairs cgal_triangle_pairs.cxx)
foreach(peer peer_cgal peer_cgal_meshes peer_cgal_triangle_pairs)
  target_compile_definitions(${peer} PRIVATE CGAL_LINKED_WITH_TBB)
  # CGAL's interval arithmetic changes the rounding mode.
  target_compile_options(${peer} PRIVATE -frounding-math)
  target_link_libraries(${peer} PRIVATE ${TBB_LIBRARY} gmp mpfr)
endforeach()

foreach(peer peer_teem peer_hypre peer_hypre_system peer_cholmod peer_cgal peer_cgal_meshes
    sparse_kernels dense_lu)
  target_compile_options(${peer} PRIVATE -O3)
  target_link_libraries(${peer} PRIVATE arete_warnings)
endforeach()
