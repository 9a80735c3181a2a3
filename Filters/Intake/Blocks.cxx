#include "Intake/Blocks.h"

#include <vtkCompositeDataIterator.h>
#include <vtkCompositeDataSet.h>
#include <vtkDataObjectTreeIterator.h>
#include <vtkPartitionedDataSet.h>
#include <vtkTable.h>

namespace arete {

bool IsEmpty(vtkDataObject *data) {
  for (const int kind :
       {vtkDataObject::POINT, vtkDataObject::CELL, vtkDataObject::ROW, vtkDataObject::VERTEX})
    if (data && data->GetNumberOfElements(kind) > 0)
      return false;
  auto *table = vtkTable::SafeDownCast(data);
  return !table || table->GetNumberOfColumns() == 0;
}

std::vector<Block> BlocksOf(vtkDataObject *data) {
  auto *composite = vtkCompositeDataSet::SafeDownCast(data);
  if (!composite)
    return IsEmpty(data) ? std::vector<Block>{} : std::vector<Block>{{data, 0}};
  std::vector<Block> blocks;
  auto leaf = vtk::TakeSmartPointer(composite->NewIterator());
  leaf->SkipEmptyNodesOff();
  int32_t number = 0;
  for (leaf->InitTraversal(); !leaf->IsDoneWithTraversal(); leaf->GoToNextItem(), number++)
    if (!IsEmpty(leaf->GetCurrentDataObject()))
      blocks.push_back({leaf->GetCurrentDataObject(),
                        static_cast<int32_t>(leaf->GetCurrentFlatIndex()), number});
  return blocks;
}

std::map<int32_t, int32_t> FirstPartitions(vtkDataObject *data) {
  std::map<int32_t, int32_t> firsts;
  const auto add = [&](vtkDataObject *node, unsigned id) {
    auto *whole = vtkPartitionedDataSet::SafeDownCast(node);
    for (unsigned later = 1; whole && later < whole->GetNumberOfPartitions(); later++)
      firsts[static_cast<int32_t>(id + 1 + later)] = static_cast<int32_t>(id + 1);
  };
  add(data, 0);
  if (auto *tree = vtkDataObjectTree::SafeDownCast(data)) {
    auto node = vtk::TakeSmartPointer(tree->NewTreeIterator());
    node->VisitOnlyLeavesOff();
    for (node->InitTraversal(); !node->IsDoneWithTraversal(); node->GoToNextItem())
      add(node->GetCurrentDataObject(), node->GetCurrentFlatIndex());
  }
  return firsts;
}

void CopyBlocks(vtkDataObject *input, vtkDataObject *output) {
  auto *from = vtkCompositeDataSet::SafeDownCast(input);
  auto *to = vtkCompositeDataSet::SafeDownCast(output);
  if (!from) {
    output->ShallowCopy(input);
    return;
  }
  // Not ShallowCopy, which in some versions of VTK shares the blocks themselves.
  to->CopyStructure(from);
  to->GetFieldData()->ShallowCopy(from->GetFieldData());
  auto leaf = vtk::TakeSmartPointer(from->NewIterator());
  for (leaf->InitTraversal(); !leaf->IsDoneWithTraversal(); leaf->GoToNextItem()) {
    auto copy = vtk::TakeSmartPointer(leaf->GetCurrentDataObject()->NewInstance());
    copy->ShallowCopy(leaf->GetCurrentDataObject());
    to->SetDataSet(leaf, copy);
  }
}

vtkIdType CountOf(const std::vector<Block> &blocks, int association) {
  vtkIdType count = 0;
  for (const Block &block : blocks)
    count += block.Data->GetNumberOfElements(association);
  return count;
}

} // namespace arete
