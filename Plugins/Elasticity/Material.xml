@Moduli@
<DoubleVectorProperty name="YieldStrength" label="Yield Strength" command="SetYieldStrength"
  number_of_elements="1" default_values="0">
  <Documentation>
    Adds SafetyFactor, which is this over VonMises; 0 for none. Unit: force per area.
  </Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="Gravity" label="Gravity" command="SetGravity"
  number_of_elements="3" default_values="0 0 0">
  <Documentation>
    The acceleration that gives the solid its weight, with Density. Unit: world length per
    time squared.
  </Documentation>
</DoubleVectorProperty>
<DoubleVectorProperty name="Density" label="Density" command="SetDensity"
  number_of_elements="1" default_values="1">
  <Documentation>
    Acts through Gravity, and in motion. Unit: mass per volume.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="0 1 2"/>
    @IfNoPreset@
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Analysis" values="1 2"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Gravity" values="0" index="0" inverse="1"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Gravity" values="0" index="1" inverse="1"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Gravity" values="0" index="2" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</DoubleVectorProperty>
<StringVectorProperty name="BodyForceArray" label="Body Force Array" command="SetInputArrayToProcess"
  number_of_elements="5" element_types="0 0 0 0 2" panel_visibility="advanced"
  default_values="2;0;0;0;(none)" default_values_delimiter=";">
  <AreteArrayListDomain name="array_list" input_domain_name="vectors" none_string="(none)">
    <RequiredProperties>
      <Property name="Input" function="Input"/>
    </RequiredProperties>
  </AreteArrayListDomain>
  <Documentation>
    A load on the whole solid, besides its weight. Unit: force per volume.
  </Documentation>
  <Hints>
    <NoDefault/>
    <PropertyWidgetDecorator type="CompositeDecorator">
      <Expression type="or">
        @MayHaveCells@
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="BodyForceArray" values="(none) None" index="4" inverse="1"/>
      </Expression>
    </PropertyWidgetDecorator>
  </Hints>
</StringVectorProperty>
<PropertyGroup label="Material">
  <Property name="ModulusSource"/>
  <Property name="Material"/>
  <Property name="Units"/>
  <Property name="YoungsModulus"/>
  <Property name="ModulusArray"/>
  <Property name="PowerLaw"/>
  <Property name="MaterialArray"/>
  <Property name="MaterialTable"/>
  <Property name="PoissonRatio"/>
  <Property name="YieldStrength"/>
  <Property name="Gravity"/>
  <Property name="Density"/>
  <Property name="BodyForceArray"/>
</PropertyGroup>
