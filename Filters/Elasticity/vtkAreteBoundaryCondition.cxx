#include "Elasticity/vtkAreteBoundaryCondition.h"

#include "Common/Run.h"
#include "Elasticity/Conditions.h"
#include "Elasticity/RegionPreview.h"
#include "Intake/Meshes/CellList.h"
#include "Intake/Pieces.h"
#include "Intake/Selections.h"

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

vtkAreteBoundaryCondition::vtkAreteBoundaryCondition()
    : Radius(ARETE_AUTOMATIC), Length(ARETE_AUTOMATIC) {
  std::fill_n(this->Center, 3, ARETE_AUTOMATIC);
  std::fill_n(this->Origin, 3, ARETE_AUTOMATIC);
  this->SetNumberOfInputPorts(2);
  this->SetOutputTypes({nullptr, "vtkPolyData"});
}

void vtkAreteBoundaryCondition::Execute(arete::Run &run) {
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
  condition.stop_at_fillets = this->StopAtFillets;

  arete::PlaceRegion(run.Ranks, blocks, condition);
  if (this->Region == SelectionRegion) {
    record.RegionArray = arete::SelectionName(conditions.size());
    arete::AddSelectionArray(run.Ranks, run.Output<vtkDataObject>(0),
                             vtkSelection::SafeDownCast(run.Other), record.RegionArray);
  }
  if (this->Region == ARETE_REGION_ARRAY && run.Arrays[0].IsSet())
    record.RegionArray = run.Arrays[0].Name;
  if (condition.type >= ARETE_DISPLACEMENT && condition.type <= ARETE_PRESSURE &&
      run.Arrays[1].IsSet())
    record.ValueArray = run.Arrays[1].Name;
  arete::Views views;
  const arete_condition whole = record.With([&](const std::string &name, bool /*marks*/) {
    return views.ValuesOrNone(arete::JoinArrays(run.Ranks, blocks, vtkDataObject::POINT, name));
  });
  arete_status status;
  arete_check_condition(&whole, &status);
  arete::Check(status);

  conditions.push_back(record);
  arete::WriteConditions(blocks, conditions);
  arete::DrawRegion(run, record, blocks, run.Output<vtkPolyData>(1));
}
