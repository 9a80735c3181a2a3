vtk_module_add_module(Arete::Filters
  CLASSES
    vtkAreteAlgorithm
    vtkAreteBoundaryCondition
    vtkAreteBoxIntersections
    vtkAreteDimensionAwareRidges
    vtkAreteElasticDeformation
    vtkAreteHarmonicParameterization
    vtkAreteMedialAxis
  SOURCES
    Adapters/Conditions.cxx
    Adapters/Images.cxx
    Adapters/Inputs.cxx
    Adapters/Outputs.cxx
    Adapters/RegionPreview.cxx
    Adapters/Skeletons.cxx)
vtk_module_link(Arete::Filters PRIVATE arete_kernels arete_warnings)
