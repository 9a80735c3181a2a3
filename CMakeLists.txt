cmake_minimum_required(VERSION 3.20)
project(Arete VERSION 0.1.0 LANGUAGES C)

option(ARETE_BUILD_PLUGIN "Build the ParaView plugin; OFF builds the kernels alone" ON)
option(ARETE_BUILD_TESTING "Build the tests" ON)
option(ARETE_BUILD_PEERS "Build the programs that the benchmarks compare with" OFF)
option(ARETE_USE_CHOLMOD "Link CHOLMOD, where it is found, as the direct solver" ON)
option(ARETE_USE_CUDA "Build the CUDA backend, where the toolkit is found" ON)
option(ARETE_WERROR "Treat warnings as errors" OFF)
option(ARETE_SANITIZE "Build with AddressSanitizer and UBSan; for the kernels alone" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Libraries")
include(GNUInstallDirs)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

add_library(arete_warnings INTERFACE)
target_compile_options(arete_warnings INTERFACE
  -Wall -Wextra -Wshadow $<$<COMPILE_LANGUAGE:C>:-Wconversion -Wno-sign-conversion -Wmissing-prototypes>
  $<$<BOOL:${ARETE_WERROR}>:-Werror>)

if(ARETE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -O1 -g1 -fno-omit-frame-pointer)
  add_link_options(${sanitizers})
endif()

if(ARETE_USE_CUDA)
  find_package(CUDAToolkit 12 QUIET)
endif()
if(CUDAToolkit_FOUND)
  enable_language(CXX)
endif()
if(CUDAToolkit_FOUND AND NOT ARETE_SANITIZE)
  # This machine's card; or else PTX for the oldest, which the driver translates for any newer one.
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
    OUTPUT_VARIABLE cards ERROR_QUIET)
  execute_process(COMMAND "${CUDAToolkit_NVCC_EXECUTABLE}" --list-gpu-code OUTPUT_VARIABLE known)
  set(card 75-virtual)
  if(cards MATCHES "^([0-9]+)\\.([0-9])")
    set(found ${CMAKE_MATCH_1}${CMAKE_MATCH_2})
    if(found GREATER_EQUAL 75 AND known MATCHES "sm_${found}\n")
      set(card ${found})
    endif()
  endif()
  set(CMAKE_CUDA_ARCHITECTURES ${card} CACHE STRING "The cards to compile for")
  set(CMAKE_CUDA_COMPILER "${CUDAToolkit_NVCC_EXECUTABLE}")
  enable_language(CUDA)
  set(ARETE_HAS_CUDA ON)
endif()

add_subdirectory(Kernels)

if(ARETE_BUILD_PLUGIN)
  enable_language(CXX)
  set(CMAKE_CXX_STANDARD 17)
  find_package(ParaView QUIET)
  if(NOT ParaView_FOUND)
    message(FATAL_ERROR
      "ParaView's development files were not found. Run ./arete build, set ParaView_DIR, or build "
      "the kernels alone with -DARETE_BUILD_PLUGIN=OFF. ${ParaView_NOT_FOUND_MESSAGE}")
  endif()
  set(BUILD_SHARED_LIBS ON)
  paraview_plugin_scan(
    PLUGIN_FILES "${PROJECT_SOURCE_DIR}/Plugins/paraview.plugin"
    PROVIDES_PLUGINS plugins
    ENABLE_BY_DEFAULT ON)
  paraview_plugin_build(
    PLUGINS ${plugins}
    LIBRARY_SUBDIRECTORY "${PARAVIEW_PLUGIN_SUBDIR}"
    INSTALL_HEADERS OFF)

  # For the launcher and the tests: the programs of the ParaView that was built against.
  set(arete_plugin_dir "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${PARAVIEW_PLUGIN_SUBDIR}/Arete")
  find_program(ARETE_PVPYTHON pvpython HINTS "${ParaView_PREFIX_PATH}/bin" "${ParaView_DIR}/bin")
  get_filename_component(arete_program_dir "${ARETE_PVPYTHON}" DIRECTORY)
  file(GENERATE OUTPUT arete-paths.sh
    CONTENT "arete_plugin_dir='${arete_plugin_dir}'\narete_program_dir='${arete_program_dir}'\n")
endif()

if(CUDAToolkit_FOUND)
  include(Testing/Device/HostDevice.cmake)
  add_subdirectory(Testing/Device)
endif()

if(ARETE_BUILD_TESTING)
  enable_testing()
  add_subdirectory(Testing)
endif()

if(ARETE_BUILD_PEERS)
  add_subdirectory(Testing/Benchmarks/Peers)
endif()
