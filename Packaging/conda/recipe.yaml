# rattler-build build --recipe Packaging/conda --channel conda-forge
package:
  name: arete
  version: 0.1.0

source:
  path: ../..

build:
  script:
    # OpenGL's headers do not install beside the X11 libraries of ParaView 5, whose Qt expects
    # them in the system.
    - if: match(paraview, "<6")
      then:
        - cp -a "$BUILD_PREFIX"/include/{GL,KHR} "$CONDA_BUILD_SYSROOT/usr/include"
        - cp -a "$BUILD_PREFIX"/lib/lib{GL,OpenGL}*.so* "$CONDA_BUILD_SYSROOT/usr/lib64"
    - >-
      cmake -S . -B build-conda -G Ninja $CMAKE_ARGS -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_BUILD_TYPE=Release -DPython3_EXECUTABLE="$PREFIX/bin/python"
      -DARETE_BUILD_TESTING=OFF -DARETE_USE_CUDA=OFF
    - cmake --build build-conda --parallel "$CPU_COUNT"
    - for part in plugin library manual; do cmake --install build-conda --component $part; done

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake
    - libgomp
    - libxslt
    - ninja
    - if: match(paraview, "<6")
      then: [libgl-devel, libopengl-devel]
  # ParaView's CMake package looks for the headers of what it was built with.
  host:
    - paraview ${{ paraview }}.*
    - eigen
    - expat
    - libgomp
    - python
    - zlib
    - if: match(paraview, ">=6")
      then: [libgl-devel, liblzma-devel]
      else: [cli11]
  run:
    # A plugin loads only into the minor version that it was built against.
    - ${{ pin_compatible('paraview', lower_bound='x.x', upper_bound='x.x') }}
    - numpy

tests:
  # Without a path to the plugin. Each of a box's six faces touches four others.
  - script:
      - >-
        pvpython -c "from paraview.simple import *;
        assert BoxIntersections(Box()).FieldData['NumberOfPairs'].GetRange()[0] == 12"

about:
  summary: A ParaView plugin for ridges, harmonic maps, elasticity and intersections
  license: BSD-3-Clause
  license_file: LICENSE
