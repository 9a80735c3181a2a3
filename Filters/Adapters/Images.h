#ifndef Arete_Images_h
#define Arete_Images_h

#include "../Ranks/Team.h"
#include "Inputs.h"

#include <vtkImageData.h>

class vtkPolyData;

namespace arete {

// The samples of cell data are the cells' centres.
arete_grid GridOf(vtkImageData *image, bool cells);
arete_image ImageView(Views &views, vtkImageData *image, ChosenArray chosen, int component = 0);

// 0 is ParaView's default for an input that has not run yet.
constexpr const char *ZeroTakesAll =
    "Threshold is 0, so the whole image is inside. Raise it, or make it negative if that is meant. "
    "For a default from the data, call UpdatePipeline() on the input before you create the filter.";

// The input of a filter that takes a thresholded image (input array 0) or a closed surface.
class ImageOrSurface {
public:
  ImageOrSurface(vtkAlgorithm *filter, vtkDataSet *input, const std::string &name);
  // One of the two is null.
  const arete_image *Image() const { return this->IsImage ? &this->Samples : nullptr; }
  const arete_surface *Surface() const { return this->IsImage ? nullptr : &this->Polygons; }
  bool OnCells() const { return this->Scalars.OnCells; }
  // Of the samples; zeros for a surface.
  std::array<double, 2> Range() const;

private:
  Views Memory;
  bool IsImage = false;
  ChosenArray Scalars;
  arete_image Samples{};
  arete_surface Polygons{};
};

// The input itself if it is an image. Dimensions of 0 are chosen to suit the input. On several
// ranks this is the part that the rank's piece reaches into, or null.
vtkSmartPointer<vtkImageData> AsImage(const Team &team, vtkDataObject *input,
                                      const int dimensions[3], const arete_execution &execution);

// Carries the image's point and cell arrays to the target's points.
void ProbeArrays(vtkImageData *image, const arete_execution &execution, vtkPolyData *target);

} // namespace arete

#endif
