# Properties that several filters share are written once, and pasted in where @NAME@ stands.
foreach(part Execution Solver)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/Shared/${part}.xml")
  file(READ "${path}" ${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endforeach()

# A property that takes its default from the data has default_values="none". With a number there,
# ParaView would replace that number even where a script has asked for it.
set(descriptions)
foreach(filter BoundaryCondition BoxIntersections DimensionAwareRidges ElasticDeformation
    HarmonicParameterization MedialAxis MeshIntersections)
  configure_file(${filter}.xml ${filter}.xml @ONLY)
  list(APPEND descriptions "${CMAKE_CURRENT_BINARY_DIR}/${filter}.xml")
endforeach()

paraview_add_plugin(Arete
  VERSION "${PROJECT_VERSION}"
  MODULES Arete::Filters
  MODULE_FILES "${PROJECT_SOURCE_DIR}/Filters/vtk.module"
  SERVER_MANAGER_XML ${descriptions})
