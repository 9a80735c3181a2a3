add_subdirectory(Kernels)
if(NOT ARETE_BUILD_PLUGIN)
  return()
endif()

# Keeps Open MPI from starting a daemon, should a module call MPI_Init.
set(single_rank OMPI_MCA_btl=self OMPI_MCA_pml=ob1 OMPI_MCA_ess_singleton_isolated=1)

# Tests run side by side, and threads that spin would starve each other.
set(share_cores OMP_WAIT_POLICY=passive)

# One ctest test for each pytest file, run by pvpython with the plugin loaded.
function(add_python_tests folder label)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/test_*.py)
  foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    string(REPLACE "test_" "${label}." name ${name})
    add_test(NAME ${name}
      COMMAND ${ARGN} "${ARETE_PVPYTHON}" --no-mpi
        "${PROJECT_SOURCE_DIR}/Testing/Support/run_pytest.py" ${file})
    set_tests_properties(${name} PROPERTIES
      LABELS ${label} TIMEOUT 900 SKIP_RETURN_CODE 77
      ENVIRONMENT "PV_PLUGIN_PATH=${arete_plugin_dir};ARETE_BUILD_DIR=${PROJECT_BINARY_DIR};${single_rank};${share_cores};CUDA_VISIBLE_DEVICES=-1")
  endforeach()
endfunction()

add_python_tests(Pipelines pipeline)
# glibc counts the freed blocks of its per-thread cache as in use, which looks like a slow leak.
set_property(TEST pipeline.long_sessions APPEND PROPERTY ENVIRONMENT GLIBC_TUNABLES=glibc.malloc.tcache_count=0)
# By far the longest, so it starts first.
set_tests_properties(pipeline.stock_pipelines PROPERTIES COST 1000 TIMEOUT 2400)
add_python_tests(Images image "${PROJECT_SOURCE_DIR}/.ci/with-display")
add_python_tests(Manual manual "${PROJECT_SOURCE_DIR}/.ci/with-display")

add_subdirectory(Gui)
add_subdirectory(Install)
add_subdirectory(Ranks)
