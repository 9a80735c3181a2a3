#include "vtkAreteBoundaryCondition.h"

#include "Adapters/Conditions.h"
#include "Adapters/Inputs.h"
#include "Adapters/RegionPreview.h"
#include "Adapters/Run.h"

#include <vtkObjectFactory.h>
#include <vtkPolyData.h>

#include <algorithm>

vtkStandardNewMacro(vtkAreteBoundaryCondition);

vtkAreteBoundaryCondition::vtkAreteBoundaryCondition() {
  this->SetOutputTypes({nullptr, "vtkPolyData"});
}

void vtkAreteBoundaryCondition::Execute(arete::Run &run) {
  vtkDataSet *input = arete::RequireDataSet(run.Input, "BoundaryCondition");
  arete_condition condition = arete_condition_defaults();
  condition.type = static_cast<arete_condition_type>(this->Type);
  condition.region = static_cast<arete_region>(this->Region);
  condition.side = static_cast<arete_side>(this->Side);
  std::copy_n(this->BoxPosition, 3, condition.box_position);
  std::copy_n(this->BoxRotation, 3, condition.box_rotation);
  std::copy_n(this->BoxLength, 3, condition.box_length);
  std::copy_n(this->Center, 3, condition.center);
  condition.radius = this->Radius;
  std::copy_n(this->Axis, 3, condition.axis);
  condition.length = this->Length;
  std::copy_n(this->Origin, 3, condition.origin);
  std::copy_n(this->Normal, 3, condition.normal);
  std::copy_n(this->Vector, 3, condition.vector);
  std::copy_n(this->Axes, 3, condition.axes);
  arete_status status;
  arete_check_condition(&condition, &status);
  arete::Check(status);

  auto *output = run.Output<vtkDataSet>(0);
  output->ShallowCopy(input);
  arete::AppendCondition(output->GetFieldData(), condition);
  arete::DrawRegion(condition, output->GetBounds(), run.Output<vtkPolyData>(1));
}
