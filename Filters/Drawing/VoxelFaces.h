#ifndef Arete_VoxelFaces_h
#define Arete_VoxelFaces_h

#include <vtkImageData.h>
#include <vtkPolyData.h>
#include <vtkSmartPointer.h>

#include <functional>

namespace arete {

// The outer faces of the solid samples, wound outward and with the image's arrays. A sample on a
// point is a voxel around that point. A corner has the values of the voxel beside it whose active
// scalar is greatest, and moves by `scale` times the mean Displacement of those voxels.
vtkSmartPointer<vtkPolyData> VoxelFaces(vtkImageData *image, bool onCells,
                                        const std::function<bool(vtkIdType)> &isSolid,
                                        double scale);

} // namespace arete

#endif
