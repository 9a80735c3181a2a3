vtk_module_add_module(Arete::Proxies
  CLASSES vtkSMAreteAutomaticDomain vtkSMAretePlacementDomain vtkSMAreteThresholdDomain
    vtkSMAreteArrayListDomain
    vtkSMAreteStressColoring vtkSMAreteWidgetPlacement vtkAreteSolidRepresentation)
vtk_module_include(Arete::Proxies PRIVATE "${PROJECT_SOURCE_DIR}/Kernels/include")
vtk_module_link(Arete::Proxies PRIVATE arete_warnings)
