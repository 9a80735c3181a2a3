<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="HarmonicParameterization" label="Harmonic Parameterization"
      class="vtkAreteHarmonicParameterization">
      <Documentation short_help="Gives a disk-shaped surface texture coordinates.">
        Maps a surface with one border onto a circle, as smoothly as possible. The first output is
        the surface with UV and its distortion; the second is the surface laid flat.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type" composite_data_supported="0">
          <DataType value="vtkPolyData"/>
        </DataTypeDomain>
        <Documentation>
          One piece with one border and no handles.
        </Documentation>
      </InputProperty>
      <IntVectorProperty name="Weights" label="Weights" command="SetWeights"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Cotangent"/>
        </EnumerationDomain>
        <Documentation>
          Cotangent weights distort angles least. Automatic uses them, and makes them positive if
          a triangle flips.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Boundary" label="Boundary" command="SetBoundary"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Circle"/>
        </EnumerationDomain>
        <Documentation>
          The shape that the border is spread over, by arc length.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Cuts" label="Cuts" command="SetCuts"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Topology Only"/>
        </EnumerationDomain>
        <Documentation>
          This version cuts nothing. Automatic warns when more than 5 % of the surface shrinks so
          much that it needs cuts.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
        number_of_elements="1" default_values="1e-8" panel_visibility="advanced">
        <Documentation>
          The relative residual |b - Ax| / |b| at which the solve stops.
        </Documentation>
      </DoubleVectorProperty>
      @Solver@
      @Execution@
      <OutputPort name="Surface" index="0"/>
      <OutputPort name="Flattened" index="1"/>
      <OutputPort name="Convergence" index="2"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
