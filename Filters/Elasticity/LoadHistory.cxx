#include "Elasticity/LoadHistory.h"
#include "Common/Memory.h"
#include "Common/Run.h"

#include <vtkInformation.h>
#include <vtkStreamingDemandDrivenPipeline.h>

#include <algorithm>
#include <cmath>
#include <set>

namespace arete {
namespace {

using Pipeline = vtkStreamingDemandDrivenPipeline;

size_t SizeOf(arete_type type) {
  if (type == ARETE_FLOAT32 || type == ARETE_FLOAT64)
    return type == ARETE_FLOAT32 ? 4 : 8;
  return size_t{1} << (type - ARETE_INT8) / 2;
}

// Of an array on the points, of the body forces, and whatever else tells one layout from another.
std::vector<int64_t> SizesOf(const arete_solid &solid) {
  if (const arete_mesh *mesh = solid.mesh)
    return {mesh->points.count,
            solid.body_forces_at_points ? mesh->points.count : mesh->cells.count,
            mesh->cells.count};
  if (const arete_surface *surface = solid.surface)
    return {surface->points.count, 0, surface->polygons.count, surface->strips.count};
  const int64_t *size = solid.image->grid.size, more = solid.fields_at_corners,
                samples = size[0] * size[1] * size[2];
  return {samples > 0 ? (size[0] + more) * (size[1] + more) * (size[2] + more) : 0, samples,
          size[0], size[1], size[2]};
}

} // namespace

std::vector<double> TimesOfLoads(vtkInformation *input, double timeStep, int frames) {
  const double *range = input->Get(Pipeline::TIME_RANGE()),
               *given = input->Get(Pipeline::TIME_STEPS());
  std::set<double> steps, needed;
  for (int k = 0; given && k < input->Length(Pipeline::TIME_STEPS()); k++)
    if (std::isfinite(given[k]))
      steps.insert(given[k]);
  if (steps.empty() && !(range && range[0] < range[1] && std::isfinite(range[1] - range[0])))
    return {};
  const double first = steps.empty() ? range[0] : *steps.begin(),
               last = steps.empty() ? range[1] : *steps.rbegin();
  needed.insert(first);
  for (int frame = 0; frame <= frames && *needed.rbegin() < last; frame++) {
    const double time = std::clamp(frame * timeStep, first, last);
    // A source without steps gives any time within its range.
    if (steps.empty())
      needed.insert(time);
    else
      needed.insert({*std::prev(steps.upper_bound(time)), *steps.lower_bound(time)});
  }
  return {needed.begin(), needed.end()};
}

// An array that has not changed is kept once.
arete_values LoadHistory::Keep(size_t slot, arete_values values, int64_t count) {
  if (!values.data || count == 0)
    return {};
  const auto *bytes = static_cast<const char *>(values.data);
  const size_t length = count * std::max<size_t>(values.stride, 1) * SizeOf(values.type);
  Bytes &latest = this->Latest[slot];
  if (!latest || !std::equal(bytes, bytes + length, latest->begin(), latest->end())) {
    RequireMemory(static_cast<double>(length),
                  "The loads of all time steps are kept. Lower NumberOfTimeSteps, or keep fewer of "
                  "the input's with Extract Time Steps.");
    this->Changes |= latest != nullptr;
    latest = this->Copies.emplace_back(std::make_shared<std::vector<char>>(bytes, bytes + length));
  }
  values.data = latest->data();
  return values;
}

void LoadHistory::Add(double time, const arete_solid &solid) {
  const std::vector<int64_t> sizes = SizesOf(solid);
  if (this->Steps.empty()) {
    this->Sizes = sizes;
    this->Latest.resize(solid.condition_count + 1);
  }
  if (sizes != this->Sizes)
    throw UserError("The input has other points or cells than at its first time, so the arrays of "
                    "its loads do not fit the solid. Hold the solid with Force Time, and bring the "
                    "arrays onto it with Resample With Dataset.");
  std::vector<arete_values> &arrays = this->ValueArrays.emplace_back();
  arrays.reserve(solid.condition_count);
  for (int index = 0; index < solid.condition_count; index++)
    arrays.push_back(this->Keep(index + 1, solid.conditions[index].value_array, sizes[0]));
  this->Steps.push_back({time, this->Keep(0, solid.body_forces, sizes[1]), arrays.data()});
}

void LoadHistory::Finish(const Team &team) {
  if (!team.Any(this->Changes))
    *this = {};
}

arete_load_history LoadHistory::View(uint64_t version) const {
  return {this->Steps.data(), static_cast<int>(this->Steps.size()), version};
}

} // namespace arete
