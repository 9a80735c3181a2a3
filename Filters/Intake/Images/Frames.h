// The regular grid on which one data set's points lie, whatever its class.
#ifndef Arete_Frames_h
#define Arete_Frames_h

#include "Common/Versions.h"

#include <array>

class vtkDataSet;

namespace arete {

using Index = std::array<int64_t, 3>;

struct Frame {
  enum Kind {
    None,
    Curved,  // a curvilinear grid
    Uneven,  // a sheared lattice, or a rectilinear grid of several spacings
    Regular, // its points are those of an image
    Voxels   // an unstructured grid of such cells, which may be cubes of several sizes
  } Is = None;
  vtkVector3d Origin{0.0};
  std::array<vtkVector3d, 3> Step{};
  Index Size{};        // in points
  bool Nested = false; // of voxels
  double CellsCovered = 0;

  vtkVector3d IndexOf(const vtkVector3d &position) const;
  Index NearestTo(const vtkVector3d &position) const;
};

// Hexahedra are what a moved image has in an unstructured grid, but also what a mesh is made of.
Frame FrameOf(vtkDataSet *data, bool hexahedraToo = false);

// Whether an index is a whole number, within what the rounding of coordinates explains.
bool IsWhole(double index);

} // namespace arete

#endif
