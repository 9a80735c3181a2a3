<ServerManagerConfiguration>
  <ProxyGroup name="representations">
    <RepresentationProxy name="AreteSolidRepresentation" class="vtkAreteSolidRepresentation"
      processes="client|renderserver|dataserver"
      base_proxygroup="representations" base_proxyname="SurfaceRepresentation"/>
    <Extension name="GeometryRepresentation">@AsElasticSolid@</Extension>
    <Extension name="UnstructuredGridRepresentation">@AsElasticSolid@</Extension>
    <Extension name="StructuredGridRepresentation">@AsElasticSolid@</Extension>
    <Extension name="UniformGridRepresentation">@AsElasticSolid@</Extension>
    <Extension name="AMRRepresentation">@AsElasticSolid@</Extension>
  </ProxyGroup>
  <!-- What that representation draws, as data. It is in no menu. -->
  <ProxyGroup name="internal_filters">
    <SourceProxy name="AreteSolidDrawing" class="vtkAreteSolidDrawing">
      <InputProperty name="Input" command="SetInputConnection"/>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
