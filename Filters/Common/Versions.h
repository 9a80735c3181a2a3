// What differs between the versions of VTK.
#ifndef Arete_Versions_h
#define Arete_Versions_h

#include <vtkUnsignedCharArray.h>
#include <vtkUnstructuredGrid.h>
#include <vtkVector.h>
#include <vtkVersionMacros.h>

#define ARETE_HAS_VTK_9_6 (VTK_MAJOR_VERSION * 100 + VTK_MINOR_VERSION >= 906)

#if ARETE_HAS_VTK_9_6
#include <vtkCellTypeUtilities.h>
#else
#include <vtkCellTypes.h>
#endif
// Later versions have these in vtkVector.h.
#if __has_include(<vtkVectorOperators.h>) && !ARETE_HAS_VTK_9_6
#include <vtkVectorOperators.h>
#endif

namespace arete {

#if ARETE_HAS_VTK_9_6
inline vtkDataArray *CellTypesOf(vtkUnstructuredGrid *grid) { return grid->GetCellTypes(); }
inline int DimensionOfCell(int type) { return vtkCellTypeUtilities::GetDimension(type); }
inline bool IsLinearCell(int type) { return vtkCellTypeUtilities::IsLinear(type); }
#else
inline vtkDataArray *CellTypesOf(vtkUnstructuredGrid *grid) { return grid->GetCellTypesArray(); }
inline int DimensionOfCell(int type) { return vtkCellTypes::GetDimension(type); }
inline bool IsLinearCell(int type) { return vtkCellTypes::IsLinear(type); }
#endif

} // namespace arete

#endif
