#include "Intake/Selections.h"
#include "Intake/Blocks.h"

#include <vtkCellData.h>
#include <vtkDataSet.h>
#include <vtkExtractSelection.h>
#include <vtkInformation.h>
#include <vtkNew.h>
#include <vtkObjectFactory.h>
#include <vtkPointData.h>
#include <vtkSelection.h>
#include <vtkSelectionNode.h>
#include <vtkSelector.h>
#include <vtkSignedCharArray.h>
#if VTK_MODULE_ENABLE_ParaView_VTKExtensionsExtractionPython
#include <vtkPythonSelector.h>
#endif

namespace arete {
namespace {

// VTK alone does not know the queries of Find Data, and aborts on a selector that marks nothing.
#if VTK_MODULE_ENABLE_ParaView_VTKExtensionsExtractionPython
class QuerySelector : public vtkPythonSelector {
public:
  vtkTypeMacro(QuerySelector, vtkPythonSelector);
  static QuerySelector *New() { VTK_STANDARD_NEW_BODY(QuerySelector); }

  void Execute(vtkDataObject *input, vtkDataObject *output) override {
    this->Superclass::Execute(input, output);
    const int association =
        vtkSelectionNode::ConvertSelectionFieldToAttributeType(this->Node->GetFieldType());
    const std::string name = this->InsidednessArrayName;
    const std::vector<Block> blocks = BlocksOf(output);
    for (const Block &block : blocks)
      if (vtkFieldData *arrays = block.Data->GetAttributesAsFieldData(association);
          arrays && !arrays->HasArray(name.c_str())) {
        auto nothing = this->CreateInsidednessArray(block.Data->GetNumberOfElements(association));
        nothing->Fill(0);
        arrays->AddArray(nothing);
      }
  }
};
#endif

class SelectionMarker : public vtkExtractSelection {
public:
  vtkTypeMacro(SelectionMarker, vtkExtractSelection);
  static SelectionMarker *New() { VTK_STANDARD_NEW_BODY(SelectionMarker); }

  vtkSmartPointer<vtkSelector>
  NewSelectionOperator(vtkSelectionNode::SelectionContent type) override {
#if VTK_MODULE_ENABLE_ParaView_VTKExtensionsExtractionPython
    if (type == vtkSelectionNode::QUERY)
      return vtkSmartPointer<QuerySelector>::New();
#endif
    return this->Superclass::NewSelectionOperator(type);
  }
};

// VTK would take every rank for the first, and would remove the others' nodes from the input.
vtkSmartPointer<vtkSelection> ForThisRank(const Team &team, vtkSelection *selection) {
  auto own = vtkSmartPointer<vtkSelection>::New();
  own->SetExpression(selection->GetExpression());
  for (unsigned index = 0; index < selection->GetNumberOfNodes(); index++) {
    vtkNew<vtkSelectionNode> node;
    vtkInformation *given = selection->GetNode(index)->GetProperties();
    const int rank = given->Has(vtkSelectionNode::PROCESS_ID())
                         ? given->Get(vtkSelectionNode::PROCESS_ID())
                         : -1;
    if (rank < 0 || rank == team.Rank()) {
      node->DeepCopy(selection->GetNode(index));
      node->GetProperties()->Remove(vtkSelectionNode::PROCESS_ID());
    } else {
      node->SetContentType(vtkSelectionNode::INDICES);
      node->SetFieldType(selection->GetNode(index)->GetFieldType());
      node->SetSelectionList(NewArray<int64_t>("None", 0));
    }
    own->SetNode(selection->GetNodeNameAtIndex(index), node);
  }
  return own;
}

void MarkSelected(vtkDataSet *marked, const std::string &name, bool keepsCells, vtkDataSet *data) {
  vtkDataArray *points = marked ? marked->GetPointData()->GetArray("vtkInsidedness") : nullptr;
  vtkDataArray *cells = marked ? marked->GetCellData()->GetArray("vtkInsidedness") : nullptr;
  auto inside = NewArray<uint8_t>(name.c_str(), data->GetNumberOfPoints());
  for (vtkIdType point = 0; point < data->GetNumberOfPoints(); point++)
    inside->SetValue(point, points && points->GetComponent(point, 0) > 0);
  if (keepsCells) {
    auto chosen = NewArray<uint8_t>(name.c_str(), data->GetNumberOfCells());
    for (vtkIdType cell = 0; cell < data->GetNumberOfCells(); cell++)
      chosen->SetValue(cell, cells && cells->GetComponent(cell, 0) > 0);
    data->GetCellData()->AddArray(chosen);
  }
  vtkNew<vtkIdList> ids;
  for (vtkIdType cell = 0; cells && !keepsCells && cell < data->GetNumberOfCells(); cell++)
    if (cells->GetComponent(cell, 0) > 0) {
      data->GetCellPoints(cell, ids);
      for (const vtkIdType point : *ids)
        inside->SetValue(point, 1);
    }
  data->GetPointData()->AddArray(inside);
}

} // namespace

void AddSelectionArray(const Team &team, vtkDataObject *data, vtkSelection *selection,
                       const std::string &name, bool keepsCells) {
  if (!selection)
    throw UserError("Region is Selection, and there is none. Select points or cells, and copy the "
                    "active selection.");
  // A mark for each point and cell in each node, and the numbers of a query.
  RequireMemory((16.0 + selection->GetNumberOfNodes()) *
                static_cast<double>(data->GetNumberOfElements(vtkDataObject::POINT) +
                                    data->GetNumberOfElements(vtkDataObject::CELL)));
  // A copy, so that the data stays out of the inner pipeline.
  auto copy = vtk::TakeSmartPointer(data->NewInstance());
  CopyBlocks(data, copy);
  vtkNew<SelectionMarker> extract;
  for (unsigned node = 0; node < selection->GetNumberOfNodes(); node++)
    if (!extract->NewSelectionOperator(static_cast<vtkSelectionNode::SelectionContent>(
            selection->GetNode(node)->GetContentType())))
      throw UserError(
          "This kind of selection cannot be read here. Freeze it in Find Data, and copy it again.");
  extract->SetInputData(0, copy);
  extract->SetInputData(1, ForThisRank(team, selection));
  extract->PreserveTopologyOn();
  extract->Update();
  const std::vector<Block> blocks = BlocksOf(data), marked = BlocksOf(extract->GetOutput());
  for (const Block &block : blocks) {
    const auto same = std::find_if(marked.begin(), marked.end(),
                                   [&](const Block &b) { return b.Id == block.Id; });
    if (block.Set())
      MarkSelected(same == marked.end() ? nullptr : vtkDataSet::SafeDownCast(same->Data), name,
                   keepsCells, vtkDataSet::SafeDownCast(block.Data));
  }
}

} // namespace arete
