#include "Ridges/GradedRidges.h"
#include "Common/Progress.h"
#include "Intake/Images/WindowSampler.h"
#include "Ridges/RidgeImages.h"
#include "Skeleton/Skeletons.h"
#include "arete/ridge_layers.h"

#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkTable.h>

#include <deque>

namespace arete {
namespace {

// Lengths and areas are those of the merged ridges. A given scale holds as far as the samples
// allow.
arete_ridge_options OptionsFor(const Window &window, arete_ridge_options options) {
  options.minimum_length = options.minimum_area = 0;
  options.compute_classification = false;
  const bool inOrder = options.maximum_scale > 0 && options.maximum_scale >= options.scale;
  if (options.scale > 0)
    options.scale = std::max(options.scale, window.Spacing);
  if (inOrder)
    options.maximum_scale = std::max(
        std::clamp(options.maximum_scale, 3 * window.Spacing, 16 * window.Spacing), options.scale);
  return options;
}

struct Layer {
  Owned<arete_ridge_result, arete_ridge_result_free> Ridges;
  std::vector<uint8_t> Trusted;
  vtkImageData *Image = nullptr;
  vtkIdType First = 0; // among the points of all
};

// With the ridge's own arrays, and the image's.
vtkSmartPointer<vtkPolyData> PointsOf(Layer &layer, const arete_execution &execution) {
  auto points = vtkSmartPointer<vtkPolyData>::New();
  arete_skeleton &found = layer.Ridges.skeleton;
  points->SetPoints(AdoptPoints(found.points, found.point_count));
  AdoptRidgeArrays(layer.Ridges, points);
  ProbeArrays(layer.Image, execution, points);
  return points;
}

void CarryArrays(std::deque<Layer> &layers, const int64_t *source, const arete_execution &execution,
                 vtkPolyData *target) {
  const vtkIdType count = target->GetNumberOfPoints();
  std::vector<vtkSmartPointer<vtkDataArray>> arrays;
  for (Layer &layer : layers) {
    const auto points = PointsOf(layer, execution);
    vtkPointData *given = points->GetPointData();
    const int64_t *first = std::lower_bound(source, source + count, layer.First),
                  *end = std::lower_bound(first, source + count,
                                          layer.First + points->GetNumberOfPoints());
    for (int i = 0; &layer == &layers.front() && i < given->GetNumberOfArrays(); i++) {
      vtkDataArray *like = given->GetArray(i);
      if (target->GetPointData()->HasArray(like->GetName()))
        continue;
      const auto &array = arrays.emplace_back(vtk::TakeSmartPointer(like->NewInstance()));
      array->SetName(like->GetName());
      array->SetNumberOfComponents(like->GetNumberOfComponents());
      SetLength(array, count);
    }
    for (auto &array : arrays) {
      // Blocks with different arrays may leave a window without one.
      vtkDataArray *from = array ? given->GetArray(array->GetName()) : nullptr;
      if (from && from->GetNumberOfComponents() == array->GetNumberOfComponents())
        ForEach(end - first, [&](int64_t i) {
          array->SetTuple(first - source + i, first[i] - layer.First, from);
        });
      else if (first < end)
        array = nullptr;
    }
  }
  for (const auto &array : arrays)
    if (array)
      target->GetPointData()->AddArray(array);
}

} // namespace

GradedRidges::GradedRidges(const Resampler &grid, std::vector<Window> windows,
                           const arete_execution &execution)
    : Windows(std::move(windows)), Starts{0} {
  for (const Window &window : this->Windows) {
    const auto &e = window.Extent;
    this->Starts.push_back(this->Starts.back() +
                           (e[1] - e[0] + 1.0) * (e[3] - e[2] + 1.0) * (e[5] - e[4] + 1.0));
  }
  for (double &start : this->Starts)
    start /= this->Starts.back();
  const WindowSampler sampler(grid);
  for (size_t i = 0; i < this->Windows.size(); i++) {
    ProgressShare share{execution, this->Starts[i], this->Starts[i + 1]};
    this->Images.push_back(sampler.Sample(this->Windows[i], share.Execution()));
  }
}

void GradedRidges::Extract(Run &run, const ArrayChoice &scalars, int component,
                           const arete_ridge_options &options, vtkFieldData *fields) const {
  arete_ridge_options alone = options;
  alone.execution.ranks = run.Ranks.ForFirstAlone();
  std::deque<Layer> layers;
  std::vector<arete_ridge_layer> views;
  double range[2] = {INFINITY, -INFINITY};
  for (size_t i = 0; run.Ranks.Rank() == 0 && i < this->Windows.size(); i++) {
    const Window &window = this->Windows[i];
    if (window.Spacing < options.scale / 4 && !window.Territory.empty())
      continue;
    const vtkIdType first =
        layers.empty() ? 0 : layers.back().First + layers.back().Ridges.skeleton.point_count;
    Layer &layer = layers.emplace_back();
    layer.Image = this->Images[i];
    layer.First = first;
    Views memory;
    const arete_ridge_image input =
        RidgeImageView(memory, layer.Image, FindArray(scalars, layer.Image, "Scalars"), component);
    ProgressShare share{alone.execution, 0.9 * this->Starts[i], 0.9 * this->Starts[i + 1]};
    arete_ridge_options own = OptionsFor(window, alone);
    own.execution = share.Execution();
    // A window's warnings say nothing about the whole.
    arete_status status;
    arete_extract_ridges(&input, &own, &layer.Ridges, &status);
    Check(status);
    const arete_skeleton &found = layer.Ridges.skeleton;
    layer.Trusted.resize(found.point_count);
    ForEach(found.point_count, [&](int64_t point) {
      layer.Trusted[point] = window.Holds(layer.Image, found.points + 3 * point);
    });
    views.push_back({&layer.Ridges, window.Spacing, layer.Trusted.data()});
    range[0] = std::min(range[0], layer.Ridges.applied_range[0]);
    range[1] = std::max(range[1], layer.Ridges.applied_range[1]);
  }
  if (layers.empty())
    return;
  ProgressShare rest{alone.execution, 0.9, 1};
  alone.execution = rest.Execution();
  Owned<arete_merged_ridges, arete_merged_ridges_free> merged;
  arete_merge_ridges(views.data(), static_cast<int>(views.size()), &alone, &merged, &run.Status);
  Check(run.Status);
  if (merged.skeleton.segments.count == 0 && range[0] < range[1] && !options.absolute_strength)
    run.Warn("Nothing was found. If the array has outliers or a fill value, replace them by NaN or "
             "remove their cells with Threshold. Else lower StrengthThresholds, or try another "
             "Feature or Scale.");
  auto *ridges = run.Output<vtkPolyData>(0);
  AdoptSkeleton(merged.skeleton, ridges, run.Output<vtkTable>(2));
  CarryArrays(layers, merged.source, alone.execution, ridges);
  AddRidgeFields(range, merged.maximum_strength, merged.strength_thresholds, false, fields);
}

} // namespace arete
