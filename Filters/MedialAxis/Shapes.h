#ifndef Arete_Shapes_h
#define Arete_Shapes_h

#include "Intake/Images/Scans.h"

#include <vtkPolyData.h>

namespace arete {

// The input of MedialAxis as an image or a closed surface. Of several ranks the first gets it all.
struct Shape {
  Shape(Run &run, const ScanOptions &options, int resolution, double upperThreshold);

  vtkSmartPointer<vtkImageData> Image; // null for a surface
  vtkSmartPointer<vtkPolyData> Surface;
  ArrayChoice Scalars;
  double Threshold;
  bool IsAllShape = false; // the image's samples that are not hidden, whatever its own arrays say
  std::string Thresholded; // the array of the input that was, if any
};

} // namespace arete

#endif
