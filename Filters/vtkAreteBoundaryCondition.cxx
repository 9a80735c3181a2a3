#include "vtkAreteBoundaryCondition.h"

#include "Adapters/Conditions.h"
#include "Adapters/Inputs.h"
#include "Adapters/RegionPreview.h"
#include "Adapters/Run.h"
#include "Adapters/Selections.h"

#include <vtkInformation.h>
#include <vtkObjectFactory.h>
#include <vtkPolyData.h>
#include <vtkSelection.h>

#include <algorithm>

vtkStandardNewMacro(vtkAreteBoundaryCondition);

namespace {
constexpr int SelectionRegion = 6;
}

int vtkAreteBoundaryCondition::FillInputPortInformation(int port, vtkInformation *info) {
  info->Set(vtkAlgorithm::INPUT_IS_OPTIONAL(), port == 1);
  return this->Superclass::FillInputPortInformation(port, info);
}

vtkAreteBoundaryCondition::vtkAreteBoundaryCondition() {
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({nullptr, "vtkPolyData"});
}

void vtkAreteBoundaryCondition::Execute(arete::Run &run) {
  auto *output = run.Output<vtkDataObject>(0);
  const auto blocks = arete::CopyDataSets(run, "BoundaryCondition");
  std::vector<arete::Condition> conditions = arete::ReadConditions(run.Ranks, blocks);
  arete::Condition record;
  arete_condition &condition = record.Numbers;
  condition.type = static_cast<arete_condition_type>(this->Type);
  condition.region = this->Region == SelectionRegion ? ARETE_REGION_ARRAY
                                                     : static_cast<arete_region>(this->Region);
  condition.side = static_cast<arete_side>(this->Side);
  std::copy_n(this->BoxPosition, 3, condition.box_position);
  std::copy_n(this->BoxRotation, 3, condition.box_rotation);
  std::copy_n(this->BoxLength, 3, condition.box_length);
  if (this->UseReferenceBounds)
    arete::PlaceBounds(this->ReferenceBounds, condition);
  std::copy_n(this->Center, 3, condition.center);
  condition.radius = this->Radius;
  std::copy_n(this->Axis, 3, condition.axis);
  condition.length = this->Length;
  std::copy_n(this->Origin, 3, condition.origin);
  std::copy_n(this->Normal, 3, condition.normal);
  std::copy_n(this->Vector, 3, condition.vector);
  std::copy_n(this->Axes, 3, condition.axes);
  condition.pressure = this->Pressure;
  std::copy_n(this->FacePoint, 3, condition.face_point);
  condition.feature_angle = this->FeatureAngle;

  if (this->Region == ARETE_REGION_SPHERE || this->Region == ARETE_REGION_CYLINDER)
    arete::RequireLength(this->Radius, "Radius");
  if (this->Region == ARETE_REGION_CYLINDER)
    arete::RequireLength(this->Length, "Length");
  if (this->Region == SelectionRegion) {
    record.RegionArray = arete::SelectionName(conditions.size());
    arete::AddSelectionArray(output, vtkSelection::SafeDownCast(run.Other), record.RegionArray);
  }
  if (this->Region == ARETE_REGION_ARRAY && arete::HasChosenArray(this, 0))
    record.RegionArray = arete::ChosenName(this, 0);
  if (condition.type != ARETE_FIXED && arete::HasChosenArray(this, 1))
    record.ValueArray = arete::ChosenName(this, 1);
  arete::Views views;
  const arete_condition whole = record.On(run.Ranks, blocks, views);
  arete_status status;
  arete_check_condition(&whole, &status);
  arete::Check(status);

  conditions.push_back(record);
  arete::WriteConditions(blocks, conditions);
  arete::DrawRegion(run.Ranks, record, blocks, run.Execution, run.Output<vtkPolyData>(1));
}
