<!-- Automatic takes cubes for a point cloud, in either input, unless only radii are chosen. -->
<PropertyWidgetDecorator type="CompositeDecorator">
  <Expression type="or">
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="Boxes" values="1"/>
    <Expression type="and">
      <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
        property="Boxes" values="0"/>
      <Expression type="or">
        <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
          name="vtkTable Structured" exclude="1"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="Other" values="null" inverse="1"/>
      </Expression>
      <Expression type="or">
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="RadiusArray" values="(none) None" index="4"/>
        <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
          property="EdgeLengthArray" values="(none) None" index="4" inverse="1"/>
      </Expression>
    </Expression>
  </Expression>
</PropertyWidgetDecorator>
