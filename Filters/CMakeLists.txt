file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cxx)
set(classes ${sources})
list(FILTER classes INCLUDE REGEX "/vtkArete")
list(FILTER sources EXCLUDE REGEX "/vtkArete")
list(TRANSFORM classes REPLACE "\\.cxx$" "")
vtk_module_add_module(Arete::Filters CLASSES ${classes} SOURCES ${sources})
vtk_module_link(Arete::Filters PRIVATE arete_kernels arete_warnings)

# The generated wrappers include a class's header without its folder.
foreach(class ${classes})
  get_filename_component(folder ${class} DIRECTORY)
  vtk_module_include(Arete::Filters PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/${folder}>")
endforeach()
