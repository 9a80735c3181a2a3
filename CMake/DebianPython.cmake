# Since Debian 13, the CMake files of ParaView and VTK name Python modules that the packages hold under
# other names, and find_package fails. Arete links none of them, and a file whose targets exist is skipped.
file(GLOB exports /usr/lib/*/cmake/paraview-*/ParaViewPython*-targets.cmake
  /usr/lib/*/cmake/paraview-*/vtk/VTKPython-targets.cmake /usr/lib/*/cmake/vtk-*/VTKPython-targets.cmake)
set(first_found "${ParaView_DIR}")
if(NOT first_found)
  # No version passes, so this lists the candidates in their order and loads none.
  find_package(ParaView 0 EXACT CONFIG QUIET)
  set(first_found "${ParaView_CONSIDERED_CONFIGS}")
endif()
if(first_found MATCHES "^(/usr)?/lib/")
  foreach(export ${exports})
    file(STRINGS "${export}" lines REGEX "^add_(library|executable)\\(")
    foreach(line ${lines})
      string(REGEX REPLACE "^[a-z_]+\\(([^ ]+) .*" "\\1" target "${line}")
      if(NOT TARGET ${target})
        add_library(${target} INTERFACE IMPORTED)
      endif()
    endforeach()
  endforeach()
endif()
