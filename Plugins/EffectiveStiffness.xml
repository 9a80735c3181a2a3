<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="EffectiveStiffness" label="Effective Stiffness"
      class="vtkAreteEffectiveStiffness">
      <Documentation short_help="The stiffness of a scan of bone, a foam or a composite.">
        Strains a scan in six ways, and gives the stiffness of the uniform material that could stand
        for it: a 6 by 6 matrix, the engineering constants, and a surface whose distance from the
        origin is Young's modulus in each direction. Reset the camera to see it.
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
        <InputArrayDomain name="arrays" attribute_type="any-except-field" number_of_components="1" optional="1"/>
        <InputArrayDomain name="scalars" attribute_type="any-except-field" optional="1"/>
        <Documentation>
          An image, cut from the inside of the material.
        </Documentation>
      </InputProperty>
      @Scan@
      <IntVectorProperty name="Boundary" label="Boundary" command="SetBoundary"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Mixed"/>
          <Entry value="1" text="Periodic"/>
          <Entry value="2" text="Displacement"/>
        </EnumerationDomain>
        <Documentation>
          Mixed suits a scan, and Periodic a cell that repeats. With Displacement the faces follow
          the strain, which gives an upper bound.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Sample">
        <Property name="Scalars"/>
        <Property name="AutomaticThreshold"/>
        <Property name="Threshold"/>
        <Property name="Boundary"/>
      </PropertyGroup>
      @Moduli@
      <PropertyGroup label="Material">
        <Property name="ModulusSource"/>
        <Property name="Material"/>
        <Property name="Units"/>
        <Property name="YoungsModulus"/>
        <Property name="ModulusArray"/>
        <Property name="PowerLaw"/>
        <Property name="MaterialArray"/>
        <Property name="MaterialTable"/>
        <Property name="PoissonRatio"/>
      </PropertyGroup>
      <IntVectorProperty name="FitToSample" label="Fit To Sample" command="SetFitToSample"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Draws the surface in the middle of the sample and as large as that, to see both together.
          The array YoungsModulus keeps its true values.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Output">
        <Property name="FitToSample"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
        number_of_elements="1" default_values="1e-4" panel_visibility="advanced">
        <Documentation>
          The relative residual at which each strain's solve stops. It falls by itself where the
          sample is far softer than its parts. Unit: none.
        </Documentation>
      </DoubleVectorProperty>
      @Solver@
      @Execution@
      <OutputPort name="Surface" index="0"/>
      <OutputPort name="Table" index="1"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
