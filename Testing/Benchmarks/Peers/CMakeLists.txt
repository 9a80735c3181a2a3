enable_language(CXX)
find_package(MPI REQUIRED COMPONENTS C)
find_path(HYPRE_INCLUDE_DIR HYPRE.h PATH_SUFFIXES hypre REQUIRED)
find_library(HYPRE_LIBRARY HYPRE REQUIRED)
find_library(TEEM_LIBRARY teem REQUIRED)
find_library(TBB_LIBRARY tbb REQUIRED)

add_executable(peer_teem teem_ridges.c)
target_link_libraries(peer_teem PRIVATE ${TEEM_LIBRARY} m)

add_executable(peer_hypre hypre_elasticity.c)
target_include_directories(peer_hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
target_link_libraries(peer_hypre PRIVATE ${HYPRE_LIBRARY} MPI::MPI_C m)

add_executable(peer_cgal cgal_boxes.cxx)
target_compile_definitions(peer_cgal PRIVATE CGAL_LINKED_WITH_TBB)
target_link_libraries(peer_cgal PRIVATE ${TBB_LIBRARY} gmp mpfr)

foreach(peer peer_teem peer_hypre peer_cgal)
  target_compile_options(${peer} PRIVATE -O3)
  target_link_libraries(${peer} PRIVATE arete_warnings)
endforeach()
