#include "Ridges/RidgeImages.h"

#include <vtkPointData.h>
#include <vtkPolyData.h>

namespace arete {
namespace {

arete_channels ChannelsOf(vtkDataArray *array, int component) {
  const int count = array->GetNumberOfComponents();
  if (component < -1 || component >= count)
    throw UserError("Component is " + std::to_string(component) + ", and Scalars has " +
                    std::to_string(count) + ". Use a number from 0 to " +
                    std::to_string(count - 1) + ", or -1 for all.");
  const bool picture = IsPicture(array);
  if (component >= 0 || count == 1 || (picture && count == 2))
    return ARETE_ONE_CHANNEL;
  return picture ? ARETE_LUMINANCE : ARETE_MAGNITUDE;
}

} // namespace

arete_ridge_image RidgeImageView(Views &views, vtkImageData *image, ChosenArray scalars,
                                 int component) {
  const arete_channels channels = ChannelsOf(scalars.Array, component);
  return {ImageView(views, image, scalars, std::max(component, 0)), channels};
}

void AdoptRidgeArrays(arete_ridge_result &result, vtkPolyData *target) {
  const vtkIdType points = result.skeleton.point_count;
  target->GetPointData()->AddArray(Adopt(result.strength, "Strength", points));
  target->GetPointData()->AddArray(Adopt(result.tubularity, "Tubularity", points));
  target->GetPointData()->AddArray(Adopt(result.scale, "Scale", points));
  target->GetPointData()->AddArray(Adopt(result.radius_measured, "RadiusMeasured", points));
}

void AddRidgeFields(const double range[2], double maximumStrength, const double thresholds[2],
                    bool reusedSmoothing, vtkFieldData *fields) {
  AddField(fields, "AppliedRange", range, 2);
  AddField(fields, "MaximumStrength", maximumStrength);
  AddField(fields, "AppliedStrengthThresholds", thresholds, 2);
  AddField(fields, "ReusedSmoothing", static_cast<int>(reusedSmoothing));
}

} // namespace arete
