# Installs libarete with its headers, a CMake package and a pkg-config file. All can be moved.
include(CMakePackageConfigHelpers)

# Hidden visibility does not reach what the CUDA runtime and C++ templates bring.
set(exports "${PROJECT_SOURCE_DIR}/CMake/exports.map")
target_link_options(arete PRIVATE "LINKER:--version-script=${exports}" LINKER:--no-undefined)
set_target_properties(arete PROPERTIES LINK_DEPENDS "${exports}")

install(TARGETS arete EXPORT Arete COMPONENT library INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY Kernels/include/arete TYPE INCLUDE COMPONENT library)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Arete")
install(EXPORT Arete NAMESPACE Arete:: FILE AreteConfig.cmake DESTINATION "${package_dir}" COMPONENT library)
write_basic_package_version_file(CMake/AreteConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/CMake/AreteConfigVersion.cmake"
  DESTINATION "${package_dir}" COMPONENT library)

file(RELATIVE_PATH headers_from_pc "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(CMake/arete.pc.in CMake/arete.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/CMake/arete.pc"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT library)

# The terms of this very binary.
file(READ LICENSE terms)
if(ARETE_HAS_CHOLMOD)
  string(APPEND terms "
This build links CHOLMOD, whose supernodal module is under the GNU General Public License, version 2
or later. Whoever distributes this build must do so under those terms, with its source.
")
endif()
if(ARETE_HAS_CUDA)
  string(APPEND terms "
This build contains NVIDIA's CUDA runtime, which is under the licence of the CUDA Toolkit.
")
endif()
file(WRITE "${PROJECT_BINARY_DIR}/CMake/copyright" "${terms}")
install(FILES "${PROJECT_BINARY_DIR}/CMake/copyright" TYPE DOC COMPONENT library)
