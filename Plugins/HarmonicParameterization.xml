<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="HarmonicParameterization" label="Harmonic Parameterization"
      class="vtkAreteHarmonicParameterization">
      <Documentation short_help="Gives any surface texture coordinates.">
        Cuts a surface into charts and lays them flat in the unit square, without flips or overlap.
        The outputs are the surface with UV and its distortion, the surface laid flat, the solve's
        history, and a texture.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkDataSet"/>
          <DataType value="vtkHyperTreeGrid"/>
        </DataTypeDomain>
        <InputArrayDomain name="arrays" attribute_type="any-except-field" optional="1"/>
        <InputArrayDomain name="point_arrays" attribute_type="point" optional="1"/>
        <Documentation>
          A surface, or any data set, whose outer surface is used.
        </Documentation>
      </InputProperty>
      <IntVectorProperty name="Boundary" label="Boundary" command="SetBoundary"
        number_of_elements="1" default_values="3">
        <EnumerationDomain name="enum">
          <Entry value="3" text="Automatic"/>
          <Entry value="0" text="Circle"/>
          <Entry value="1" text="Square"/>
          <Entry value="2" text="Free"/>
        </EnumerationDomain>
        <Documentation>
          Automatic makes a closely packed atlas of low distortion. Circle and Square spread each
          chart's border over that shape. Free keeps angles.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Cuts" label="Cuts" command="SetCuts"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Topology Only"/>
        </EnumerationDomain>
        <Documentation>
          Topology Only cuts closed surfaces, tubes and handles open. Automatic also cuts where
          the map would be stretched too much, flip or overlap.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="MaximumStretch" label="Maximum Stretch" command="SetMaximumStretch"
        number_of_elements="1" default_values="1.05">
        <Documentation>
          With Automatic cuts, a chart is cut until its mean stretch is at most this. 1 is no
          distortion, and more gives fewer seams. Unit: none.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Boundary" values="3"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="Weights" label="Weights" command="SetWeights"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Cotangent"/>
          <Entry value="2" text="Intrinsic Delaunay"/>
          <Entry value="3" text="Mean Value"/>
          <Entry value="4" text="Uniform"/>
        </EnumerationDomain>
        <Documentation>
          Cotangent weights distort angles least, but can flip triangles. Automatic uses them,
          and changes them where they do. Mean Value and Uniform weights are always positive.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Boundary" values="3" inverse="1"/>
        </Hints>
      </IntVectorProperty>
      <DoubleVectorProperty name="ChartPadding" label="Chart Padding" command="SetChartPadding"
        number_of_elements="1" default_values="0.004" panel_visibility="advanced">
        <Documentation>
          The gap between charts, up to 0.25. Unit: a fraction of the texture's side.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="TrueSize" label="True Size" command="SetTrueSize"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Gives the Flattened output in the units of the data, as a flat pattern. UV stays as it is.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Map">
        <Property name="Boundary"/>
        <Property name="Cuts"/>
        <Property name="MaximumStretch"/>
        <Property name="Weights"/>
        <Property name="ChartPadding"/>
        <Property name="TrueSize"/>
      </PropertyGroup>
      <StringVectorProperty name="SeamArray" label="Seam Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="1;0;0;0;(none)" default_values_delimiter=";">
        <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AreteArrayListDomain>
        <Documentation>
          Your own seams. They run between points whose values are not 0, or between cells whose
          values differ.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <InputProperty name="Selection" label="Selection" command="SetInputConnection"
        port_index="1" panel_visibility="default">
        <DataTypeDomain name="input_type">
          <DataType value="vtkSelection"/>
        </DataTypeDomain>
        <Documentation>
          Your own seams. They run between selected points, or around selected cells.
        </Documentation>
        <Hints>
          <Optional/>
          <SelectionInput/>
        </Hints>
      </InputProperty>
      <StringVectorProperty name="PinArray" label="Pin Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="2;0;0;0;(none)" default_values_delimiter=";">
        <AreteArrayListDomain name="array_list" input_domain_name="point_arrays"
          none_string="(none)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AreteArrayListDomain>
        <Documentation>
          The u and v, from 0 to 1, at which points are held. A point with NaN or a negative
          number is free. Needs the Automatic boundary.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <PropertyGroup label="Seams and Pins">
        <Property name="SeamArray"/>
        <Property name="Selection"/>
        <Property name="PinArray"/>
      </PropertyGroup>
      <StringVectorProperty name="BakeArray" label="Bake Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;(none)" default_values_delimiter=";">
        <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AreteArrayListDomain>
        <Documentation>
          A point or cell array to draw into the Texture output. With none, that is a checker.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="TextureSize" label="Texture Size" command="SetTextureSize"
        number_of_elements="1" default_values="1024">
        <Documentation>
          The side of the Texture output. Unit: pixels.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Texture">
        <Property name="BakeArray"/>
        <Property name="TextureSize"/>
      </PropertyGroup>
      <IntVectorProperty name="Solver" label="Solver" command="SetSolver"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="CG"/>
          <Entry value="2" text="Jacobi CG"/>
          <Entry value="3" text="Multigrid CG"/>
          <Entry value="4" text="Direct"/>
        </EnumerationDomain>
        <Documentation>
          For the boundaries Circle, Square and Free. Automatic is Multigrid CG, the fastest. With
          Mean Value weights, CG stands for BiCGStab. Direct needs a build with CHOLMOD.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Reorder" label="Reorder" command="SetReorder"
        number_of_elements="1" default_values="1" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Renumbers the mesh internally, so that neighbours lie close in memory.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Solver">
        <Property name="Solver"/>
        <Property name="Reorder"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
        number_of_elements="1" default_values="1e-8" panel_visibility="advanced">
        <Documentation>
          The relative residual |b - Ax| / |b| at which the solve stops. Unit: none.
        </Documentation>
      </DoubleVectorProperty>
      @Solver@
      @Execution@
      <OutputPort name="Surface" index="0"/>
      <OutputPort name="Flattened" index="1"/>
      <OutputPort name="Convergence" index="2"/>
      <OutputPort name="Texture" index="3"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
        <View type="None" port="3"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
