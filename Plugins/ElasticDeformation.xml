<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ElasticDeformation" label="Elastic Deformation"
      class="vtkAreteElasticDeformation">
      <Documentation short_help="Displacement and stress of a scan, a surface or a mesh.">
        Solves for a deformation or a motion, with the supports and loads of the Boundary
        Condition filters upstream. Any consistent units will do.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkDataSet"/>
        </DataTypeDomain>
        <InputArrayDomain name="arrays" attribute_type="any" number_of_components="1" optional="1"/>
        <InputArrayDomain name="vectors" attribute_type="any" number_of_components="3" optional="1"/>
        <Documentation>
          An image, a closed surface or a finite-element mesh, from a Boundary Condition.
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
        number_of_elements="1" default_values="none">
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
      <IntVectorProperty name="Refinements" label="Refinements" command="SetRefinements"
        number_of_elements="1" default_values="0">
        <Documentation>
          For a mesh: how often every cell is split into four or eight.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkImageData" exclude="1"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="ElementOrder" label="Element Order" command="SetElementOrder"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="As Input"/>
          <Entry value="1" text="Quadratic"/>
        </EnumerationDomain>
        <Documentation>
          For a mesh: Quadratic gives linear cells, which are too stiff in bending, nodes on their
          edges.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkImageData" exclude="1"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="PlaneModel" label="Plane Model" command="SetPlaneModel"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Plane Stress"/>
          <Entry value="1" text="Plane Strain"/>
        </EnumerationDomain>
        <Documentation>
          For a flat mesh, which is one unit thick: a thin plate (stress), or a slice of a long body
          (strain).
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkImageData" exclude="1"/>
        </Hints>
      </IntVectorProperty>
      <PropertyGroup label="Domain">
        <Property name="Scalars"/>
        <Property name="Threshold"/>
        <Property name="Resolution"/>
        <Property name="Refinements"/>
        <Property name="ElementOrder"/>
        <Property name="PlaneModel"/>
      </PropertyGroup>
      <IntVectorProperty name="ModulusSource" label="Modulus Source" command="SetModulusSource"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Constant"/>
          <Entry value="1" text="Array"/>
          <Entry value="2" text="Power Law"/>
          <Entry value="3" text="Table"/>
        </EnumerationDomain>
        <Documentation>
          On an image or a mesh, the material can differ from element to element.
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
      <StringVectorProperty name="MaterialArray" label="Material Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="3;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" input_domain_name="arrays" none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          The label of each sample or cell. With none, an image's Scalars, or the number of a
          mesh's block, from 0.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="3"/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="MaterialTable" label="Material Table" command="AddMaterial"
        clean_command="ClearMaterials" repeat_command="1" number_of_elements_per_command="4"
        number_of_elements="0">
        <Documentation>
          A row for each label: the label, Young's modulus, Poisson's ratio and the density.
        </Documentation>
        <Hints>
          <ShowComponentLabels>
            <ComponentLabel component="0" label="Label"/>
            <ComponentLabel component="1" label="Modulus"/>
            <ComponentLabel component="2" label="Poisson"/>
            <ComponentLabel component="3" label="Density"/>
          </ShowComponentLabels>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="3"/>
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
          On an image or a mesh: a force per volume, besides the weight.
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
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="0 1 2"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Density" label="Density" command="SetDensity"
        number_of_elements="1" default_values="1">
        <Documentation>
          Mass per volume. It acts through Gravity, and in motion.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ModulusSource" values="0 1 2"/>
        </Hints>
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
        <Property name="MaterialArray"/>
        <Property name="MaterialTable"/>
        <Property name="PoissonRatio"/>
        <Property name="Density"/>
        <Property name="Gravity"/>
        <Property name="BodyForceArray"/>
      </PropertyGroup>
      <IntVectorProperty name="Model" label="Model" command="SetModel"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Linear"/>
          <Entry value="1" text="Corotational"/>
        </EnumerationDomain>
        <Documentation>
          Corotational is right for large rotations, as long as strains stay small.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Analysis" label="Analysis" command="SetAnalysis"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Static"/>
          <Entry value="1" text="Dynamic"/>
        </EnumerationDomain>
        <Documentation>
          Dynamic starts from rest at time 0 and follows the animation.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="LoadSteps" label="Load Steps" command="SetLoadSteps"
        number_of_elements="1" default_values="1" panel_visibility="advanced">
        <Documentation>
          The steps in which loads and displacements rise to their values: of a static corotational
          solve, which adds more where it must, or of time.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Integrator" label="Integrator" command="SetIntegrator"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Implicit Euler"/>
          <Entry value="1" text="Newmark"/>
        </EnumerationDomain>
        <Documentation>
          Implicit Euler damps what a step cannot resolve. Newmark keeps the energy.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Analysis" values="1"/>
        </Hints>
      </IntVectorProperty>
      <DoubleVectorProperty name="TimeStep" label="Time Step" command="SetTimeStep"
        number_of_elements="1" default_values="0.01">
        <Documentation>
          The time from one frame to the next.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Analysis" values="1"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="NumberOfTimeSteps" label="Number Of Time Steps" command="SetNumberOfTimeSteps"
        number_of_elements="1" default_values="100">
        <Documentation>
          The frames after the one at rest.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Analysis" values="1"/>
        </Hints>
      </IntVectorProperty>
      <DoubleVectorProperty name="RayleighDamping" label="Rayleigh Damping" command="SetRayleighDamping"
        number_of_elements="2" default_values="0 0">
        <Documentation>
          The damping is the mass times the first (per time), plus the stiffness times the second (a
          time).
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Analysis" values="1"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="TimestepValues" repeatable="1" information_only="1">
        <TimeStepsInformationHelper/>
      </DoubleVectorProperty>
      <PropertyGroup label="Analysis">
        <Property name="Model"/>
        <Property name="Analysis"/>
        <Property name="LoadSteps"/>
        <Property name="Integrator"/>
        <Property name="TimeStep"/>
        <Property name="NumberOfTimeSteps"/>
        <Property name="RayleighDamping"/>
      </PropertyGroup>
      <DoubleVectorProperty name="DisplacementScale" label="Displacement Scale" command="SetDisplacementScale"
        number_of_elements="1" default_values="1">
        <Documentation>
          Points move by this many times their displacement; 0 leaves them in place. An image is
          never moved, but its Elements are.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="SubdivideSurface" label="Subdivide Surface" command="SetSubdivideSurface"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Splits long triangles of a closed surface to the size of the elements, so that the stress
          shows.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkPolyData"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="ComputeElements" label="Compute Elements" command="SetComputeElements"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Fills the Elements output with the finite elements and their results.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Output">
        <Property name="DisplacementScale"/>
        <Property name="SubdivideSurface"/>
        <Property name="ComputeElements"/>
      </PropertyGroup>
      <IntVectorProperty name="Solver" label="Solver" command="SetSolver"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Multigrid CG"/>
          <Entry value="2" text="Multigrid"/>
          <Entry value="3" text="CG"/>
          <Entry value="4" text="Block Jacobi CG"/>
          <Entry value="5" text="Block Multigrid BiCGStab"/>
          <Entry value="6" text="Direct"/>
        </EnumerationDomain>
        <Documentation>
          Automatic is the fastest. Block Multigrid BiCGStab is for refined, flat meshes of
          quadrilaterals.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Cycle" label="Cycle" command="SetCycle"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="V"/>
          <Entry value="1" text="F"/>
          <Entry value="2" text="W"/>
        </EnumerationDomain>
        <Documentation>
          F and W visit the coarse levels more often than V.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Solver" values="0 1 2 5"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="Smoother" label="Smoother" command="SetSmoother"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Chebyshev"/>
          <Entry value="2" text="Gauss-Seidel"/>
          <Entry value="3" text="Jacobi"/>
          <Entry value="4" text="ADI-TRIGS"/>
        </EnumerationDomain>
        <Documentation>
          Automatic is Chebyshev, or Jacobi on the patches of Block Multigrid BiCGStab. ADI-TRIGS is
          for such patches that are stretched.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Solver" values="0 1 2 5"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="SmoothingSteps" label="Smoothing Steps" command="SetSmoothingSteps"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <Documentation>
          Before, and after, each coarse correction; 0 is automatic.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Solver" values="0 1 2 5"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="Precision" label="Precision" command="SetPrecision"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Mixed"/>
          <Entry value="1" text="Double"/>
        </EnumerationDomain>
        <Documentation>
          Mixed uses float inside the preconditioner. It is faster, and the result is as accurate.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Solver" values="0 1 2 4 5"/>
        </Hints>
      </IntVectorProperty>
      <PropertyGroup label="Solver">
        <Property name="Solver"/>
        <Property name="Cycle"/>
        <Property name="Smoother"/>
        <Property name="SmoothingSteps"/>
        <Property name="Precision"/>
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
