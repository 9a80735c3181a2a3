add_library(thread_ranks MODULE
  StrictCommunicator.cxx ThreadRanks.cxx "${PROJECT_SOURCE_DIR}/Filters/Common/Transport.cxx")
target_include_directories(thread_ranks PRIVATE
  "${PROJECT_SOURCE_DIR}/Filters" "${PROJECT_SOURCE_DIR}/Kernels/include")
target_link_libraries(thread_ranks PRIVATE VTK::ParallelCore VTK::CommonExecutionModel arete_warnings)

add_python_tests(. ranks)
set_property(TEST ranks.transport APPEND PROPERTY ENVIRONMENT "ARETE_PROGRAM_DIR=${arete_program_dir}")

# The same cases on real ranks. A case runs where it asks for as many ranks as there are.
option(ARETE_TEST_MPIEXEC "Also run the tests of several ranks under mpiexec" OFF)
if(ARETE_TEST_MPIEXEC)
  find_package(MPI REQUIRED)
  file(GLOB files CONFIGURE_DEPENDS test_*_pieces.py)
  foreach(count 2 3 4)
    add_test(NAME mpiexec.${count}
      COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${count} ${MPIEXEC_PREFLAGS}
        "${arete_program_dir}/pvbatch" --symmetric ${MPIEXEC_POSTFLAGS}
        "${PROJECT_SOURCE_DIR}/Testing/Support/run_pytest.py" ${files})
    set_tests_properties(mpiexec.${count} PROPERTIES LABELS mpiexec TIMEOUT 900 PROCESSORS ${count}
      ENVIRONMENT "PV_PLUGIN_PATH=${arete_plugin_dir};ARETE_REAL_RANKS=1")
  endforeach()
endif()
