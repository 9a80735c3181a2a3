<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="SkeletonTree" label="Skeleton Tree" class="vtkAreteSkeletonTree">
      <Documentation short_help="Centre lines as a tree from a root, and the path to a target.">
        Makes a tree of the curves that are connected to a root, with the distance, the branch order
        and the curvature of each point. Loops are broken at a neck, or else farthest from the root.
        The Path output leads from the root to a target. Save Data writes the tree as an SWC file.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkPointSet"/>
        </DataTypeDomain>
        <Documentation>
          The curves of Medial Axis or Dimension Aware Ridges, or any lines, in any number of blocks.
        </Documentation>
      </InputProperty>
      <DoubleVectorProperty name="Root" label="Root" command="SetRoot"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The tree starts at the vertex of a curve that is nearest to this. Unit: world length.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Root" panel_widget="InteractiveHandle">
        <Property name="Root" function="WorldPosition"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Target" label="Target" command="SetTarget"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The path ends at the vertex of the tree that is nearest to this. Unit: world length.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Target" panel_widget="InteractiveHandle">
        <Property name="Target" function="WorldPosition"/>
      </PropertyGroup>
      <DoubleVectorProperty name="MaximumGap" label="Maximum Gap" command="SetMaximumGap"
        number_of_elements="1" default_values="0">
        <Documentation>
          Pieces that come this close are joined at their nearest points. Those that stay apart from
          the root's are left out. Unit: world length.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Pieces">
        <Property name="MaximumGap"/>
      </PropertyGroup>
      @Execution@
      <OutputPort name="Tree" index="0"/>
      <OutputPort name="Path" index="1"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
