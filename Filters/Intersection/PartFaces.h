// What makes the faces of a mesh fit to bound its parts.
#ifndef Arete_PartFaces_h
#define Arete_PartFaces_h

#include "Intake/Surfaces/InnerFaces.h"

namespace arete {

// Removes the faces of the 2D cells that lie on a face of a solid cell of their body, on any rank.
// Mesh generators save such cells to name boundaries.
void RemoveSkins(const Run &run, const std::vector<Block> &blocks, const BodyOf &bodyOf,
                 std::vector<vtkSmartPointer<vtkPolyData>> &faces);

// Lets each polygon begin at a corner that its coordinates choose, so that a warped one is cut into
// the same triangles in both parts that it bounds. Damaged ones are left for the kernel to name.
void StartAtLeastCorners(Views &views, arete_surface &surface);

} // namespace arete

#endif
