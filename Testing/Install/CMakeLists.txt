# Without PV_PLUGIN_PATH: only what the packages hold may load.
add_test(NAME install.packages
  COMMAND "${PROJECT_SOURCE_DIR}/.ci/with-display" "${ARETE_PVPYTHON}" --no-mpi
    "${PROJECT_SOURCE_DIR}/Testing/Support/run_pytest.py" "${CMAKE_CURRENT_SOURCE_DIR}/test_packages.py")
set_tests_properties(install.packages PROPERTIES LABELS install TIMEOUT 600
  ENVIRONMENT "PV_PLUGIN_PATH=;ARETE_BUILD_DIR=${PROJECT_BINARY_DIR};ARETE_PVPYTHON=${ARETE_PVPYTHON};${single_rank};${share_cores};CUDA_VISIBLE_DEVICES=-1")
