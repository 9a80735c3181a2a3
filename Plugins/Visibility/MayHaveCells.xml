<!-- An image or a mesh: anything but a closed surface. -->
<Expression type="or">
  <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
    name="vtkPolyData" exclude="1"/>
  <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
    name="vtkCompositeDataSet"/>
  @MayBeFlat@
</Expression>
