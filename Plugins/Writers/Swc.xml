<ServerManagerConfiguration>
  <ProxyGroup name="internal_writers">
    <Proxy name="AreteSwcWriterCore" class="vtkAreteSwcWriter"/>
  </ProxyGroup>
  <ProxyGroup name="writers">
    <!-- The first rank gathers the pieces and writes them. -->
    <PSWriterProxy name="SwcWriter" class="vtkParallelSerialWriter" file_name_method="SetFileName">
      <Documentation short_help="Writes the output of Skeleton Tree as an SWC file.">
        Writes a line for each point of a tree, with its position, its radius and its parent.
      </Documentation>
      <InputProperty name="Input" command="SetInputConnection">
        <DataTypeDomain name="input_type" composite_data_supported="0">
          <DataType value="vtkPolyData"/>
        </DataTypeDomain>
        <Documentation>Either output of Skeleton Tree.</Documentation>
      </InputProperty>
      <StringVectorProperty name="FileName" command="SetFileName" number_of_elements="1"
        panel_visibility="never">
        <Documentation>The file to write.</Documentation>
      </StringVectorProperty>
      <SubProxy>
        <Proxy name="Writer" proxygroup="internal_writers" proxyname="AreteSwcWriterCore"/>
      </SubProxy>
      <SubProxy>
        <Proxy name="PostGatherHelper" proxygroup="filters" proxyname="AppendPolyData"/>
      </SubProxy>
      <Hints>
        <WriterFactory extensions="swc" file_description="SWC Trees"/>
      </Hints>
    </PSWriterProxy>
  </ProxyGroup>
</ServerManagerConfiguration>
