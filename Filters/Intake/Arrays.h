// The arrays that a filter's properties name.
#ifndef Arete_Arrays_h
#define Arete_Arrays_h

#include "Common/Views.h"
#include "Intake/Blocks.h"

namespace arete {

struct ChosenArray {
  vtkDataArray *Array = nullptr;
  bool OnCells = false;
};

// Gives each nameless array a name, since ParaView can neither offer nor pass one.
void NameArrays(vtkDataObject *data);

// Empties a choice that means no array. Makes one that ParaView offers beside the data's own: a
// component, such as Velocity_X, or a cell array on the points and the reverse.
void Provide(const Team &team, const std::vector<Block> &blocks, ArrayChoice &choice);

// The choice if it is set. Else the active scalars, or the first array in the order of the menu,
// with scalars before vectors. Arrays that only keep books are passed over, and so are `others`
// while there is anything else. It is not set if the data has no array.
ArrayChoice ChooseScalars(const Team &team, const std::vector<Block> &blocks,
                          const ArrayChoice &choice, const std::vector<std::string> &others = {});

// Null if the data has none of that name.
ChosenArray LookUp(const ArrayChoice &choice, vtkDataObject *data);
// Refuses instead.
ChosenArray FindArray(const ArrayChoice &choice, vtkDataSet *data, const std::string &property);
// Refuses an array with several components.
void RequireScalar(vtkDataArray *array, const std::string &property);

// Three or four components of unsigned integers are a colour, and two are grey with alpha.
bool IsPicture(vtkDataArray *array);

} // namespace arete

#endif
