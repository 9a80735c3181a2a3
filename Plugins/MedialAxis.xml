<ServerManagerConfiguration>
  <ProxyGroup name="filters">
    <SourceProxy name="MedialAxis" label="Medial Axis" class="vtkAreteMedialAxis">
      <Documentation short_help="The skeleton of a segmented image or of a closed surface.">
        Finds the centres of the largest balls that fit a shape, as curves and surfaces with the
        shape's topology. The Segments output has a row for each branch and plate.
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
        <InputArrayDomain name="arrays" attribute_type="any-except-field" optional="1"/>
        <Documentation>
          An image, a closed surface, a vessel with open ends, a volume mesh or a flat shape, in any
          number of blocks.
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
          The array that tells the shape from the background.
          Automatic takes the active scalars, or else the first array.
        </Documentation>
        <Hints>
          @MayBeScan@
        </Hints>
      </StringVectorProperty>
      @AutomaticThreshold@
      <DoubleVectorProperty name="Threshold" label="Threshold" command="SetThreshold"
        number_of_elements="1" default_values="@Automatic@">
        <ArrayRangeDomain name="range">
          <RequiredProperties>
            <Property name="Input" function="Input"/>
            <Property name="Scalars" function="ArraySelection"/>
          </RequiredProperties>
        </ArrayRangeDomain>
        <AreteAutomaticDomain name="automatic">
          <RequiredProperties>
            <Property name="AutomaticThreshold" function="Switch"/>
          </RequiredProperties>
        </AreteAutomaticDomain>
        <Documentation>
          Samples of this value or more are inside. Unit: that of Scalars.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
            property="AutomaticThreshold" values="0"/>
          <NoDefault/>
        </Hints>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="UpperThreshold" label="Upper Threshold" command="SetUpperThreshold"
        number_of_elements="1" default_values="1e300" panel_visibility="advanced">
        <Documentation>
          Samples above this value are outside. Equal thresholds pick one label. Unit: that of
          Scalars.
        </Documentation>
        <Hints>
          @MayBeScan@
        </Hints>
      </DoubleVectorProperty>
      <IntVectorProperty name="Resolution" label="Resolution" command="SetResolution"
        number_of_elements="1" default_values="0">
        <Documentation>
          How many samples lie along the longest side of the surface; 0 resolves its thinnest
          parts. Unit: samples.
        </Documentation>
        <Hints>
          <PropertyWidgetDecorator type="InputDataTypeDecorator" mode="visibility"
            name="vtkImageData" exclude="1"/>
        </Hints>
      </IntVectorProperty>
      <IntVectorProperty name="OpenBorder" label="Open Border" command="SetOpenBorder"
        number_of_elements="1" default_values="0">
        <BooleanDomain name="bool"/>
        <Documentation>
          The shape goes on beyond the scan, so that the axis of a pore or a vessel runs up to its
          faces. Otherwise all beyond it is outside.
        </Documentation>
        <Hints>
          @MayBeScan@
        </Hints>
      </IntVectorProperty>
      <DoubleVectorProperty name="MinimumVolume" label="Minimum Volume" command="SetMinimumVolume"
        number_of_elements="1" default_values="0">
        <Documentation>
          Smaller pieces of the shape are left out. Unit: length cubed, or squared in 2D.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Shape">
        <Property name="Scalars"/>
        <Property name="AutomaticThreshold"/>
        <Property name="Threshold"/>
        <Property name="UpperThreshold"/>
        <Property name="Resolution"/>
        <Property name="OpenBorder"/>
        <Property name="MinimumVolume"/>
      </PropertyGroup>
      <IntVectorProperty name="Dimension" label="Dimension" command="SetDimension"
        number_of_elements="1" default_values="0">
        <EnumerationDomain name="enum">
          <Entry value="0" text="Automatic"/>
          <Entry value="1" text="Curves"/>
        </EnumerationDomain>
        <Documentation>
          Automatic gives surfaces in plates and curves in rods. Curves gives curves alone, with the
          shape's pieces and loops.
        </Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Pruning" label="Pruning" command="SetPruning"
        number_of_elements="1" default_values="1">
        <Documentation>
          How far a branch must stick out of the shape that it leaves, and half the width that a
          sheet must have. Unit: local radii.
        </Documentation>
      </DoubleVectorProperty>
      <PropertyGroup label="Axis">
        <Property name="Dimension"/>
        <Property name="Pruning"/>
      </PropertyGroup>
      <IntVectorProperty name="ComputeClassification" label="Compute Classification"
        command="SetComputeClassification" number_of_elements="1" default_values="0"
        panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>
          Fills the Classification output with the nearest segment and the local thickness of every
          inside sample.
        </Documentation>
      </IntVectorProperty>
      <PropertyGroup label="Output">
        <Property name="ComputeClassification"/>
      </PropertyGroup>
      @Execution@
      <OutputPort name="Axis" index="0"/>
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
