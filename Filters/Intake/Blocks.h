// The blocks of data that may or may not be composite, and results that run through them.
#ifndef Arete_Blocks_h
#define Arete_Blocks_h

#include "Common/Outputs.h"
#include "Common/Run.h"

#include <vtkDataSet.h>
#include <vtkDataSetAttributes.h>

#include <map>
#include <string>
#include <vector>

namespace arete {

struct Block {
  vtkDataObject *Data = nullptr;
  int32_t Id = 0;        // the flat index, which is 0 only in data that is not composite
  int32_t Number = 0;    // among the leaves, null ones included
  int32_t Partition = 0; // see PiecesOf

  vtkDataSet *Set() const { return vtkDataSet::SafeDownCast(this->Data); }
};

// A table with columns is not empty, even without rows.
bool IsEmpty(vtkDataObject *data);

// Without null and empty ones.
std::vector<Block> BlocksOf(vtkDataObject *data);

// From the id of each later partition of an object to that of its first.
std::map<int32_t, int32_t> FirstPartitions(vtkDataObject *data);

// A shallow copy in which each block can take arrays of its own.
void CopyBlocks(vtkDataObject *input, vtkDataObject *output);

// The blocks' points, cells or rows together.
vtkIdType CountOf(const std::vector<Block> &blocks, int association);

// Adds to an error of the action where it happened.
template <typename Action> auto InBlock(bool ofOther, const Block &block, Action action) {
  try {
    return action();
  } catch (const UserError &error) {
    if (!ofOther && block.Id == 0)
      throw;
    throw UserError(std::string(error.what()) + " This is in " +
                    (block.Id ? "block " + std::to_string(block.Id) + " of " : "") +
                    (ofOther ? "Other." : "the input."));
  }
}

// The result has a value for each point, cell or row of each block, and may go on past them.
// `association` says which of these a block has.
template <typename Number, typename Association>
void SpreadOverBlocks(Number *&values, const char *name, const std::vector<Block> &blocks,
                      Association association) {
  const Number *next = values;
  for (const Block &block : blocks) {
    const vtkIdType count = block.Data->GetNumberOfElements(association(block));
    auto array = blocks.size() == 1 ? Adopt(values, name, count) : NewArray<Number>(name, count);
    if (blocks.size() > 1)
      std::copy_n(std::exchange(next, next + count), count, array->GetPointer(0));
    block.Data->GetAttributes(association(block))->AddArray(array);
  }
}

} // namespace arete

#endif
