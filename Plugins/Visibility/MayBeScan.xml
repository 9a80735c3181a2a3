<PropertyWidgetDecorator type="CompositeDecorator">
  <Expression type="or">
    <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
      name="vtkPolyData" exclude="1"/>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="AutomaticThreshold" values="0"/>
  </Expression>
</PropertyWidgetDecorator>
