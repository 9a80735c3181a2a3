file(GLOB sources CONFIGURE_DEPENDS */*.cxx)
vtk_module_add_module(Arete::Filters
  CLASSES
    vtkAreteAlgorithm
    vtkAreteBoundaryCondition
    vtkAreteBoxIntersections
    vtkAreteDimensionAwareRidges
    vtkAreteElasticDeformation
    vtkAreteHarmonicParameterization
    vtkAreteMedialAxis
    vtkAreteMeshIntersections
    vtkAreteSolver
  SOURCES ${sources})
vtk_module_link(Arete::Filters PRIVATE arete_kernels arete_warnings)
