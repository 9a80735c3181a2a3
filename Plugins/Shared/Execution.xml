<IntVectorProperty name="Backend" label="Backend" command="SetBackend"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Auto"/>
    <Entry value="1" text="Serial"/>
    <Entry value="2" text="SIMD"/>
    <Entry value="3" text="OpenMP"/>
    <Entry value="4" text="CUDA"/>
  </EnumerationDomain>
  <Documentation>
    Where the work runs. Serial is the plain reference, SIMD uses one thread, OpenMP all of them, and CUDA an NVIDIA card. Auto picks OpenMP, or for large work a card that passes a check.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="Threads" label="Threads" command="SetThreads"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <Documentation>
    How many to use; 0 is all that the process may use. The result does not depend on it.
    Unit: threads.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="Backend" values="0 3 4"/>
  </Hints>
</IntVectorProperty>
<PropertyGroup label="Execution">
  <Property name="Backend"/>
  <Property name="Threads"/>
</PropertyGroup>
