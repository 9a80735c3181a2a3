<Expression type="or">
  <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
    name="vtkCompositeDataSet"/>
  <Expression type="and">
    <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
      name="vtkImageData" exclude="1"/>
    @MayHaveCells@
  </Expression>
</Expression>
