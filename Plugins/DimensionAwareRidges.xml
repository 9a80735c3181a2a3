<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="DimensionAwareRidges" label="Dimension Aware Ridges"
      class="vtkAreteDimensionAwareRidges">
      <Documentation short_help="Centre lines of tubes and mid-surfaces of sheets.">
        Extracts height ridges, as curves where the data is tube-like and as surfaces where it is
        sheet-like. The Segments output has a row for each branch and sheet.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <ProxyGroupDomain name="groups">
          <Group name="sources"/>
          <Group name="filters"/>
        </ProxyGroupDomain>
        <DataTypeDomain name="input_type">
          <DataType value="vtkDataSet"/>
          <DataType value="vtkHyperTreeGrid"/>
        </DataTypeDomain>
        <InputArrayDomain name="arrays" attribute_type="any-except-field"/>
        <Documentation>
          A 2D or 3D image, or a grid or a slice, which is resampled.
        </Documentation>
      </InputProperty>
      <StringVectorProperty name="Scalars" label="Scalars" command="SetInputArrayToProcess"
        number_of_elements="5" element_types="0 0 0 0 2"
        default_values="0;0;0;0;(automatic)" default_values_delimiter=";">
        <AreteArrayListDomain name="array_list" attribute_type="Scalars" input_domain_name="arrays"
          none_string="(automatic)">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
          </RequiredProperties>
        </AreteArrayListDomain>
        <Documentation>
          The array whose ridges are wanted. NaN and hidden samples are holes.
          Automatic takes the active scalars, or else the first array.
        </Documentation>
      </StringVectorProperty>
      <IntVectorProperty name="Component" label="Component" command="SetComponent"
        number_of_elements="1" default_values="-1" panel_visibility="advanced">
        <Documentation>
          The component to use, from 0. With -1, a colour gives its luminance and a vector its
          magnitude. Unit: none.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="CompositeDecorator">
            <Expression type="or">
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="Scalars" index="4" number_of_components="1" inverse="1"/>
              <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
                property="Component" values="-1" inverse="1"/>
            </Expression>
          </PropertyWidgetDecorator>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="SamplingDimensions" label="Sampling Dimensions" command="SetSamplingDimensions"
        number_of_elements="3" default_values="0 0 0">
        <Documentation>
          The samples along each axis of the image that a grid is resampled to; 0 chooses them to
          suit the grid, and samples a graded one level by level. Unit: samples.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="CompositeDecorator">
            <Expression type="or">
              <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
                name="vtkImageData" exclude="1"/>
              <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
                name="vtkCompositeDataSet"/>
            </Expression>
          </PropertyWidgetDecorator>
        </Hints>
      </IntVectorProperty>
      <PropertyGroup label="Image">
        <Property name="Scalars"/>
        <Property name="Component"/>
        <Property name="SamplingDimensions"/>
      </PropertyGroup>
      <IntVectorProperty name="Feature" label="Feature" command="SetFeature"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Ridges"/>
          <Entry value="1" text="Valleys"/>
        </EnumerationDomain>
        <Documentation>
          Ridges are bright on dark; valleys are dark on bright.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="Dimension" label="Dimension" command="SetDimension"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Curves"/>
          <Entry value="2" text="Surfaces"/>
        </EnumerationDomain>
        <Documentation>
          Automatic chooses at each place. Curves also follows the middle of ribbons; Surfaces
          leaves the tubes out.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Feature">
        <Property name="Feature"/>
        <Property name="Dimension"/>
      </PropertyGroup>
      <DoubleVectorProperty name="Scale" label="Scale" command="SetScale"
        number_of_elements="1" default_values="0">
        <Documentation>
          0 finds structures of every width. Any other number is the Gaussian's sigma for one width:
          about 0.7 of a tube's radius, or half a sheet's thickness. Unit: world length.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="NumberOfScales" label="Number Of Scales" command="SetNumberOfScales"
        number_of_elements="1" default_values="1">
        <Documentation>
          With more than one, each place uses the scale at which it responds most. Scale 0 with
          one scale is faster, and needs no range. Unit: scales.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="MaximumScale" label="Maximum Scale" command="SetMaximumScale"
        number_of_elements="1" default_values="0">
        <Documentation>
          The largest sigma; 0 makes each scale 1.41 times the one before. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="NumberOfScales" values="1" inverse="1"/>
        </Hints>
      </DoubleVectorProperty>
      <PropertyGroup label="Scale">
        <Property name="Scale"/>
        <Property name="NumberOfScales"/>
        <Property name="MaximumScale"/>
      </PropertyGroup>
      <DoubleVectorProperty name="StrengthThresholds" label="Strength Thresholds" command="SetStrengthThresholds"
        number_of_elements="2" default_values="0.005 0.2">
        <Documentation>
          A component stays if it reaches the second number somewhere, and extends down to the
          first. Unit: a fraction of the strongest response, or with an absolute Strength Mode that
          of Scalars.
        </Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="StrengthMode" label="Strength Mode" command="SetStrengthMode"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Relative"/>
          <Entry value="1" text="Absolute"/>
        </EnumerationDomain>
        <Documentation>
          Relative thresholds are fractions of the strongest response. Absolute ones are in the
          array's units, which suits a time series.
        </Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="SuppressNoise" label="Suppress Noise" command="SetSuppressNoise"
        number_of_elements="1" default_values="1">
        <BooleanDomain name="bool"/>
        <Documentation>
          Raises relative thresholds above the response of the image's own noise, and drops weak
          ridges along edges. The field AppliedStrengthThresholds holds the result.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="StrengthMode" values="0"/>
        </Hints>
      </IntVectorProperty>
      <DoubleVectorProperty name="DimensionThresholds" label="Dimension Thresholds" command="SetDimensionThresholds"
        number_of_elements="2" default_values="0.35 0.55" panel_visibility="advanced">
        <Documentation>
          Tubularity below the first number is a surface, above the second a curve, and between them
          whatever it is connected to. Unit: none, from 0 to 1.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="ValueRange" label="Value Range" command="SetValueRange"
        number_of_elements="2" default_values="0 0" panel_visibility="advanced">
        <Documentation>
          Keeps ridges only where the array's value lies in this range. Two equal numbers keep all.
          Unit: that of Scalars.
        </Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MinimumLength" label="Minimum Length" command="SetMinimumLength"
        number_of_elements="1" default_values="0">
        <Documentation>
          Removes shorter curves and side branches. Unit: world length.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Dimension" values="0 1"/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="MinimumArea" label="Minimum Area" command="SetMinimumArea"
        number_of_elements="1" default_values="0">
        <Documentation>
          Removes smaller sheets. Unit: world area.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="Dimension" values="0 2"/>
        </Hints>
      </DoubleVectorProperty>
      <PropertyGroup label="Selection">
        <Property name="StrengthThresholds"/>
        <Property name="StrengthMode"/>
        <Property name="SuppressNoise"/>
        <Property name="DimensionThresholds"/>
        <Property name="ValueRange"/>
        <Property name="MinimumLength"/>
        <Property name="MinimumArea"/>
      </PropertyGroup>
      <IntVectorProperty name="ComputeClassification" label="Compute Classification" command="SetComputeClassification"
        number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Fills the Classification output with the dimension, strength and tubularity of every
          sample.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Output">
        <Property name="ComputeClassification"/>
      </PropertyGroup>
      @Execution@
      <OutputPort name="Ridges" index="0"/>
      <OutputPort name="Classification" index="1"/>
      <OutputPort name="Segments" index="2"/>
      <Hints>
        <ShowInMenu category="Arete"/>
        <View type="None" port="1"/>
        <View type="None" port="2"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
