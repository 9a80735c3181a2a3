<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="ElasticDeformation" label="Elastic Deformation"
      class="vtkAreteElasticDeformation">
      <Documentation short_help="Displacement and stress of a scan, a surface or a mesh.">
        Solves for a deformation, a motion, natural frequencies or buckling, with the supports and
        loads of the Boundary Condition filters upstream. Any consistent units will do.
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
        <InputArrayDomain name="vectors" attribute_type="any-except-field" number_of_components="3" optional="1"/>
        <Documentation>
          An image, a closed surface or a finite-element mesh, from a Boundary Condition.
        </Documentation>
      </InputProperty>
      @Domain@
      @Material@
      @Temperature@
      @Analysis@
      <DoubleVectorProperty name="DisplacementScale" label="Displacement Scale" command="SetDisplacementScale"
        number_of_elements="1" default_values="1">
        <Documentation>
          Points move by this many times their displacement; 0 leaves them in place. A scan's own
          points never move, but its Elements and its solid in the view do. Unit: none.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="CompositeDecorator">
            <Expression type="or">
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="ExaggerateDisplacement" values="0"/>
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="Analysis" values="0" inverse="1"/>
            </Expression>
          </PropertyWidgetDecorator>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="ExaggerateDisplacement" label="Exaggerate Displacement"
        command="SetExaggerateDisplacement" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          Chooses the Displacement Scale at which the largest displacement is a tenth of the solid's
          diagonal. The arrays keep their true values.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Analysis" values="0"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="SubdivideSurface" label="Subdivide Surface" command="SetSubdivideSurface"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Splits long triangles of a closed surface, so that the bend and the stress show.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="CompositeDecorator">
            <Expression type="or">
              @MayBeClosed@
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="SubdivideSurface" values="1" inverse="1"/>
            </Expression>
          </PropertyWidgetDecorator>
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
        <Property name="ExaggerateDisplacement"/>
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
          Before, and after, each coarse correction; 0 is automatic. Unit: steps.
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
          The relative residual |b - Ax| / |b| at which the solve stops. Unit: none.
        </Documentation>
      </DoubleVectorProperty>
      @Solver@
      @Execution@
      <OutputPort name="Deformed" index="0"/>
      <OutputPort name="Elements" index="1"/>
      <OutputPort name="Convergence" index="2"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <InitializationHelper class="vtkSMAreteStressColoring"/>
        <RepresentationType view="RenderView" type="Elastic Solid" port="0"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
