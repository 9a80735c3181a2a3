<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ElasticDeformation" label="Elastic Deformation"
      class="vtkAreteElasticDeformation">
      <Documentation short_help="Displacement and stress of a scan or a closed surface.">
        Solves linear, static elasticity on voxels, with the supports and loads of the Boundary
        Condition filters upstream. Any consistent units will do.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type" composite_data_supported="0">
          <DataType value="vtkImageData"/>
          <DataType value="vtkPolyData"/>
        </DataTypeDomain>
        <InputArrayDomain name="arrays" attribute_type="any" number_of_components="1" optional="1"/>
        <InputArrayDomain name="vectors" attribute_type="any" number_of_components="3" optional="1"/>
        <Documentation>
          An image or a closed surface, from a Boundary Condition.
        </Documentation>
      </InputProperty>
      <StringVectorProperty name="Scalars" label="Scalars" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="arrays">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The array that tells the solid from the background.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkImageData"/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="Threshold" label="Threshold" command="SetThreshold"
        number_of_elements="1" default_values="0.5">
        <ArrayRangeDomain name="range">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
            <Property name="Scalars" function="ArraySelection"/>
          </RequiredProperties>
        </ArrayRangeDomain>
        <Documentation>
          Each sample of this value or more is one element.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkImageData"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="Resolution" label="Resolution" command="SetResolution"
        number_of_elements="1" default_values="64">
        <Documentation>
          The number of elements along the longest side of the surface.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkPolyData"/>
        </Hints>
      </IntVectorProperty>
      <PropertyGroup label="Domain">
        <Property name="Scalars"/>
        <Property name="Threshold"/>
        <Property name="Resolution"/>
      </PropertyGroup>
      <IntVectorProperty name="ModulusSource" label="Modulus Source" command="SetModulusSource"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Constant"/>
          <Entry value="1" text="Array"/>
          <Entry value="2" text="Power Law"/>
        </EnumerationDomain>
        <Documentation>
          On an image, the modulus can differ from sample to sample.
        </Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="ModulusArray" label="Modulus Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="1;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="arrays" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The modulus, or the value of the power law. With none, Scalars.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="1 2"/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="PowerLaw" label="Power Law" command="SetPowerLaw"
        number_of_elements="3" default_values="1 1 0">
        <Documentation>
          a, b and c of E = a value^b + c.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="2"/>
        </Hints>
      </DoubleVectorProperty>
      <StringVectorProperty name="BodyForceArray" label="Body Force Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
        default_values="2;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="vectors" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          On an image: a force per volume, besides the weight.
        </Documentation>
        <Hints>
          <NoDefault/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="YoungsModulus" label="Youngs Modulus" command="SetYoungsModulus"
        number_of_elements="1" default_values="1">
        <Documentation>
          The stiffness, in force per area.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="0"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="PoissonRatio" label="Poisson Ratio" command="SetPoissonRatio"
        number_of_elements="1" default_values="0.3">
        <Documentation>
          The sideways contraction per stretch; above -1 and below 0.5.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Density" label="Density" command="SetDensity"
        number_of_elements="1" default_values="1">
        <Documentation>
          Mass per volume. It acts through Gravity only.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Gravity" label="Gravity" command="SetGravity"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          An acceleration, in length per time squared.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Material">
        <Property name="ModulusSource"/>
        <Property name="YoungsModulus"/>
        <Property name="ModulusArray"/>
        <Property name="PowerLaw"/>
        <Property name="PoissonRatio"/>
        <Property name="Density"/>
        <Property name="Gravity"/>
        <Property name="BodyForceArray"/>
      </PropertyGroup>
      <DoubleVectorProperty name="DisplacementScale" label="Displacement Scale" command="SetDisplacementScale"
        number_of_elements="1" default_values="1">
        <Documentation>
          Points move by this many times their displacement; 0 leaves them in place. An image is
          never moved, but its Elements are.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="ComputeElements" label="Compute Elements" command="SetComputeElements"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Fills the Elements output with the hexahedra and their results.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Output">
        <Property name="DisplacementScale"/>
        <Property name="ComputeElements"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Tolerance" label="Tolerance" command="SetTolerance"
        number_of_elements="1" default_values="1e-6" panel_visibility="advanced">
        <Documentation>
          The relative residual |b - Ax| / |b| at which the solve stops.
        </Documentation>
      </DoubleVectorProperty>
      @Solver@
      @Execution@
      <OutputPort name="Deformed" index="0"/>
      <OutputPort name="Elements" index="1"/>
      <OutputPort name="Convergence" index="2"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
