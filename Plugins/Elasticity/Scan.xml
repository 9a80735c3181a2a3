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
  <AreteArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="scalars"
    none_string="(automatic)">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </AreteArrayListDomain>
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
