<DoubleVectorProperty name="TemperatureChange" label="Temperature Change"
  command="SetTemperatureChange" number_of_elements="1" default_values="0">
  <Documentation>
    How much warmer the whole solid is than when it has no stress. Unit: degrees, which are kelvins
    for a Material.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="TemperatureArray" values="(none) None" index="4"/>
  </Hints>
</DoubleVectorProperty>
<StringVectorProperty name="TemperatureArray" label="Temperature Array" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2"
  default_values="4;0;0;0;(none)" default_values_delimiter=";">
  <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </AreteArrayListDomain>
  <Documentation>
    An array that replaces Temperature Change. That of a closed surface is continued inward as
    steady heat would flow. Unit: degrees.
  </Documentation>
  <Hints>
    <NoDefault/>
  </Hints>
</StringVectorProperty>
<DoubleVectorProperty name="ThermalExpansion" label="Thermal Expansion" command="AddThermalExpansion"
  clean_command="ClearThermalExpansions" repeat_command="1" number_of_elements_per_command="1"
  number_of_elements="1" default_values="0">
  <Documentation>
    One value for all materials, or one for each row of Material Table. With 0, a Material has its
    own. Unit: strain per degree.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="TemperatureChange" values="0" inverse="1"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="TemperatureArray" values="(none) None" index="4" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</DoubleVectorProperty>
<PropertyGroup label="Temperature">
  <Property name="TemperatureChange"/>
  <Property name="TemperatureArray"/>
  <Property name="ThermalExpansion"/>
</PropertyGroup>
