<!-- Flat polygons are a mesh, and others a closed surface, but both have one data type. A
  property that hides by this guess shows again while it differs from its default. -->
<DoubleVectorProperty name="InputSize" label="Input Size" number_of_elements="3"
  default_values="-1 -1 -1" panel_visibility="never">
  <BoundsDomain name="bounds" mode="component_magnitude" default_mode="max">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </BoundsDomain>
  <Documentation>
    Tells the panel whether the input is flat, and has no effect on the result; -1 is
    unknown. Unit: world length.
  </Documentation>
</DoubleVectorProperty>
<StringVectorProperty name="Scalars" label="Scalars" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2"
  default_values="0;0;0;0;(automatic)" default_values_delimiter=";">
  <ArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars"
    none_string="(automatic)">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </ArrayListDomain>
  <Documentation>
    The array that tells the solid from the background.
    Automatic takes the active scalars, or else the first array.
  </Documentation>
  <Hints>
    @MayBeScan@
  </Hints>
</StringVectorProperty>
@AutomaticThreshold@
<DoubleVectorProperty name="Threshold" label="Threshold" command="SetThreshold"
  number_of_elements="1" default_values="@Automatic@">
  <AreteThresholdDomain name="range">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
      <Property name="Scalars" function="ArraySelection"/>
    </RequiredProperties>
  </AreteThresholdDomain>
  <AreteAutomaticDomain name="automatic">
    <RequiredProperties>
      <Property name="AutomaticThreshold" function="Switch"/>
    </RequiredProperties>
  </AreteAutomaticDomain>
  <Documentation>
    Each sample of this value or more is one element. Unit: that of Scalars.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="AutomaticThreshold" values="0"/>
    <NoDefault/>
  </Hints>
</DoubleVectorProperty>
<DoubleVectorProperty name="ThresholdOfImagesOnly" label="Threshold Of Images Only"
  command="SetThresholdOfImagesOnly" number_of_elements="1" default_values="@Automatic@"
  panel_visibility="never">
  <Documentation>
    The Threshold of a state from version 0.1, which makes no scan of a mesh. Unit: that of Scalars.
  </Documentation>
</DoubleVectorProperty>
<IntVectorProperty name="Resolution" label="Resolution" command="SetResolution"
  number_of_elements="1" default_values="0">
  <Documentation>
    0 refines cells that follow the true surface until Error Tolerance is met. Any other number
    is that of the voxels along the longest side of the closed surface. Unit: elements.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        @MayBeClosed@
        <Expression type="and">
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkPolyData"/>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Resolution" values="0" inverse="1"/>
        </Expression>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</IntVectorProperty>
<DoubleVectorProperty name="ErrorTolerance" label="Error Tolerance" command="SetErrorTolerance"
  number_of_elements="1" default_values="0.03">
  <Documentation>
    The cells are refined until the estimated error of the deflection is below this. Unit: a share.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="and">
        @MayBeClosed@
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Resolution" values="0"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</DoubleVectorProperty>
<IntVectorProperty name="Refinements" label="Refinements" command="SetRefinements"
  number_of_elements="1" default_values="0">
  <Documentation>
    How often every cell is split into four or eight. Unit: times.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        @MayBeMesh@
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Refinements" values="0" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="ElementOrder" label="Element Order" command="SetElementOrder"
  number_of_elements="1" default_values="2">
  <EnumerationDomain name="enum">
    <Entry value="2" text="Automatic"/>
    <Entry value="0" text="As Input"/>
    <Entry value="1" text="Quadratic"/>
  </EnumerationDomain>
  <Documentation>
    Linear cells are too stiff in bending. Quadratic gives them nodes on their edges, and
    Automatic does so wherever they would lock.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        @MayBeMesh@
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="ElementOrder" values="2" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="PlaneModel" label="Plane Model" command="SetPlaneModel"
  number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Plane Stress"/>
    <Entry value="1" text="Plane Strain"/>
  </EnumerationDomain>
  <Documentation>
    A flat mesh is one unit thick: a thin plate (stress), or a slice of a long body (strain).
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        <Expression type="and">
          @MayBeMesh@
          @MayBeFlat@
        </Expression>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="PlaneModel" values="0" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</IntVectorProperty>
<PropertyGroup label="Domain">
  <Property name="Scalars"/>
  <Property name="AutomaticThreshold"/>
  <Property name="Threshold"/>
  <Property name="Resolution"/>
  <Property name="ErrorTolerance"/>
  <Property name="Refinements"/>
  <Property name="ElementOrder"/>
  <Property name="PlaneModel"/>
</PropertyGroup>
