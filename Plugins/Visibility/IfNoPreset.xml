<PropertyWidgetDecorator type="CompositeDecorator">
  <Expression type="or">
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="Material" values="0"/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ModulusSource" values="0" inverse="1"/>
  </Expression>
</PropertyWidgetDecorator>
