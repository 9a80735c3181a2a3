<Expression type="or">
  <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
    property="InputSize" values="0 -1" index="0"/>
  <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
    property="InputSize" values="0 -1" index="1"/>
  <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
    property="InputSize" values="0 -1" index="2"/>
</Expression>
