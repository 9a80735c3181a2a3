<IntVectorProperty name="ModulusSource" label="Modulus Source" command="SetModulusSource"
  number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Constant"/>
    <Entry value="1" text="Array"/>
    <Entry value="2" text="Power Law"/>
    <Entry value="3" text="Table"/>
  </EnumerationDomain>
  <Documentation>
    Whether the material is the same everywhere, or differs from element to element.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        @MayHaveCells@
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="ModulusSource" values="0" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="Material" label="Material" command="SetMaterial"
  number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Custom"/>
    <Entry value="1" text="Steel"/>
    <Entry value="2" text="Aluminium"/>
    <Entry value="3" text="Stainless Steel"/>
    <Entry value="4" text="Titanium"/>
    <Entry value="5" text="Copper"/>
    <Entry value="6" text="ABS"/>
    <Entry value="7" text="PLA"/>
    <Entry value="8" text="Polycarbonate"/>
    <Entry value="9" text="Concrete"/>
  </EnumerationDomain>
  <Documentation>
    Typical values, in place of Young's Modulus, Poisson Ratio and Density.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="0"/>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="Units" label="Units" command="SetUnits"
  number_of_elements="1" default_values="0">
  <EnumerationDomain name="enum">
    <Entry value="0" text="mm N MPa"/>
    <Entry value="1" text="m N Pa"/>
    <Entry value="2" text="in lbf psi"/>
  </EnumerationDomain>
  <Documentation>
    The units of your coordinates, forces and stresses, in which the Material is given. Times are
    seconds, so gravity is 9810, 9.81 or 386.1.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="0"/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="Material" values="0" inverse="1"/>
  </Hints>
</IntVectorProperty>
<DoubleVectorProperty name="YoungsModulus" label="Young's Modulus" command="SetYoungsModulus"
  number_of_elements="1" default_values="1">
  <Documentation>
    The stiffness. Unit: force per area, such as MPa with mm and N.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="Material" values="0"/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="0"/>
  </Hints>
</DoubleVectorProperty>
<StringVectorProperty name="ModulusArray" label="Modulus Array" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2"
  default_values="1;0;0;0;(none)" default_values_delimiter=";">
  <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </AreteArrayListDomain>
  <Documentation>
    The modulus, or the value of the power law. With none, Scalars. Unit: force per area, for
    a modulus.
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
    a, b and c of E = a value^b + c. Unit: force per area for a and c, none for b.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="2"/>
  </Hints>
</DoubleVectorProperty>
<StringVectorProperty name="MaterialArray" label="Material Array" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2"
  default_values="3;0;0;0;(none)" default_values_delimiter=";">
  <AreteArrayListDomain name="array_list" input_domain_name="arrays" none_string="(none)">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </AreteArrayListDomain>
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
    Unit: force per area for the modulus, mass per volume for the density.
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
<DoubleVectorProperty name="PoissonRatio" label="Poisson Ratio" command="SetPoissonRatio"
  number_of_elements="1" default_values="0.3">
  <Documentation>
    The sideways contraction per stretch; above -1 and below 0.5. Unit: none.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="0 1 2"/>
    @IfNoPreset@
  </Hints>
</DoubleVectorProperty>
