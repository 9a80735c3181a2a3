#ifndef Arete_Shapes_h
#define Arete_Shapes_h

#include "Intake/Images/Scans.h"

#include <vtkPolyData.h>

namespace arete {

// The input of MedialAxis as an image or a closed surface. Of several ranks the first gets it all.
struct Shape {
  Shape(Run &run, const ScanOptions &options, int resolution);

  vtkSmartPointer<vtkImageData> Image; // null for a surface
  vtkSmartPointer<vtkPolyData> Surface;
  ArrayChoice Scalars;
  double Threshold;
  bool IsAllShape = false; // the image's samples that are not hidden, whatever its own arrays say
};

} // namespace arete

#endif
