<Expression type="and">
  <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
    name="vtkImageData" exclude="1"/>
  <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
    property="InputSize" values="0" index="0" inverse="1"/>
  <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
    property="InputSize" values="0" index="1" inverse="1"/>
  <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
    property="InputSize" values="0" index="2" inverse="1"/>
</Expression>
