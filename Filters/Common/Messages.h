// VTK's data as messages. VTK's own way goes through its legacy files, which narrow ids and end at
// 2 GB.
#ifndef Arete_Messages_h
#define Arete_Messages_h

#include "Common/Team.h"

#include <vtkFieldData.h>
#include <vtkPolyData.h>

namespace arete {

std::string Packed(vtkAbstractArray *array);
// With the active attributes. Without values it has the arrays' names and kinds only.
std::string Packed(vtkFieldData *fields, bool withValues = true);
std::string Packed(vtkPolyData *surface);

// Each adds nothing for an empty message.
void Unpack(const std::string &message, vtkFieldData *fields);
void Unpack(const std::string &message, vtkPolyData *surface);

// Gives every rank the arrays of the lowest one that has any.
void ShareFields(const Team &team, vtkFieldData *fields);

} // namespace arete

#endif
