// Room for VTK's allocations. A VTK built with assertions, as Debian's is, aborts when one fails.
#ifndef Arete_Memory_h
#define Arete_Memory_h

#include <vtkType.h>

#include <string>

class vtkAbstractArray;
class vtkDataSet;
class vtkFieldData;
class vtkIdList;

namespace arete {

// Throws a UserError unless that much is available.
void RequireMemory(double bytes,
                   const std::string &remedy = "Use a smaller input, or free some memory.");

// SetNumberOfTuples, if there is room.
void SetLength(vtkAbstractArray *array, vtkIdType tuples);

// Sets the length of the list, if there is room, and returns its ids.
vtkIdType *NewIds(vtkIdList *list, vtkIdType count);

// Of one tuple from each array.
double BytesOfTuple(vtkFieldData *arrays);

// Of a copy with explicit points and cells, and with the arrays.
double BytesOfCopy(vtkDataSet *data);

} // namespace arete

#endif
