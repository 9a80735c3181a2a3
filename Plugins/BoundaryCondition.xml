<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="BoundaryCondition" label="Boundary Condition"
      class="vtkAreteBoundaryCondition">
      <Documentation short_help="Adds one support or load for Elastic Deformation.">
        Attaches a support or a load to its input. Chain one for each, then apply Elastic
        Deformation. The view shows supports in blue, sliding ones in cyan,
        displacements in green and loads in red.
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
        <InputArrayDomain name="arrays" attribute_type="point" optional="1"/>
        <Documentation>
          An image, a closed surface or a finite-element mesh, with any earlier conditions.
        </Documentation>
      </InputProperty>
      <IntVectorProperty name="Type" label="Type" command="SetType"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Fixed"/>
          <Entry value="1" text="Displacement"/>
          <Entry value="2" text="Force"/>
          <Entry value="3" text="Traction"/>
          <Entry value="4" text="Pressure"/>
          <Entry value="5" text="Sliding"/>
          <Entry value="6" text="Moment"/>
          <Entry value="7" text="Bearing"/>
        </EnumerationDomain>
        <Documentation>
          Fixed and Displacement hold the nodes in the region. Force is a total, spread by area
          over the boundary in the region; Traction is a force per area. Sliding holds a face along
          its normal only. Moment twists or bends it. Bearing presses on the loaded half of a hole.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Vector" label="Vector" command="SetVector"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The displacement, the total force, the traction or the moment, along the world axes.
          Unit: world length, force, force per area, or force times length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Type" values="1 2 3 6 7"/>
          <PropertyWidgetDecorator type="CompositeDecorator">
            <Expression type="or">
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="ValueArray" values="(none) None" index="4"/>
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="Type" values="6 7"/>
            </Expression>
          </PropertyWidgetDecorator>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Pressure" label="Pressure" command="SetPressure"
        number_of_elements="1" default_values="0">
        <Documentation>
          Acts along the normal. Positive pushes inward. Unit: force per area.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Type" values="4"/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="ValueArray" values="(none) None" index="4"/>
        </Hints>
      </DoubleVectorProperty>
      <StringVectorProperty name="ValueArray" label="Value Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="1;0;0;0;(none)" default_values_delimiter=";">
        <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AreteArrayListDomain>
        <Documentation>
          A point array that replaces Vector or Pressure. Unit: that of the value that it replaces.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Type" values="1 2 3 4"/>
        </Hints>
      </StringVectorProperty>
      <IntVectorProperty name="Axes" label="Axes" command="SetAxes"
        number_of_elements="3" default_values="1 1 1">
        <Documentation>
          1 for each of X, Y and Z that is held, 0 for one that slides. Unit: none.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Type" values="0 1"/>
        </Hints>
      </IntVectorProperty>
      <PropertyGroup label="Condition">
        <Property name="Type"/>
        <Property name="Vector"/>
        <Property name="Pressure"/>
        <Property name="ValueArray"/>
        <Property name="Axes"/>
      </PropertyGroup>
      <IntVectorProperty name="Region" label="Region" command="SetRegion"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Side"/>
          <Entry value="1" text="Face"/>
          <Entry value="2" text="Box"/>
          <Entry value="3" text="Sphere"/>
          <Entry value="4" text="Cylinder"/>
          <Entry value="5" text="Plane"/>
          <Entry value="6" text="Selection"/>
          <Entry value="7" text="Array"/>
        </EnumerationDomain>
        <Documentation>
          Where the condition acts. Plane takes everything on its normal's side.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Side" label="Side" command="SetSide"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="X Min"/>
          <Entry value="1" text="X Max"/>
          <Entry value="2" text="Y Min"/>
          <Entry value="3" text="Y Max"/>
          <Entry value="4" text="Z Min"/>
          <Entry value="5" text="Z Max"/>
        </EnumerationDomain>
        <Documentation>
          The solid's outer faces at that end of its bounds.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="0"/>
        </Hints>
      </IntVectorProperty>
      <StringVectorProperty name="RegionArray" label="Region Array" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;(none)" default_values_delimiter=";">
        <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AreteArrayListDomain>
        <Documentation>
          A point array that is not 0 in the region.
        </Documentation>
        <Hints>
          <NoDefault/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="7"/>
        </Hints>
      </StringVectorProperty>
      <InputProperty name="Selection" label="Selection" command="SetInputConnection"
        port_index="1" panel_visibility="default">
        <DataTypeDomain name="input_type">
          <DataType value="vtkSelection"/>
        </DataTypeDomain>
        <Documentation>
          The points or cells that make the region.
        </Documentation>
        <Hints>
          <Optional/>
          <SelectionInput/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="6"/>
        </Hints>
      </InputProperty>
      <PropertyGroup label="Region">
        <Property name="Region"/>
        <Property name="Side"/>
        <Property name="RegionArray"/>
        <Property name="Selection"/>
      </PropertyGroup>
      <DoubleVectorProperty name="FacePoint" label="Face Point" command="SetFacePoint"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          A point on the face, or near it. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="1"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="FeatureAngle" label="Feature Angle" command="SetFeatureAngle"
        number_of_elements="1" default_values="30">
        <Documentation>
          The face ends at edges that are sharper than this. Unit: degrees.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="1"/>
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="StopAtFillets" label="Stop At Fillets" command="SetStopAtFillets"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          A flat face ends where a fillet begins. A curved face, such as a hole, stays whole, and
          ends where a flat one begins.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="1"/>
        </Hints>
      </IntVectorProperty>
      <DoubleVectorProperty name="BoxPosition" label="Box Position" command="SetBoxPosition"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The corner of the box. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="2"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="BoxRotation" label="Box Rotation" command="SetBoxRotation"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The turn of the box about its corner: about Y, then X, then Z. Unit: degrees.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="2"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="BoxLength" label="Box Length" command="SetBoxLength"
        number_of_elements="3" default_values="1 1 1">
        <Documentation>
          The edges of the box. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="2"/>
        </Hints>
      </DoubleVectorProperty>
      <!-- Without these two, the box widget measures from the input's bounds. -->
      <IntVectorProperty name="UseReferenceBounds" label="Use Reference Bounds"
        command="SetUseReferenceBounds" number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          The box is Reference Bounds, scaled by Box Length, turned and moved.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="ReferenceBounds" label="Reference Bounds"
        command="SetReferenceBounds" number_of_elements="6" default_values="0 1 0 1 0 1">
        <Documentation>
          The least and greatest X, Y and Z of the box before it is scaled, turned and moved.
          Unit: world length.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Center" label="Center" command="SetCenter"
        number_of_elements="3" default_values="@Automatic@ @Automatic@ @Automatic@">
        <AretePlacementDomain name="bounds" mode="normal" default_mode="mid">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AretePlacementDomain>
        <Documentation>
          The centre of the sphere or cylinder. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="3 4"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Radius" label="Radius" command="SetRadius"
        number_of_elements="1" default_values="@Automatic@">
        <AretePlacementDomain name="bounds" mode="scaled_extent" scale_factor="0.1">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AretePlacementDomain>
        <Documentation>
          The radius of the sphere or cylinder. It starts at 10 % of the input's size, and may be
          larger. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="3 4"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Axis" label="Axis" command="SetAxis"
        number_of_elements="3" default_values="0 0 1">
        <Documentation>
          The direction of the cylinder's axis. Unit: none.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="4"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Length" label="Length" command="SetLength"
        number_of_elements="1" default_values="@Automatic@">
        <AretePlacementDomain name="bounds" mode="scaled_extent" scale_factor="2">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AretePlacementDomain>
        <Documentation>
          The whole length of the cylinder. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="4"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Origin" label="Origin" command="SetOrigin"
        number_of_elements="3" default_values="@Automatic@ @Automatic@ @Automatic@">
        <AretePlacementDomain name="bounds" mode="normal" default_mode="mid">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AretePlacementDomain>
        <Documentation>
          A point on the plane. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="5"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Normal" label="Normal" command="SetNormal"
        number_of_elements="3" default_values="1 0 0">
        <Documentation>
          Points from the plane into the region. Unit: none.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="5"/>
        </Hints>
      </DoubleVectorProperty>
      <PropertyGroup label="Face" panel_widget="InteractiveHandle">
        <Property name="FacePoint" function="WorldPosition"/>
        <Property name="Input" function="Input"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="1"/>
        </Hints>
      </PropertyGroup>
      <PropertyGroup label="Box" panel_widget="InteractiveBox">
        <Property name="BoxPosition" function="Position"/>
        <Property name="BoxRotation" function="Rotation"/>
        <Property name="BoxLength" function="Scale"/>
        <Property name="UseReferenceBounds" function="UseReferenceBounds"/>
        <Property name="ReferenceBounds" function="ReferenceBounds"/>
        <Property name="Input" function="Input"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="2"/>
        </Hints>
      </PropertyGroup>
      <PropertyGroup label="Sphere or Cylinder" panel_widget="InteractiveSphere">
        <Property name="Center" function="Center"/>
        <Property name="Radius" function="Radius"/>
        <Property name="Input" function="Input"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="3 4"/>
        </Hints>
      </PropertyGroup>
      <PropertyGroup label="Plane" panel_widget="InteractivePlane">
        <Property name="Origin" function="Origin"/>
        <Property name="Normal" function="Normal"/>
        <Property name="Input" function="Input"/>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Region" values="5"/>
        </Hints>
      </PropertyGroup>
      <!-- The last group that names Input is drawn first. This one draws nothing. -->
      <PropertyGroup label="Input">
        <Property name="Input"/>
      </PropertyGroup>
      <OutputPort name="Output" index="0"/>
      <OutputPort name="Preview" index="1"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <InitializationHelper class="vtkSMAreteWidgetPlacement"/>
        <RepresentationType view="RenderView" type="Elastic Solid" port="0"/>
        <View type="None" port="1"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
