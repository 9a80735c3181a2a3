file(STRINGS "${PROJECT_SOURCE_DIR}/Kernels/include/arete/core.h" Automatic REGEX "define ARETE_AUTOMATIC")
string(REGEX REPLACE ".*\\((.*)\\)" "\\1" Automatic "${Automatic}")

# Each part is pasted in where @NAME@ stands: in a filter, or in a later part.
foreach(part
    Visibility/IfCubes Visibility/IfNoPreset
    Visibility/MayBeClosed Visibility/MayBeFlat Visibility/MayHaveCells
    Visibility/MayBeMesh Visibility/MayBeScan Shared/AutomaticThreshold
    Elasticity/Scan Elasticity/Moduli Elasticity/Analysis Elasticity/Domain Elasticity/Material
    Elasticity/Temperature Elasticity/AsElasticSolid
    Shared/Execution Shared/Solver)
  set(path "${CMAKE_CURRENT_SOURCE_DIR}/${part}.xml")
  get_filename_component(name ${part} NAME)
  file(READ "${path}" text)
  string(CONFIGURE "${text}" ${name} @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${path}")
endforeach()

set(descriptions)
foreach(filter BoundaryCondition BoxIntersections DimensionAwareRidges ElasticDeformation
    EffectiveStiffness HarmonicParameterization MedialAxis MeshIntersections SkeletonTree)
  configure_file(${filter}.xml ${filter}.xml @ONLY)
  list(APPEND descriptions "${CMAKE_CURRENT_BINARY_DIR}/${filter}.xml")
endforeach()

configure_file(Elasticity/Representation.xml Representation.xml @ONLY)

paraview_add_plugin(Arete
  VERSION "${PROJECT_VERSION}"
  MODULES Arete::Filters Arete::Proxies
  MODULE_FILES "${PROJECT_SOURCE_DIR}/Filters/vtk.module" "${CMAKE_CURRENT_SOURCE_DIR}/Proxies/vtk.module"
  SERVER_MANAGER_XML ${descriptions} "${CMAKE_CURRENT_BINARY_DIR}/Representation.xml"
    "${CMAKE_CURRENT_SOURCE_DIR}/Writers/Swc.xml")

# ParaView makes the help pages from the XML, and embeds them as bytes, without linking Qt.
# Version 5.11 forgets to remake them when the XML changes.
if(TARGET Arete_doc AND ParaView_VERSION MATCHES "^5\\.11")
  foreach(made Arete_doc.xslt Arete.qch)
    add_custom_command(OUTPUT "${CMAKE_CURRENT_BINARY_DIR}/paraview_help/${made}"
      APPEND DEPENDS ${descriptions})
  endforeach()
endif()
