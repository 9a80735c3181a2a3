// The blocks of data that may or may not be composite, and results that run through them.
#ifndef Arete_Blocks_h
#define Arete_Blocks_h

#include "Outputs.h"
#include "Run.h"

#include <vtkDataObject.h>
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
};

// Without null and empty ones.
std::vector<Block> BlocksOf(vtkDataObject *data);

// From the id of each later partition of an object to that of its first.
std::map<int32_t, int32_t> FirstPartitions(vtkDataObject *data);

// A shallow copy in which each block can take arrays of its own.
void CopyBlocks(vtkDataObject *input, vtkDataObject *output);

// The same from the input to the first output, for a filter that needs points. Returns its pieces.
std::vector<Block> CopyDataSets(const Run &run, const std::string &filter);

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
template <typename Number>
void SpreadOverBlocks(Number *&values, const char *name, const std::vector<Block> &blocks,
                      int association) {
  const Number *next = values;
  for (const Block &block : blocks) {
    const vtkIdType count = block.Data->GetNumberOfElements(association);
    auto array = blocks.size() == 1 ? Adopt(values, name, count) : NewArray<Number>(name, count);
    if (blocks.size() > 1)
      std::copy_n(std::exchange(next, next + count), count, array->GetPointer(0));
    block.Data->GetAttributes(association)->AddArray(array);
  }
}

} // namespace arete

#endif
