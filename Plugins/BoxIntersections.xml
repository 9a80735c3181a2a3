<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="BoxIntersections" label="Box Intersections"
      class="vtkAreteBoxIntersections">
      <Documentation short_help="Finds all pairs of boxes that intersect.">
        Finds, exactly, all intersecting pairs among cubes at the points or among the bounding
        boxes of the cells. The first output is the input with IntersectionCount; the second lists
        the pairs.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type" composite_data_supported="0">
          <DataType value="vtkDataSet"/>
        </DataTypeDomain>
        <InputArrayDomain name="arrays" attribute_type="point" number_of_components="1" optional="1"/>
        <Documentation>
          Points or cells.
        </Documentation>
      </InputProperty>
      <IntVectorProperty name="Boxes" label="Boxes" command="SetBoxes"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Cubes at Points"/>
          <Entry value="3" text="Cell Bounds"/>
        </EnumerationDomain>
        <Documentation>
          What the boxes are. Automatic takes cubes for a point cloud, and cell bounds for
          anything with other cells than vertices.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="EdgeLength" label="Edge Length" command="SetEdgeLength"
        number_of_elements="1" default_values="1">
        <BoundsDomain name="bounds" mode="scaled_extent" scale_factor="0.01">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </BoundsDomain>
        <Documentation>
          The edge of each cube, in world units.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Boxes" values="0 1"/>
        </Hints>
      </DoubleVectorProperty>
      <StringVectorProperty name="EdgeLengthArray" label="Edge Length Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;None" default_values_delimiter=";">
        <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="arrays"
          none_string="None">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </ArrayListDomain>
        <Documentation>
          A point array with the edge of each cube, in world units. It replaces Edge Length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Boxes" values="0 1"/>
        </Hints>
      </StringVectorProperty>
      <DoubleVectorProperty name="Padding" label="Padding" command="SetPadding"
        number_of_elements="1" default_values="0">
        <Documentation>
          Moves every side of every box outward, in world units.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="Touching" label="Touching" command="SetTouching"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Boxes that share only a face, an edge or a corner count as intersecting.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="ListPairs" label="List Pairs" command="SetListPairs"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Off counts the pairs without listing them, in memory that does not grow with their
          number.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="MaximumPairs" label="Maximum Pairs" command="SetMaximumPairs"
        number_of_elements="1" default_values="1e8" panel_visibility="advanced">
        <Documentation>
          A longer list is refused. Each pair takes 24 bytes while the filter runs.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ListPairs" values="1"/>
        </Hints>
      </DoubleVectorProperty>
      @Execution@
      <OutputPort name="Output" index="0"/>
      <OutputPort name="Pairs" index="1"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
