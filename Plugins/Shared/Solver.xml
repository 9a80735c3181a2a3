<IntVectorProperty name="MaximumIterations" label="Maximum Iterations" command="SetMaximumIterations"
  number_of_elements="1" default_values="1000" panel_visibility="advanced">
  <Documentation>
    The solve stops here, with a warning, if it has not converged. Unit: iterations.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="ResidualCheck" label="Residual Check" command="SetResidualCheck"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <EnumerationDomain name="enum">
    <Entry value="0" text="Automatic"/>
    <Entry value="1" text="Every Iteration"/>
    <Entry value="2" text="Static"/>
    <Entry value="3" text="Secant"/>
  </EnumerationDomain>
  <Documentation>
    When the solve looks at its residual. Automatic looks in every iteration; Secant
    predicts the end from the last two looks. The result is the same with each.
  </Documentation>
</IntVectorProperty>
<IntVectorProperty name="CheckInterval" label="Check Interval" command="SetCheckInterval"
  number_of_elements="1" default_values="10" panel_visibility="advanced">
  <Documentation>
    From one look at the residual to the next. Unit: iterations.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ResidualCheck" values="2"/>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="CheckIntervalRange" label="Check Interval Range" command="SetCheckIntervalRange"
  number_of_elements="2" default_values="5 50" panel_visibility="advanced">
  <Documentation>
    The least and the most from one look at the residual to the next. Unit: iterations.
  </Documentation>
  <Hints>
    <PropertyWidgetDecorator type="GenericDecorator" mode="visibility"
      property="ResidualCheck" values="3"/>
  </Hints>
</IntVectorProperty>
<IntVectorProperty name="SkipFirstHalf" label="Skip First Half" command="SetSkipFirstHalf"
  number_of_elements="1" default_values="0" panel_visibility="advanced">
  <BooleanDomain name="bool"/>
  <Documentation>
    Does not look before half of the previous solve's iterations, as in a time series.
  </Documentation>
</IntVectorProperty>
<PropertyGroup label="Convergence">
  <Property name="Tolerance"/>
  <Property name="MaximumIterations"/>
  <Property name="ResidualCheck"/>
  <Property name="CheckInterval"/>
  <Property name="CheckIntervalRange"/>
  <Property name="SkipFirstHalf"/>
</PropertyGroup>
