<IntVectorProperty name="AutomaticThreshold" label="Automatic Threshold" number_of_elements="1"
  default_values="1">
  <BooleanDomain name="bool"/>
  <AreteAutomaticDomain name="automatic">
    <RequiredProperties>
      <Property name="Threshold" function="Value"/>
    </RequiredProperties>
  </AreteAutomaticDomain>
  <Documentation>
    Chooses Threshold from the histogram whenever the filter runs. The field data AppliedThreshold
    says what it chose. Setting Threshold turns this off.
  </Documentation>
  <Hints>
    @MayBeScan@
  </Hints>
</IntVectorProperty>
