#ifndef Arete_Planes_h
#define Arete_Planes_h

#include "Common/Versions.h"
#include "Intake/Blocks.h"

#include <optional>

namespace arete {

// The unit normal of the plane in which all points lie, within their rounding.
std::optional<vtkVector3d> CommonPlane(const Team &team, const std::vector<Block> &blocks);
// The same, but refuses faces that lie on one line.
std::optional<vtkVector3d> PlaneOfFaces(const Team &team, const std::vector<Block> &blocks);

} // namespace arete

#endif
