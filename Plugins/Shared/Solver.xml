<IntVectorProperty name="MaximumIterations" label="Maximum Iterations" command="SetMaximumIterations"
  number_of_elements="1" default_values="1000" panel_visibility="advanced">
  <Documentation>
    The solve stops here, with a warning, if it has not converged.
  </Documentation>
</IntVectorProperty>
<PropertyGroup label="Solver">
  <Property name="Tolerance"/>
  <Property name="MaximumIterations"/>
</PropertyGroup>
